"""Why a person scores as they do: the facts whose features move the prediction most."""

import math
from collections.abc import Callable, Mapping
from functools import cache

import numpy as np

from askbot.contracts.model import Bools, Floats
from askbot.contracts.time import say_span
from askbot.contracts.wording import count
from askbot.models.matrix import Features

from .behaviour import LONG_AGO, OWN_POSTS, span_of

Facts = Mapping[str, float]
Phrase = Callable[[Facts], str | None]  # None where there is nothing to tell


def _last_post(seconds: float) -> str:
    if seconds > LONG_AGO - 1:
        return "no post in the past year"
    return f"posted {say_span(max(seconds, 1))} ago"


def _counted(log_count: float) -> int:
    return round(math.expm1(log_count))


def _answers(facts: Facts) -> str:
    if not (asked := _counted(facts["questions_heard"])):
        return "no recent question to judge them by"
    return f"answered {_counted(facts['questions_answered'])} of {count(asked, 'recent question')}"


def _activity(facts: Facts) -> str:
    if (posts := _counted(facts["posts_1w"])) < 1:
        return "has been quiet lately"
    return f"about {count(posts, 'post')} a week lately" + (" or more" * (posts > OWN_POSTS / 2))


def _hours(facts: Facts) -> str | None:
    if abs(usual := facts["usual_around"]) < 0.25:
        return None
    return f"{'often' if usual > 0 else 'seldom'} posts at this time of day"


def _habit(facts: Facts) -> str | None:
    if _counted(facts["posts"]) < 3:
        return None
    return f"{'often' if facts['share_addressing'] > 0.3 else 'seldom'} addresses others"


def _pending(facts: Facts) -> str | None:
    waiting = _counted(facts["pending"])
    return f"{count(waiting, 'mention')} since their last post" if waiting else None


def _reply_time(facts: Facts) -> str | None:
    if _counted(facts["questions_answered"]) < 3:
        return None
    return f"tends to reply in about {say_span(span_of(facts['reply_time']))}"


def _conversation(facts: Facts) -> str | None:
    return "is in a conversation now" if facts["heard_10m"] * facts["seen_10m"] > 0.1 else None


_BEHAVIOUR: dict[tuple[str, ...], Phrase] = {
    ("idle", "seen", "returns", "posts_10m", "posts_1h", "posts_here"): (
        lambda facts: _last_post(span_of(facts["idle"]))
    ),
    ("answers", "names", "questions", "last_answered"): _answers,
    ("posts_1d", "posts_1w", "posts_30d", "visits"): _activity,
    ("usual_now", "usual_around", "usual_soon"): _hours,
    ("last_addressing", "lately_addressing", "share_addressing"): _habit,
    ("pending",): _pending,
    ("reply_time", "last_delay"): _reply_time,
    ("heard_10m", "heard_1h", "heard_ago", "answered_ago"): _conversation,
}
# A trait or a class of words is never named: that would tell others what was inferred.
_PAPER: dict[tuple[str, ...], Phrase] = {
    ("inactivity",): lambda facts: _last_post(facts["inactivity"]),
    ("response_rate",): lambda facts: f"answered {facts['response_rate']:.0%} of past questions",
    ("response_time",): lambda facts: (
        f"tends to reply in about {say_span(facts['response_time_median'])}"
        if facts["response_rate"]
        else None
    ),
    ("posts",): lambda facts: f"{count(round(facts['posts_daily'], 1), 'post')} a day",
    ("likelihood_hour",): lambda facts: f"{facts['likelihood_hour']:.0%} of posts at this hour",
    ("words", "trait"): lambda facts: "their choice of words" if facts["posts"] else None,
}


@cache
def _groups(names: tuple[str, ...]) -> tuple[Bools, list[Phrase]]:
    table = _PAPER if "inactivity" in names else _BEHAVIOUR
    members = [[name.startswith(starts) for name in names] for starts in table]
    return np.array([[False] * len(names), *members]), list(table.values())


def explain(
    names: tuple[str, ...], person: Floats, typical: Floats, score: Callable[[Features], Floats]
) -> list[str]:
    """Make each group of features typical in turn, and tell the three that mattered most."""
    members, phrases = _groups(names)
    scores = score(Features(names, np.where(members, typical, person)))
    facts = dict(zip(names, person.tolist(), strict=True))
    order = np.argsort(-np.abs(scores[1:] - scores[0]), kind="stable")
    return [phrase for group in order if (phrase := phrases[group](facts))][:3]
