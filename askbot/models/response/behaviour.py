"""The default model's features: when people post and whom they answer, never what they say."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askbot.contracts.model import Floats
from askbot.contracts.time import DAY, HOUR, MINUTE, WEEK
from askbot.history import HistoryView
from askbot.models.matrix import Features

from .addressing import Addresses, Asks, Trail, next_match, reply_delays

OWN_POSTS, HEARD_POSTS, NEARBY_POSTS = 200, 60, 30
LONG_AGO = 365 * DAY  # also stands for never
SPANS = {"2m": 2 * MINUTE, "10m": 10 * MINUTE, "1h": HOUR, "6h": 6 * HOUR}
SPANS |= {"1d": DAY, "1w": WEEK, "30d": 30 * DAY}

_SHAPES = {
    "now": (0.5, 1),
    "around": (0.5, 2.5),
    "soon": (3, 2),
    "later": (8, 3),
    "before": (-3, 2),
}
WINDOWS = {
    name: np.exp((np.cos((np.arange(24) + 0.5 - mid) * np.pi / 12) - 1) / (wide * np.pi / 12) ** 2)
    for name, (mid, wide) in _SHAPES.items()
}
"""Bell curves over the 24 hours that follow an ask, from their middle and width in hours."""

Columns = Iterator[tuple[str, NDArray[Any]]]


def behaviour_features(
    history: HistoryView,
    people: Sequence[str],
    asked_at: float | Floats,
    channels: Sequence[str] | None = None,
) -> Features:
    blocks = Asks.blocks(history, people, asked_at, channels)
    return Features.from_blocks(dict(_describe(asks)) for asks in blocks)


def _describe(asks: Asks) -> Columns:
    history = asks.view.source
    addresses = Addresses.of(history)
    own = asks.trail(history.by_author, asks.people, OWN_POSTS)
    idle = own.last(own.age, LONG_AGO)
    targets = addresses.target[own.runs.rows]
    yield from _presence(own, idle)
    yield from _rhythm(own, idle)
    yield from _manner(own, targets)
    heard = asks.trail(addresses.timelines, asks.people, HEARD_POSTS)
    yield from _replies(own, heard, targets, idle)
    yield from _surroundings(asks, own, addresses)


def log_span(seconds: Floats) -> Floats:
    capped: Floats = np.minimum(seconds, LONG_AGO)
    return np.log(capped + 10)


def span_of(logged: float) -> float:
    return float(np.exp(logged)) - 10


def fade(age: Floats, span: float) -> Floats:
    """A weight that falls by a factor of e in each span. The floor keeps `exp` on its fast path."""
    exponent: Floats = np.maximum(age * (-1 / span), -50)
    return np.exp(exponent)


def weekday(moment: Floats) -> Floats:
    """0 for Monday, in UTC."""
    return (moment // DAY + 3) % 7


def log_odds(hits: Floats, tries: Floats, prior: float = 0.5, weight: float = 2.0) -> Floats:
    """Of a rate, as if `weight` more tries had gone as `prior` says."""
    odds: Floats = (hits + prior * weight) / (tries - hits + (1 - prior) * weight)
    return np.log(odds)


def _presence(own: Trail, idle: Floats) -> Columns:
    yield "idle", log_span(idle)
    yield "idle_fortnights", np.log1p(np.minimum(idle, LONG_AGO) / (2 * WEEK))
    for name in ("2m", "10m", "1h", "6h", "1d", "1w"):
        yield f"seen_{name}", fade(idle, SPANS[name])
    yield "idle_second", log_span(own.last(own.age, LONG_AGO, back=2))
    yield "idle_fifth", log_span(own.last(own.age, LONG_AGO, back=5))
    for name in ("10m", "1h", "6h", "1d", "1w", "30d"):
        yield f"posts_{name}", np.log1p(own.total(fade(own.age, SPANS[name])))
    yield "posts", np.log1p(own.runs.sizes)
    visits = own.where(own.gap > HOUR)
    yield "visit_length", log_span(visits.last(visits.age, LONG_AGO) - idle)
    for name in ("1d", "1w", "30d"):
        yield f"visits_{name}", np.log1p(visits.total(fade(visits.age, SPANS[name])))
    yield "posts_a_visit", np.log((own.runs.sizes + 2) / (visits.runs.sizes + 1))
    yield "tenure", log_span(visits.total(np.where(visits.gap == np.inf, visits.age, 0)))


def _rhythm(own: Trail, idle: Floats) -> Columns:
    # Each earlier visit counts about once, a recent one more. Today's would only repeat `idle`.
    weight = np.minimum(own.gap / HOUR + 0.1, 1) * (0.2 + fade(own.age, 60 * DAY))
    hours_ahead = 23 - (own.age * (1 / HOUR)).astype(np.intp) % 24  # from the ask's time of day
    slots = own.runs.owner * 24 + hours_ahead
    day = np.bincount(slots, weight * (own.age > 12 * HOUR), len(idle) * 24).reshape(-1, 24) + 0.15
    day /= day.sum(axis=1, keepdims=True)
    for name, window in WINDOWS.items():
        yield f"usual_{name}", np.log((day * window).sum(axis=1) / window.mean())
    yield "clock_sine", np.sin(own.asked_at * (2 * np.pi / DAY))
    yield "clock_cosine", np.cos(own.asked_at * (2 * np.pi / DAY))
    yield "clock_weekend", weekday(own.asked_at + 6 * HOUR) >= 5
    # Of their earlier silences that lasted as long as this one, how many ended soon after?
    beyond = own.gap - own.spread(idle)
    as_long = (beyond > 0) & (own.gap < np.inf)
    count = own.total(as_long)
    for name in ("10m", "1h", "1d"):
        yield f"returns_{name}", log_odds(own.total(as_long & (beyond < SPANS[name])), count, 0.3)


def _manner(own: Trail, targets: NDArray[Any]) -> Columns:
    recent = fade(own.spread(own.runs.ends) - 1.0 - np.arange(len(targets)), 8)
    count, recent_count = own.runs.sizes.astype(np.float64), own.total(recent)
    habits = {"addressing": targets >= 0, "asking": own["question"], "replying": own["is_reply"]}
    for name, habit in habits.items():
        yield f"last_{name}", own.last(habit, False)
        yield f"lately_{name}", (own.total(recent * habit) + 0.3) / (recent_count + 1)
        yield f"share_{name}", (own.total(habit) + 0.6) / (count + 2)
    length = np.log1p(own["length"])
    yield "last_length", own.last(length, 4.0)
    yield "usual_length", (own.total(length) + 4) / (count + 1)
    yield "last_media", own.last(own["media"], False)
    yield "share_reposts", own.total(own["repost"]) / (count + 1)


def _replies(own: Trail, heard: Trail, targets: NDArray[Any], idle: Floats) -> Columns:
    following = own.following(heard)
    delay, back_after = reply_delays(own, heard, targets, following), own.delay(heard, following)
    # What came before their oldest post in view cannot be judged if older posts were cut off.
    first = following == heard.spread(own.starts)
    judged = ~(first & heard.spread(own.runs.sizes == OWN_POSTS))
    quiet = np.where(first, LONG_AGO, heard.time - np.append(own.time, 0)[following - 1])
    alike = fade((log_span(quiet) - heard.spread(log_span(idle))) ** 2, 6)
    question = heard["question"]
    kinds = {"mentions": judged, "questions": judged & question}
    weights = kinds | {"lately": judged * fade(heard.age, DAY), "alike": judged * alike}
    for name in ("10m", "1h", "1d"):
        replied = delay <= SPANS[name]
        # One that is still open counts as a miss only in part.
        settled = np.where(replied, 1, np.minimum(heard.age / SPANS[name], 1) ** 0.25)
        for kind, weight in weights.items():
            hits, tries = heard.total(weight * replied), heard.total(weight * settled)
            yield f"answers_{kind}_{name}", log_odds(hits, tries)
    for kind in ("mentions", "alike"):
        came = heard.total(weights[kind] * (back_after <= HOUR))
        yield f"appears_{kind}", log_odds(came, heard.total(weights[kind]))
    direct = own.delay(heard, next_match(targets, heard["author"], following)) <= HOUR
    for kind, weight in kinds.items():
        yield f"names_{kind}", log_odds(heard.total(weight & direct), heard.total(weight))
    answered = judged & (delay < np.inf)
    total_delay = heard.total(answered * log_span(delay))
    yield "reply_time", (total_delay + np.log(20 * MINUTE)) / (heard.total(answered) + 1)
    yield "questions_heard", np.log1p(heard.total(kinds["questions"]))
    yield "questions_answered", np.log1p(heard.total(question & answered))
    yield "heard", np.log1p(heard.runs.sizes)
    for name in ("10m", "1h", "1d"):
        yield f"heard_{name}", np.log1p(heard.total(fade(heard.age, SPANS[name])))
    said = own.where(targets >= 0)
    for name in ("1h", "1w"):  # do they address others as often as they are addressed?
        given, taken = (trail.total(fade(trail.age, SPANS[name])) for trail in (said, heard))
        yield f"gives_back_{name}", np.log((given + 1) / (taken + 1))
    yield "heard_ago", log_span(heard.last(heard.age, LONG_AGO))
    yield "last_answered", heard.last(delay < np.inf, 0.5)
    yield "last_delay", log_span(heard.last(np.minimum(delay, heard.age), HOUR))
    unseen = back_after == np.inf
    yield "pending", np.log1p(heard.total(unseen))
    yield (
        "pending_for",
        log_span(heard.total(unseen * heard.age) / np.maximum(heard.total(unseen), 1)),
    )
    replies = heard.where(delay < np.inf)
    yield "answered_ago", log_span(replies.last(replies.age, LONG_AGO))


def _surroundings(asks: Asks, own: Trail, addresses: Addresses) -> Columns:
    history = asks.view.source
    # Asked in private, or in a channel that shows no post yet: look where they last posted.
    channel = asks.channels
    room = asks.trail(history.by_channel, channel, NEARBY_POSTS)
    if not room.runs.sizes.all():
        channel = np.where(room.runs.sizes > 0, channel, own.last(own["channel"], -1))
        room = asks.trail(history.by_channel, channel, NEARBY_POSTS)
    here = own.where(own["channel"] == own.spread(channel))
    idle_here = here.last(here.age, LONG_AGO)
    yield "idle_here", log_span(idle_here)
    yield "share_here", (here.runs.sizes + 1) / (own.runs.sizes + 2)
    yield "posts_here", np.log1p(here.total(fade(here.age, HOUR)))
    yield "last_here_asking", here.last(here["question"], False)
    thread = asks.trail(history.by_thread, here.last(here["thread"], -1), NEARBY_POSTS)
    for name, place in (("channel", room), ("thread", thread)):
        theirs = place["author"] == place.spread(asks.people)
        yield f"{name}_idle", log_span(place.last(place.age, LONG_AGO))
        yield f"{name}_share", place.total(theirs) / (place.runs.sizes + 1)
        yield f"{name}_since", np.log1p(place.total(place.age < place.spread(idle_here)))
        yield f"{name}_spoke_last", place.last(theirs, False)
        yield f"{name}_busy", np.log1p(place.total(fade(place.age, HOUR)))
        if name == "thread":
            yield "thread_size", np.log1p(place.runs.sizes)
            yield "thread_opener", place.total(theirs & ~place["is_reply"])
    threads = own["thread"]
    stayed = (threads >= 0) & (threads == own.spread(own.last(threads, -1)))
    yield "thread_posts", np.log1p(own.total(stayed))
    opened = own.where((threads >= 0) & ~own["is_reply"])
    yield "thread_starts", np.log1p(opened.total(fade(opened.age, DAY)))
    anyone = asks.trail(history.by_time, np.zeros_like(channel), NEARBY_POSTS)
    yield "community_idle", log_span(anyone.last(anyone.age, LONG_AGO))
    yield "community_pace", log_span(anyone.last(anyone.age, LONG_AGO, back=NEARBY_POSTS))
    since = anyone.age < anyone.spread(own.last(own.age, LONG_AGO))
    yield "community_since", np.log1p(anyone.total(since))
    yield "channel_pace", log_span(room.last(room.age, LONG_AGO, back=10))
    addressing = addresses.target[room.runs.rows] >= 0
    yield "channel_addressing", room.total(addressing) / (room.runs.sizes + 1)
