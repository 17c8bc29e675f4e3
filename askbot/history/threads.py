"""A history's posts grouped into threads, with the vectors of those that are worth finding."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askbot.contracts.encoder import Encoder, Vectors
from askbot.contracts.errors import AskbotError
from askbot.contracts.model import Bools, Ints
from askbot.contracts.records import Post

from .store import Codes, History
from .terms import terms
from .text import asks_something
from .timelines import Timelines

REPLIES = 10  # of each thread; later ones are found by their words alone
CONTEXT_WORDS = 40  # of the question, embedded with its first reply
_FEWEST_TERMS = {"question": 2, "reply": 4, "remark": 6}


@dataclass(frozen=True)
class Passage:
    """A text to embed, and the posts that it comes from."""

    text: str
    post: Post
    opener: Post | None = None  # whose first words the text begins with

    @cached_property
    def digest(self) -> str:
        return blake2b(self.text.encode(errors="replace"), digest_size=16).hexdigest()


def embed(encoder: Encoder, texts: Sequence[str]) -> Vectors:
    """Vectors of length 1."""
    vectors = np.asarray(encoder.encode(texts), np.float32)
    if vectors.ndim != 2 or len(vectors) != len(texts) or not np.isfinite(vectors).all():
        raise AskbotError("the encoder must give one row of finite numbers for each text")
    unit: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return unit


def embed_to_store(encoder: Encoder, passages: Sequence[Passage]) -> dict[str, bytes]:
    """Each passage's digest, and its vector at half precision."""
    texts = {passage.digest: passage.text for passage in passages}
    vectors = embed(encoder, list(texts.values())).astype("<f2") if texts else ()
    return {digest: vector.tobytes() for digest, vector in zip(texts, vectors, strict=True)}


def threads_of(history: History) -> "Threads":
    return history.derived(Threads).catch_up()


class Threads:
    """Threads are numbered. A post outside any is a thread of its own, unless it is a reply.

    To add vectors: take `waiting` threads, embed their `passages`, and pass those to `fill`.
    """

    def __init__(self, history: History) -> None:
        self._history, self.ids, self._members = history, Codes(), Timelines()
        self._alive = np.empty(0, np.bool_)
        self.of_row = np.empty(0, np.intp)
        self.opener = np.empty(0, np.intp)  # the row of each one's earliest post; -1 if it has none
        self._latest = np.empty(0, np.float64)
        self._stale = np.empty(0, np.bool_)
        self.embedded = np.empty(0, np.intp)  # the row that `openings` was made from, or -1
        self._worth_from = np.empty(0, np.intp)  # the row that made it worth embedding
        self.openings: Vectors = np.zeros((0, 0), np.float32)
        self.replies: dict[int, tuple[Ints, NDArray[np.float16]]] = {}  # rows, and their vectors

    def catch_up(self) -> "Threads":
        history, first = self._history, len(self.of_row)
        alive, times = history.column("alive"), history.column("time")
        gone = np.flatnonzero(self._alive & ~alive[:first])
        if first == len(alive) and not len(gone):
            return self
        for row in gone.tolist():
            self._members.discard(int(self.of_row[row]), times[row], row)
        new = np.array([self.ids.add(self._thread_id(p)) for p in history.rows[first:]], np.intp)
        rows = np.flatnonzero(alive[first:]) + first
        self.of_row, self._alive = np.append(self.of_row, new), alive.copy()
        self._members.extend(self.of_row[rows], times[rows], rows)

        size = len(self.ids)
        self.opener, self.embedded = _grown(self.opener, size, -1), _grown(self.embedded, size, -1)
        self._latest, self._stale = _grown(self._latest, size, 0), _grown(self._stale, size, 0)
        self._worth_from = _grown(self._worth_from, size, 0)
        for thread in np.unique(self.of_row[np.append(gone, rows)]).tolist():
            members = self._in_order(thread)
            self.opener[thread] = members[0] if members else -1
            self._latest[thread] = times[members[-1]] if members else 0
            self._stale[thread] = bool(members)
        for thread in np.unique(self.of_row[gone]).tolist():
            self._forget_vectors(thread)
        return self

    def _in_order(self, thread: int) -> Sequence[int]:
        """Oldest first. The opening post leads even if a reply bears the same time."""
        members = self._members.all(thread)
        root = self._history.row_of.get(self.ids.names[thread])
        if root is None or root not in members or members[0] == root:
            return members
        return [root, *(row for row in members if row != root)]

    def _thread_id(self, post: Post) -> str:
        for _ in range(100):  # a file may hold a ring of replies
            if post.thread or not (parent := self._history.get(post.reply_to or "")):
                break
            post = parent
        return post.thread or post.reply_to or post.id

    def _forget_vectors(self, thread: int) -> None:
        if self.embedded[thread] >= 0:
            self.embedded[thread], self.openings[thread] = -1, 0
            self.replies.pop(thread, None)

    def have_vectors(self, shown: Bools) -> Bools:
        """Which threads can be searched by meaning, given the rows that a view shows."""
        current: Bools = (self.embedded == self.opener) & shown[self._worth_from]
        return current

    def rows(self, thread: int) -> Ints:
        """Oldest first, visible or not."""
        return np.array(self._in_order(thread), np.intp)

    def waiting(self, limit: int) -> list[int]:
        """Threads whose vectors are missing or out of date, the most recently active first."""
        stale = np.flatnonzero(self._stale)
        if len(stale) > limit:
            stale = stale[np.argpartition(-self._latest[stale], limit)[:limit]]
        newest: list[int] = stale[np.argsort(-self._latest[stale], kind="stable")].tolist()
        return newest

    @property
    def progress(self) -> tuple[int, int]:
        """How many threads are indexed, and how many there are."""
        total = int(np.count_nonzero(self.opener >= 0))
        return total - int(np.count_nonzero(self._stale)), total

    def passages(self, thread: int) -> list[Passage]:
        """The opening post and the first replies that say something; or none, for small talk."""
        posts = [self._history.rows[row] for row in self._in_order(thread)[: 5 * REPLIES]]
        if not posts or posts[0].repost:
            return []
        opener = posts[0]
        replies = [post for post in posts[1:] if _says_enough(post, "reply")][:REPLIES]
        if not replies and not _stands_alone(opener):
            return []
        context = " ".join(opener.text.split(maxsplit=CONTEXT_WORDS)[:CONTEXT_WORDS])
        return [
            Passage(opener.text, opener),
            *(Passage(f"{context}\n{post.text}", post, opener) for post in replies[:1]),
            *(Passage(post.text, post) for post in replies[1:]),
        ]

    def fill(self, threads: Sequence[int], stored: Mapping[str, bytes]) -> None:
        """Take vectors by digest. A thread that lacks one, having changed since, waits on."""
        row_of = self._history.row_of
        for thread in threads:
            passages = self.passages(thread)
            if any(passage.digest not in stored for passage in passages):
                continue
            self._stale[thread] = False
            self._forget_vectors(thread)
            if not passages:
                continue
            packed = b"".join(stored[passage.digest] for passage in passages)
            vectors = np.frombuffer(packed, "<f2").reshape(len(passages), -1)
            if thread >= len(self.openings):
                # Room to grow is left unwritten, so that it takes no memory yet.
                kept, old = np.flatnonzero(self.embedded >= 0), self.openings
                self.openings = np.zeros((2 * len(self.ids), vectors.shape[1]), np.float32)
                self.openings[kept, : old.shape[1]] = old[kept]
            rows = np.array([row_of[passage.post.id] for passage in passages], np.intp)
            self.embedded[thread], self.openings[thread] = rows[0], vectors[0]
            self._worth_from[thread] = rows[0 if _stands_alone(passages[0].post) else 1]
            if len(rows) > 1:
                self.replies[thread] = rows[1:], vectors[1:]


def _stands_alone(opener: Post) -> bool:
    return _says_enough(opener, "question" if asks_something(opener.text) else "remark")


def _says_enough(post: Post, kind: str) -> bool:
    return not post.repost and len(terms(post.text[:1000])) >= _FEWEST_TERMS[kind]


def _grown(values: NDArray[Any], size: int, blank: int) -> NDArray[Any]:
    return np.append(values, np.full(size - len(values), blank, values.dtype))
