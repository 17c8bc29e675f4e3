"""Try watch rules on an archive."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from msgspec import Struct

from askbot.config.loading import load_settings
from askbot.config.settings import Settings
from askbot.contracts.records import Post
from askbot.history.archive.files import read_posts
from askbot.loop.monitor.watch import Watcher


class Scan(Struct):
    posts: int
    matches: dict[str, int]  # for each campaign, the posts that it matches
    subjects: dict[str, dict[str, int]]
    examples: dict[str, list[Post]]


def scan(
    history: str | Path | Iterable[Post],
    config: str | Path | Settings = "askbot.toml",
    *,
    renames: Mapping[str, str] | None = None,
    public: Collection[str] = (),
    examples: int = 3,
) -> Scan:
    """A file is read as a stream, so any size fits in memory."""
    campaigns = (config if isinstance(config, Settings) else load_settings(config)).campaigns
    match = Watcher({name: c.watch for name, c in campaigns.items() if c.watch}).match
    result = Scan(
        0,
        dict.fromkeys(campaigns, 0),
        {name: dict.fromkeys(filter(None, c.subjects), 0) for name, c in campaigns.items()},
        {name: [] for name in campaigns},
    )
    if isinstance(history, str | Path):
        history = read_posts(history, renames, public=public)
    for post in history:
        result.posts += 1
        previous = None
        for campaign, subject in match(post):
            if subject:
                result.subjects[campaign][subject] += 1
            if campaign != previous:
                result.matches[previous := campaign] += 1
                if len(result.examples[campaign]) < examples:
                    result.examples[campaign].append(post)
    return result
