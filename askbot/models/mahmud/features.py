"""The 119 features of Mahmud et al., section 6. docs/models.md says where we had to interpret."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from askbot.contracts.model import Floats
from askbot.contracts.time import DAY, HOUR, MINUTE
from askbot.history import HistoryView
from askbot.models.matrix import Features
from askbot.models.response.addressing import CATCHING_UP, Addresses, Asks, Trail, reply_delays
from askbot.models.response.behaviour import LONG_AGO, Columns, weekday
from askbot.models.response.survival import HORIZON

from .lexicon import CATEGORIES, Lexicon, open_lexicon, words_of

ALL_POSTS, RECENT_POSTS, STEADY_POSTS = 3200, 200, 20
_SOCIAL = CATEGORIES.index("social")
_MODERN_SOCIAL = ("tweet", "twitter", "network", "blog", "follow", "facebook")
_STATISTICS = ("mean", "median", "mode", "max", "min")


def paper_features(
    history: HistoryView,
    people: Sequence[str],
    asked_at: float | Floats,
    channels: Sequence[str] | None = None,
    lexicon: Lexicon | None = None,
) -> Features:
    blocks = Asks.blocks(history, people, asked_at, channels)
    return Features.from_blocks(dict(_describe(asks, lexicon or open_lexicon())) for asks in blocks)


def _describe(asks: Asks, lexicon: Lexicon) -> Columns:
    history = asks.view.source
    own = asks.trail(history.by_author, asks.people, ALL_POSTS)
    yield from _responsiveness(asks, own)
    yield "profile_social_words", _social_words(asks, lexicon)
    yield from _personality(own.where((own.runs.from_end < RECENT_POSTS) & ~own["repost"]), lexicon)
    yield from _activity(own)
    yield from _readiness(own)


def _responsiveness(asks: Asks, own: Trail) -> Columns:
    """Section 6.1, Table 3."""
    history, addresses = own.history, Addresses.of(own.history)
    targets = addresses.target[own.runs.rows]
    heard = asks.trail(addresses.timelines, asks.people, RECENT_POSTS)
    direct = heard.where(heard["question"])
    delays = reply_delays(own, direct, targets, own.following(direct))
    in_time = delays <= HORIZON
    answered = direct.where(in_time)
    each = np.split(delays[in_time], answered.runs.ends)[:-1]
    times = np.array([_response_times(theirs) for theirs in each]).reshape(-1, len(_STATISTICS))
    for name, column in zip(_STATISTICS, times.T, strict=True):
        yield f"response_time_{name}", column
    yield "response_rate", answered.runs.sizes / np.maximum(direct.runs.sizes, 1)  # N_R / N_D

    room = asks.trail(history.by_channel, own.last(own["channel"], -1), RECENT_POSTS)
    to_all = room["question"] & (addresses.target[room.runs.rows] < 0)
    indirect = room.where(to_all & (room["author"] != room.spread(asks.people)))
    taken_up = reply_delays(own, indirect, targets, own.following(indirect)) <= HORIZON
    questions = np.maximum(indirect.runs.sizes, 1)
    yield "proactiveness", indirect.total(taken_up) / questions  # N_R / N_I


def _response_times(delays: Floats) -> list[float]:
    """The mode is in whole minutes. Someone who never answered is as slow as can be seen."""
    if not len(delays):
        return [HORIZON] * len(_STATISTICS)
    mode = np.bincount((delays // MINUTE).astype(np.intp)).argmax() * MINUTE
    return [delays.mean(), float(np.median(delays)), float(mode), delays.max(), delays.min()]


def _social_words(asks: Asks, lexicon: Lexicon) -> Floats:
    """Section 6.2."""
    bios = (asks.view.person(person).bio for person in asks.ids)
    return np.array(
        [
            lexicon.count(bio)[_SOCIAL] + sum(w.startswith(_MODERN_SOCIAL) for w in words_of(bio))
            for bio in bios
        ]
    )


@cache
def trait_weights() -> dict[str, Floats]:
    """For each trait, its correlation with each word category."""
    text = Path(__file__).with_name("traits.txt").read_text(encoding="utf-8")
    weights = {}
    for trait, pairs in re.findall(r"^(\w+):(.*(?:\n .*)*)", text, re.MULTILINE):
        weights[trait] = np.zeros(len(CATEGORIES))
        for category, correlation in (pair.split("=") for pair in pairs.split()):
            weights[trait][CATEGORIES.index(category)] = float(correlation)
    return weights


def _personality(written: Trail, lexicon: Lexicon) -> Columns:
    """Section 6.3: N_g / N for each category, and each trait as a weighted sum of those."""
    with CATCHING_UP:
        by_post = written.history.derived(lexicon.counter)[written.runs.rows]
    counts = written.total(by_post)
    shares = counts[:, :-1] / np.maximum(counts[:, -1:], 1)
    for category, column in zip(CATEGORIES, shares.T, strict=True):
        yield f"words_{category}", column
    for trait, weights in trait_weights().items():
        yield f"trait_{trait}", shares @ weights


def _activity(own: Trail) -> Columns:
    """Section 6.4."""
    posts, reposts = own.runs.sizes, own.total(own["repost"])
    days = np.maximum(own.total(np.where(np.isinf(own.gap), own.age, 0)) / DAY, 1)
    yield "posts", posts
    yield "posts_daily", posts / days
    yield "repost_ratio", reposts / np.maximum(posts, 1)
    yield "repost_ratio_daily", reposts * days / np.maximum(posts, 1)


def _readiness(own: Trail) -> Columns:
    """Section 6.5, Table 4."""
    posts = np.maximum(own.runs.sizes, 1)
    same_day = weekday(own.time) == own.spread(weekday(own.asked_at))
    same_hour = own.time // HOUR % 24 == own.spread(own.asked_at // HOUR % 24)
    yield "likelihood_day", own.total(same_day) / posts  # T_D / N
    yield "likelihood_hour", own.total(same_hour) / posts  # T_H / N
    latest = own.where(own.runs.from_end < STEADY_POSTS)
    between, gaps = np.isfinite(latest.gap), np.maximum(latest.runs.sizes - 1, 1)
    mean = latest.total(np.where(between, latest.gap, 0)) / gaps
    sigma = np.sqrt(
        latest.total(np.where(between, latest.gap - latest.spread(mean), 0) ** 2) / gaps
    )
    yield "steadiness", np.where(gaps > 1, 1 / np.maximum(sigma, 1), 0)  # 1 / σ
    yield "inactivity", own.last(own.age, LONG_AGO)  # T_Q - T_L
