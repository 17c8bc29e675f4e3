"""The files that askbot reads and writes."""

import csv
import gzip
import json
import zipfile
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

from askbot.contracts.records import Outcome, Person, Post, Question
from askbot.contracts.time import iso

from .slack_format import parse_message, parse_user
from .store import History


def _rows(path):
    with (gzip.open if str(path).endswith(".gz") else open)(path, "rt", encoding="utf-8-sig") as f:
        yield from (
            csv.DictReader(f)
            if ".csv" in Path(path).suffixes
            else map(json.loads, filter(str.strip, f))
        )


def _make(row, kind, renames=None):
    row = {**row, **{k: row[v] for k, v in (renames or {}).items()}}
    for key in ("created_at", "asked_at"):
        t = row.get(key)
        if isinstance(t, str):
            t = datetime.fromisoformat(t)
        if isinstance(t, datetime):
            row[key] = t.replace(tzinfo=t.tzinfo or UTC).timestamp()
    return msgspec.convert(row, kind, strict=False)


def read_records(path: Any, struct_type: Any, renames: Any = None) -> Any:
    return (_make(row, struct_type, renames) for row in _rows(path))


def read_posts(path: Any, renames: Any = None) -> Any:
    path = Path(path)
    if path.suffix == ".zip":
        return iter(load_history(path))
    return read_records(next(path.glob("posts.*")) if path.is_dir() else path, Post, renames)


def load_history(source: Any, *, renames: Any = None, private: Any = ()) -> History:
    if isinstance(source, History):
        return source
    if not isinstance(source, str | Path):
        return History(p if isinstance(p, Post) else _make(p, Post, renames) for p in source)
    path = Path(source)
    if path.suffix == ".zip":
        z = zipfile.ZipFile(path)
        people = [parse_user(u) for u in json.loads(z.read("users.json"))]
        ids = {c["name"]: c["id"] for c in json.loads(z.read("channels.json"))}
        names = {p.id: p.handle for p in people} | {v: k for k, v in ids.items()}
        posts = [
            parse_message(ids[n.split("/")[0]], m, names)
            for n in z.namelist()
            if "/" in n
            for m in json.loads(z.read(n))
        ]
        return History(filter(None, posts), people)
    people = (
        [p for f in path.glob("people.*") for p in read_records(f, Person)] if path.is_dir() else []
    )
    return History(read_posts(path, renames), people)


def read_asks(path: Any) -> list[Outcome]:
    return [
        _make({**r, "replied_after": r.get("replied_after_s") or None}, Outcome)
        for r in _rows(path)
    ]


def read_questions(path: Any) -> list[Question]:
    return list(read_records(path, Question))


def read_answerers(path: Any) -> dict[str, tuple[str, ...]]:
    return {r["id"]: tuple(r.get("answerers", ())) for r in _rows(path)}


def write_posts(path: Any, posts: Any) -> None:
    with Path(path).open("ab") as f:
        f.write(
            msgspec.json.Encoder().encode_lines(
                {**msgspec.structs.asdict(p), "created_at": iso(p.created_at)} for p in posts
            )
        )


def write_people(path: Any, people: Any) -> None:
    with Path(path).open("ab") as f:
        f.write(msgspec.json.Encoder().encode_lines(people))
