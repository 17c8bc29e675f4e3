"""What tells who will take up a question: their habits, their topics, and who is around."""

import re
from dataclasses import dataclass

import numpy as np

from askbot.contracts.model import Bools, Floats, Ints
from askbot.contracts.records import Question
from askbot.contracts.time import DAY, HOUR
from askbot.history import HistoryView, Runs
from askbot.history.retrieval import Matches

from .addressing import Addresses
from .expertise import Evidence

POSTS_EACH = 300
YEAR = 365 * DAY

# Each feature, with its weight in the log-odds until a community's own questions say otherwise.
PRIOR = {
    "knows": 1.0,
    "knew_lately": 0.2,
    "wrote_on_topic": 0.2,
    "favours_topic": 0.1,
    "joins_topic": 0.3,
    "joins_fortnight": 0.3,
    "joins_year": 0.1,
    "joining_share": 1.0,
    "joins_asker": 0.2,
    "joins_channel": 0.2,
    "in_channel_today": 0.2,
    "in_channel_now": 0.2,
    "silence": -0.1,
    "days_active": 0.2,
    "usual_hour": 0.2,
    "named": 2.0,
}


@dataclass(frozen=True)
class Habits:
    """One row for each person."""

    features: Floats  # a column for each of `PRIOR`
    joined: Floats  # other people's conversations, in the last 30 days


def recent_people(view: HistoryView, limit: int) -> Ints:
    """The codes of the last `limit` people to post, the latest first."""
    source, posts = view.source, 16 * limit
    while True:
        rows = view.gather(source.by_time, np.zeros(1, np.intp), limit=posts).rows
        authors = source.column("author")[rows[::-1]]
        latest = np.sort(np.unique(authors, return_index=True)[1])
        if len(latest) >= limit or posts >= len(source):
            return authors[latest[:limit]].astype(np.intp)
        posts *= 4


def habits(matches: Matches, evidence: Evidence, question: Question, people: Ints) -> Habits:
    view, source = matches.view, matches.view.source
    runs = view.gather(source.by_author, people, since=view.now - YEAR, limit=POSTS_EACH)
    rows, total = runs.rows, runs.total
    age = view.now - source.column("time")[rows]
    day = (age / DAY).astype(np.intp)
    hour, today, fortnight, season, year = (
        np.exp(age * (-1 / span)) for span in (HOUR, DAY / 2, 14 * DAY, 60 * DAY, YEAR)
    )
    opening, partner, joins = _joins(view, runs, day)
    here = source.column("channel")[rows] == source.channels.get(question.channel)

    # A lift is a person's mean match over the community's, drawn towards 1 while posts are few.
    best = matches.scores.max(initial=1e-9)
    on_topic = matches.scores[rows] / best
    latest = view.gather(source.by_time, np.zeros(1, np.intp), limit=2000).rows
    usual = _mean(matches.scores[latest]) / best
    usual_opening = _mean(matches.scores[latest[~source.column("is_reply")[latest]]]) / best
    joined_topic = np.where(opening >= 0, matches.scores[opening] / best, usual_opening) * joins

    evidence_age = view.now - source.column("time")[evidence.rows]
    knew_lately = evidence.per_author(people, evidence.weights * np.exp(-evidence_age / YEAR))
    silence = np.full(len(people), YEAR)
    silence[runs.sizes > 0] = age[runs.from_end == 0]
    new_day = (np.diff(day, prepend=-1) != 0) | (np.diff(runs.owner, prepend=-1) != 0)
    same_hour = np.cos((age + 2 * HOUR) * (2 * np.pi / DAY))
    asker = source.authors.get(question.author)

    features = {
        "knows": np.log1p(evidence.per_author(people) / 0.05),
        "knew_lately": np.log1p(knew_lately / 0.05),
        "wrote_on_topic": np.log1p(total(on_topic**2 * year) / 0.05),
        "favours_topic": _lift(total(on_topic), runs.sizes, usual),
        "joins_topic": _lift(total(joined_topic), total(joins), usual_opening),
        "joins_fortnight": np.log1p(total(joins * fortnight)),
        "joins_year": np.log1p(total(joins * year)),
        "joining_share": (total(joins * season) + 0.6) / (total(season) + 2),
        "joins_asker": np.log1p(total((joins & (partner == asker)) * season)),
        "joins_channel": np.log1p(total((joins & here) * season)),
        "in_channel_today": np.log1p(total(here * today)),
        "in_channel_now": np.log1p(total(here * hour)),
        "silence": np.log1p(silence / (HOUR / 6)),
        "days_active": np.log1p(total(new_day * fortnight)),
        "usual_hour": total(same_hour * season) / (total(season) + 3),
        "named": _named(view, question.text, people),
    }
    return Habits(np.column_stack([features[name] for name in PRIOR]), total(joins & (day < 30)))


def _joins(view: HistoryView, runs: Runs, day: Ints) -> tuple[Ints, Ints, Bools]:
    """For each post: its thread's opening, whom it responds to, and whether it is a joining.

    One joins with a first post in another's thread or, outside threads, to a person that day.
    """
    source, author = view.source, view.source.column("author")
    thread = source.column("thread")[runs.rows].astype(np.intp)
    threads, which = np.unique(thread, return_inverse=True)
    names, row_of = source.threads.names, source.row_of
    openings = np.array(
        [row_of.get(names[code], -1) if code >= 0 else -1 for code in threads.tolist()], np.intp
    )
    opening = np.where((openings >= 0) & view.visible(openings), openings, -1)[which]
    partner = np.where(opening >= 0, author[opening], Addresses.of(source).target[runs.rows])
    responds = np.flatnonzero((partner >= 0) & (partner != author[runs.rows]))
    conversation = np.where(thread >= 0, thread * 512 + 511, partner.astype(np.intp) * 512 + day)
    pairs = (conversation * len(runs.sizes) + runs.owner)[responds]
    joins = np.zeros(len(thread), np.bool_)
    joins[responds[np.unique(pairs, return_index=True)[1]]] = True
    return opening, partner, joins


def _mean(values: Floats) -> float:
    return float(values.sum() / max(len(values), 1))


def _lift(total: Floats, count: Floats | Ints, usual: float) -> Floats:
    return np.log((total + 0.01 + 4 * usual) / (count * usual + 0.01 + 4 * usual))


def _named(view: HistoryView, text: str, people: Ints) -> Floats:
    handles = {handle.rstrip(".") for handle in re.findall(r"(?<!\w)@([\w.-]+)", text)}
    if not handles:
        return np.zeros(len(people))
    names = view.source.authors.names
    known = (view.person(names[code] if code >= 0 else "") for code in people.tolist())
    return np.array([(person.handle or person.id) in handles for person in known], np.float64)
