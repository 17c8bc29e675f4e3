"""Give an archive its vectors, and keep them on disk for the next run."""

import os
import sqlite3
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

from askbot.contracts.encoder import Encoder
from askbot.contracts.errors import InputError
from askbot.contracts.time import DAY
from askbot.history import History
from askbot.history.threads import Passage, embed_to_store, threads_of

KEEP_DAYS = 30  # after a vector's last use
_THREADS_AT_ONCE = 200
_TEXTS_AT_ONCE = 16


def cache_file() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "askbot", "vectors.db")


def embed_history(
    history: History, encoder: Encoder, progress: Callable[[float], None] = lambda done: None
) -> int:
    """Make the history searchable by meaning. Returns how many texts had to be embedded."""
    model, path, embedded = encoder.load(), cache_file(), 0
    if history.encoder != encoder:
        history.use_encoder(encoder)
    threads = threads_of(history)
    try:
        with closing(_open(path)) as db, ThreadPoolExecutor(os.cpu_count()) as pool:
            while waiting := threads.waiting(_THREADS_AT_ONCE):
                passages = {p.digest: p for thread in waiting for p in threads.passages(thread)}
                vectors = _read(db, model, list(passages))
                new = [passage for digest, passage in passages.items() if digest not in vectors]
                for made in pool.map(partial(embed_to_store, encoder), _shares(new)):
                    vectors |= made
                _keep(db, model, vectors)
                threads.fill(waiting, vectors)
                embedded += len(new)
                done, total = threads.progress
                progress(done / total)
    except (OSError, sqlite3.Error) as error:
        raise InputError(
            f"{path}: vectors cannot be kept there ({error}). Delete the file, or set"
            " XDG_CACHE_HOME to a folder that can be written to."
        ) from None
    return embedded


def _shares(passages: Sequence[Passage]) -> list[Sequence[Passage]]:
    return [passages[at : at + _TEXTS_AT_ONCE] for at in range(0, len(passages), _TEXTS_AT_ONCE)]


def _open(path: Path) -> sqlite3.Connection:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    db = sqlite3.connect(path, timeout=60)
    with db:
        db.execute("PRAGMA secure_delete = ON")
        db.execute(
            "CREATE TABLE IF NOT EXISTS vectors"
            " (model TEXT, digest TEXT, used INTEGER, vector BLOB, PRIMARY KEY (model, digest))"
        )
        db.execute("DELETE FROM vectors WHERE used < ?", [time.time() // DAY - KEEP_DAYS])
    return db


def _read(db: sqlite3.Connection, model: str, digests: Sequence[str]) -> dict[str, bytes]:
    marks = ", ".join("?" * len(digests))
    query = f"SELECT digest, vector FROM vectors WHERE model = ? AND digest IN ({marks})"
    return dict(db.execute(query, [model, *digests]))


def _keep(db: sqlite3.Connection, model: str, vectors: dict[str, bytes]) -> None:
    today = time.time() // DAY
    with db:
        db.executemany(
            "INSERT INTO vectors VALUES (?, ?, ?, ?) ON CONFLICT (model, digest)"
            " DO UPDATE SET used = excluded.used WHERE used < excluded.used",
            [(model, digest, today, vector) for digest, vector in vectors.items()],
        )
