"""Rebuild the built-in response model: `python -m benchmarks.response_built_in`.

It learns from freeCodeCamp's Gitter history (BSD-3-Clause), up to the last training ask, so the
test asks stay unseen. The chat is shown in four guises, so that the model also suits places where
every post is an answer to someone, and where most people are new.
"""

import argparse
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from askbot.contracts.records import Post
from askbot.contracts.time import DAY
from askbot.history import History
from askbot.history.archive.files import load_history, read_asks
from askbot.models import BUILT_IN
from askbot.models.matrix import Features
from askbot.models.response.default import ASK, REMARK, Examples, fit_default, gather_examples
from askbot.models.response.labels import members_asks
from askbot.models.response.survival import Waits

# What belongs to one community's clock or style, or is all but missing from this chat.
LOCAL = ("clock", "thread", "last_media", "share_reposts", "last_length", "usual_length")
LOCAL += ("last_replying", "lately_replying", "share_replying")
# Reply rates that the others repeat. It carried over better to other communities without them.
REPEATED = ("answers_lately", "answers_mentions", "last_delay", "gives_back")


def as_newcomer(post: Post) -> Post:
    """Everyone takes a new name every three days."""
    era = f"/{post.created_at // (3 * DAY)}"
    return replace(post, author=post.author + era, mentions=tuple(m + era for m in post.mentions))


def examples_from(chat: Path) -> Examples:
    end = max(ask.asked_at for ask in read_asks(chat / "asks-train.csv"))
    posts = [post for post in load_history(chat) if post.created_at <= end]
    addressed = [post for post in posts if post.mentions]
    guises = (posts, addressed, map(as_newcomer, posts), map(as_newcomer, addressed))
    views = (History(guise).everything() for guise in guises)
    parts = [gather_examples(view, members_asks(view)) for view in views]
    sorts = np.concatenate([part.sorts for part in parts])
    kept = (sorts == ASK) | ((sorts == REMARK) & (np.arange(len(sorts)) % 3 == 0))
    values = np.concatenate([part.features.values for part in parts])
    waits = Waits(*map(np.concatenate, zip(*(vars(p.waits).values() for p in parts), strict=True)))
    times = np.concatenate([part.times for part in parts])
    features = Features(parts[0].features.names, values)
    kept &= features["posts"] > 0  # someone just renamed only seems never to have posted
    return Examples(features.rows(kept), waits.rows(kept), times[kept], sorts[kept])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--out", type=Path, default=BUILT_IN)
    options = parser.parse_args()
    examples = examples_from(options.data / "communities" / "chat-gitter")
    model = fit_default(examples, prior=None, seed=0, ignored=LOCAL + REPEATED)
    model.save(options.out)
    print(f"{model} in {options.out}")


if __name__ == "__main__":
    main()
