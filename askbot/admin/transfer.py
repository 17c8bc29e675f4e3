"""Move history between files and an account: `import` and `fetch`."""

import asyncio
from itertools import islice
from pathlib import Path

from msgspec import DecodeError, Struct, json

from askbot.bot import Bot
from askbot.contracts.adapter import Batch
from askbot.contracts.errors import AccountUnusable, InputError, PlatformError, no_such
from askbot.contracts.time import DAY
from askbot.history.archive.files import build_history, write_people, write_posts
from askbot.history.archive.load import Load
from askbot.ledger import accounts
from askbot.ledger.people import forgotten
from askbot.loop.context import Account, Loop, log
from askbot.loop.monitor.store import ingest
from askbot.loop.privacy.unnaming import without_forgotten
from askbot.loop.retries import retry_wait

PAGE = 5000
SOON = 30 * DAY
MOST_FAILURES = 8


class Imported(Struct):
    posts: int = 0
    too_old: int = 0  # past `keep_posts`, and so left out
    expiring_soon: int = 0
    people: int = 0
    keep_for: float = 0.0


def _account(loop: Loop, name: str) -> Account:
    if name not in loop.accounts:
        raise InputError(f"--account: {no_such('account', name, loop.accounts)}")
    return loop.accounts[name]


async def import_history(
    bot: Bot,
    account: str,
    path: Path,
    load: Load,
) -> Imported:
    """Importing again changes nothing, so one that stopped part way is simply repeated."""
    loop = bot.loop
    if not _account(loop, account).adapter.rules.profiling:
        raise InputError(
            f"--account: the platform of '{account}' forbids keeping people's histories"
        )
    result = Imported(keep_for=loop.keep_for(account))
    history = build_history(path, load)
    oldest, people = loop.clock() - result.keep_for, list(history.people.values())
    stream = iter(history)
    await loop.ledger.write(accounts.ensure, account, loop.clock())
    while page := list(islice(stream, PAGE)):
        kept = [post for post in page if post.created_at >= oldest]
        result.posts += len(kept)
        result.too_old += len(page) - len(kept)
        result.expiring_soon += sum(post.created_at < oldest + SOON for post in kept)
        await loop.ledger.write(ingest, loop, account, Batch(posts=kept), False)
    await loop.ledger.write(ingest, loop, account, Batch(people=people), False)
    result.people = len(people)
    return result


class _Bookmark(Struct):
    """How far a fetch has got, and how long its files were at that point."""

    account: str
    since: float
    cursor: str | None = None
    posts: int = 0
    sizes: list[int] = []


async def fetch(bot: Bot, account: str, since: float, out: Path) -> int:
    """Save public posts to a folder or a `.jsonl` file. Run again, it goes on where it stopped."""
    loop = bot.loop
    adapter = _account(loop, account).adapter
    if not adapter.rules.trainable:
        raise InputError(f"--account: the platform of '{account}' forbids archives to train on")
    files = [out] if ".jsonl" in out.suffixes else [out / "posts.jsonl", out / "people.jsonl"]
    marker = files[0].with_name(files[0].name + ".resume")
    try:
        files[0].parent.mkdir(parents=True, exist_ok=True)
        mark = _resume(marker, files, _Bookmark(account, since, sizes=[0] * len(files)))
    except OSError as error:
        raise InputError(f"{out}: {error.strerror}") from None
    failures, more = 0, True
    while more:
        marker.with_suffix(".next").write_bytes(json.encode(mark))
        marker.with_suffix(".next").replace(marker)
        try:
            batch = await loop.call(adapter.backfill(since, mark.cursor))
        except PlatformError as error:
            failures += getattr(error, "seconds", None) is None
            if failures > MOST_FAILURES or isinstance(error, AccountUnusable):
                raise type(error)(
                    f"{loop.describe(error)}; run the same command to go on"
                ) from None
            log.info("%s; waiting", loop.describe(error))
            await asyncio.sleep(retry_wait(error, failures))
            continue
        batch = await loop.ledger.read(without_forgotten, account, batch)
        gone = await loop.ledger.read(forgotten)
        public = [p for p in batch.posts if not p.audience and (account, p.author) not in gone]
        write_posts(files[0], public)
        for file in files[1:]:
            write_people(file, batch.people)
        mark.cursor, mark.sizes = batch.cursor, [file.stat().st_size for file in files]
        mark.posts, failures, more = mark.posts + len(public), 0, batch.more
    marker.unlink()
    return mark.posts


def _resume(marker: Path, files: list[Path], fresh: _Bookmark) -> _Bookmark:
    if not marker.exists():
        if taken := [file for file in files if file.exists()]:
            raise InputError(f"{taken[0]}: it is there already; name another with --out")
        return fresh
    try:
        mark = json.decode(marker.read_bytes(), type=_Bookmark)
    except DecodeError:
        raise InputError(f"{marker}: damaged; delete it and its history, and fetch again") from None
    if (mark.account, mark.since) != (fresh.account, fresh.since):
        raise InputError(f"{files[0]}: begun with another --account or --since; name another --out")
    for file, size in zip(files, mark.sizes, strict=True):
        with file.open("ab") as stream:
            stream.truncate(size)  # drop a page that was half written
    return mark
