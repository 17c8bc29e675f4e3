"""What tells who will take up a question: their habits, their topics, and who is around."""

import re
from dataclasses import dataclass

import numpy as np

from askbot.contracts.model import Bools, Floats, Ints
from askbot.contracts.records import Question
from askbot.contracts.time import DAY, HOUR, WEEK
from askbot.history import HistoryView, Runs
from askbot.models.response.addressing import Addresses

from .expertise import Evidence

POSTS_EACH, POSTS_EVER = 300, 2000  # of a person's: read, and counted
YEAR = 365 * DAY

# Each feature, with its weight in the log-odds until a community's own questions say otherwise.
PRIOR = {
    "knows": 1.0,
    "knew_lately": 0.2,
    "wrote_on_topic": 0.2,
    "favours_topic": 0.1,
    "joins_topic": 0.2,
    "joins_close_topic": 0.1,
    "joins_fortnight": 0.1,
    "joins_latest": 0.3,
    "answers_questions": 0.3,
    "joining_share": 1.0,
    "joins_asker": 0.2,
    "joins_channel": 0.2,
    "in_channel_today": 0.2,
    "in_channel_now": 0.2,
    "silence": -0.1,
    "days_active": 0.2,
    "usual_hour": 0.2,
    "post_length": 0.0,
    "posts_ever": 0.0,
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
        authors = source.column("author")[latest_rows(view, posts)[::-1]]
        latest = np.sort(np.unique(authors, return_index=True)[1])
        if len(latest) >= limit or posts >= len(source):
            return authors[latest[:limit]].astype(np.intp)
        posts *= 4


def latest_rows(view: HistoryView, limit: int, since: float = -np.inf) -> Ints:
    return view.gather(view.source.by_time, np.zeros(1, np.intp), since=since, limit=limit).rows


def habits(view: HistoryView, evidence: Evidence, question: Question, people: Ints) -> Habits:
    """The evidence may hold posts from after the view."""
    source, column, scores = view.source, view.source.column, evidence.matches.scores
    ever = view.gather(source.by_author, people, limit=POSTS_EVER)
    runs = view.gather(source.by_author, people, since=view.now - YEAR, limit=POSTS_EACH)
    rows, total, time = runs.rows, runs.total, column("time")[runs.rows]
    age = view.now - time
    day = (age / DAY).astype(np.intp)
    hour, today, fortnight, season, year = (
        np.exp(age * (-1 / span)) for span in (HOUR, DAY / 2, 14 * DAY, 60 * DAY, YEAR)
    )
    opening, partner, joins = _joins(view, runs, day)
    here = column("channel")[rows] == source.channels.get(question.channel)
    threaded = opening >= 0
    prompt = column("question")[opening] & (time - column("time")[opening] < WEEK)
    answers = joins & np.where(threaded, prompt, ~column("question")[rows])

    # Communities differ in pace, so age is also counted in conversations started since.
    latest = latest_rows(view, 8000)
    starts = latest[~column("is_reply")[latest]]
    started_since = len(starts) - column("time")[starts].searchsorted(time)

    # A lift is a person's mean match over the community's, drawn towards 1 while posts are few.
    best = float(scores.max(initial=1e-9))
    on_topic, usual_opening = scores[rows] / best, scores[starts[-400:]] / best
    joined_topic = joins * threaded * scores[opening] / best
    threads_joined = total(joins & threaded)

    evidence_age = np.maximum(view.now - column("time")[evidence.rows], 0)
    knew_lately = evidence.per_author(people, evidence.weights * np.exp(-evidence_age / YEAR))
    silence = np.full(len(people), YEAR)
    silence[runs.sizes > 0] = age[runs.from_end == 0]
    new_day = (np.diff(day, prepend=-1) != 0) | (np.diff(runs.owner, prepend=-1) != 0)
    same_hour = np.cos((age + 2 * HOUR) * (2 * np.pi / DAY))
    length = np.log1p(column("length")[rows]) - _mean(np.log1p(column("length")[latest]))
    asker = source.authors.get(question.author)

    features = {
        "knows": np.log1p(evidence.per_author(people) / 0.05),
        "knew_lately": np.log1p(knew_lately / 0.05),
        "wrote_on_topic": np.log1p(total(on_topic**2 * year) / 0.05),
        "favours_topic": _lift(total(on_topic), runs.sizes, scores[latest[-2000:]] / best),
        "joins_topic": _lift(total(joined_topic), threads_joined, usual_opening),
        "joins_close_topic": _lift(total(joined_topic**2), threads_joined, usual_opening**2),
        "joins_fortnight": np.log1p(total(joins * fortnight)),
        "joins_latest": np.log1p(total(joins * np.exp(started_since / -30))),
        "answers_questions": np.log1p(total(answers * np.exp(started_since / -300)) / 0.2),
        "joining_share": (total(joins * season) + 0.6) / (total(season) + 2),
        "joins_asker": np.log1p(total((joins & (partner == asker)) * season)),
        "joins_channel": np.log1p(total((joins & here) * season)),
        "in_channel_today": np.log1p(total(here * today)),
        "in_channel_now": np.log1p(total(here * hour)),
        "silence": np.log1p(silence / (HOUR / 6)),
        "days_active": np.log1p(total(new_day * fortnight)),
        "usual_hour": total(same_hour * season) / (total(season) + 3),
        "post_length": total(length * year) / (total(year) + 3),
        "posts_ever": np.log1p(ever.sizes),
        "named": _named(view, question.text, people),
    }
    return Habits(np.column_stack([features[name] for name in PRIOR]), total(joins & (day < 30)))


def conversations_joined(view: HistoryView, people: Ints) -> Floats:
    """Other people's, in the last 30 days."""
    runs = view.gather(view.source.by_author, people, since=view.now - 30 * DAY, limit=POSTS_EVER)
    days = ((view.now - view.source.column("time")[runs.rows]) / DAY).astype(np.intp)
    return runs.total(_joins(view, runs, days)[2])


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


def _lift(total: Floats, count: Floats | Ints, everyone: Floats) -> Floats:
    usual = _mean(everyone)
    return np.log((total + 4 * usual + 0.002) / ((count + 4) * usual + 0.002))


def _named(view: HistoryView, text: str, people: Ints) -> Floats:
    handles = {handle.rstrip(".") for handle in re.findall(r"(?<!\w)@([\w.-]+)", text)}
    if not handles:
        return np.zeros(len(people))
    names = view.source.authors.names
    known = (view.person(names[code] if code >= 0 else "") for code in people.tolist())
    return np.array([(person.handle or person.id) in handles for person in known], np.float64)
