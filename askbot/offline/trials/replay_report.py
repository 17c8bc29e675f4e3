"""A replay beside what really happened: its figures, its inquiries, and one HTML page of both."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from statistics import median
from typing import Any

from askbot.contracts.time import DAY, HOUR, MINUTE, WEEK, iso, say_span
from askbot.contracts.views import InquiryView
from askbot.contracts.wording import count, excerpt
from askbot.history import History
from askbot.history.search import Found
from askbot.offline.pages import write_page

from .real_threads import RealThread
from .replaying import ReplayedTrial

Workload = tuple[str, int, int]  # a name, a count, and the most of it in any seven days
BUSIEST = 5
_WAITS = 10 * MINUTE, HOUR, 4 * HOUR, DAY
_SHOWN_AFTER = {True: 20, False: 6}  # posts of a real conversation, by whether it is a thread
_STRATEGIES = {
    "coverage": "askbot's default: those likely to know and reply, a few at a time",
    "most-active": "whoever has lately joined the most conversations",
    "random": "anyone who has posted lately",
}


@dataclass(frozen=True)
class Outcome:
    """What came of one strategy."""

    name: str
    about: str
    answered: int
    replied: int
    asks: int
    people: int
    wait: float | None
    busiest: list[Workload]

    @property
    def busiest_share(self) -> float:
        return sum(asks for _, asks, _ in self.busiest) / max(self.asks, 1)


@dataclass(frozen=True)
class Reality:
    """What became of the questions without askbot."""

    archive: History
    threads: Sequence[RealThread]
    within: float

    @property
    def waits(self) -> list[float]:
        return sorted(thread.wait for thread in self.threads if thread.wait is not None)

    def name(self, person: str) -> str:
        return self.archive.people[person].label if person in self.archive.people else person

    @property
    def counts(self) -> Counter[str]:
        return Counter(thread.outcome for thread in self.threads)

    @property
    def silence(self) -> str:
        """What "no reply" means here. Without threads, a late reply cannot be recognised."""
        if all(thread.threaded for thread in self.threads):
            return f"no reply within {say_span(self.within)}"
        return "no reply in a thread or soon after; a later one outside a thread is not seen"

    def headline(self) -> str:
        waits, asked, silent = self.waits, len(self.threads), self.counts["silent"]
        parts = [
            f"{silent:,} of {count(asked, 'question')} ({silent / asked:.0%}) got {self.silence}."
        ]
        if unclear := self.counts["unclear"]:
            parts.append(f"For {unclear:,} more it is unclear: the next to speak named nobody.")
        if len(waits) >= 10:
            middle, slow = say_span(median(waits)), say_span(waits[len(waits) * 9 // 10])
            parts.append(f"Half of the rest had one within {middle}, nine in ten within {slow}.")
        elif waits:
            parts.append(f"The median wait of the rest was {say_span(median(waits))}.")
        return " ".join(parts)

    def wait_bins(self) -> list[tuple[str, int]]:
        bins, waits = [], self.waits
        for edge in (*(edge for edge in _WAITS if edge < self.within), self.within):
            bins.append((f"Up to {say_span(edge)}", sum(wait <= edge for wait in waits)))
            waits = [wait for wait in waits if wait > edge]
        unclear = [("Unclear", self.counts["unclear"])] if self.counts["unclear"] else []
        return [*bins, *unclear, ("No reply", self.counts["silent"])]

    def busiest(self) -> list[Workload]:
        """Those who joined the most of these conversations, unasked."""
        replies = (post for thread in self.threads for post in thread.replies)
        return _busiest((post.author, self.name(post.author), post.created_at) for post in replies)


def outcomes(trials: Mapping[str, ReplayedTrial]) -> list[Outcome]:
    found = []
    for name, trial in trials.items():
        asks = [ask for view in trial.inquiries for ask in view.asked]
        busiest = _busiest((ask.who.person, ask.name, ask.asked_at or 0.0) for ask in asks)
        counts = sum(trial.answered), trial.replied, len(asks), len({ask.who for ask in asks})
        found.append(
            Outcome(name, _STRATEGIES.get(name, ""), *counts, trial.median_wait(), busiest)
        )
    return found


def _busiest(events: Iterable[tuple[str, str, float]]) -> list[Workload]:
    """Each event is a person's id, their name and a time."""
    times: dict[tuple[str, str], list[float]] = {}
    for person, name, at in events:
        times.setdefault((person, name), []).append(at)
    most = sorted(times.items(), key=lambda item: -len(item[1]))[:BUSIEST]
    return [(name, len(moments), _most_in_a_week(moments)) for (_, name), moments in most]


def _most_in_a_week(times: Sequence[float]) -> int:
    return max(sum(start <= at < start + WEEK for at in times) for start in times)


def inquiries(reality: Reality, trials: Mapping[str, ReplayedTrial]) -> list[dict[str, Any]]:
    """Each question, with what really happened and what each strategy did, as plain data."""
    return [
        {
            "id": thread.question.id,
            "question": thread.question.text,
            "author": thread.question.author,
            "created_at": iso(thread.question.created_at),
            "channel": thread.question.channel,
            "real": {
                "outcome": thread.outcome,
                "first_reply_s": thread.wait,
                "repliers": [p.author for p in thread.replies],
            },
            "strategies": {
                name: _exchange(trial.inquiries[position], trial.answered[position])
                for name, trial in trials.items()
            },
        }
        for position, thread in enumerate(reality.threads)
    ]


def _exchange(view: InquiryView, answered: bool) -> dict[str, Any]:
    return {
        "answered": answered,
        "asks": [
            {
                "person": ask.who.person,
                "name": ask.name,
                "after_s": (ask.asked_at or view.opened_at) - view.opened_at,
                "reason": ask.reason,
            }
            for ask in view.asked
        ],
        "replies": [
            {
                "person": reply.who.person,
                "name": reply.name,
                "after_s": reply.at - view.opened_at,
                "text": reply.text,
                "intent": reply.intent,
            }
            for reply in view.replies
            if reply.at <= view.deadline
        ],
    }


def write_report(
    path: Path,
    name: str,
    reality: Reality,
    trials: Mapping[str, ReplayedTrial],
    earlier: Sequence[Found | None],
    left_out: Mapping[str, int],
) -> None:
    """The first strategy is the one that the page calls askbot's. The page names people."""
    rows = inquiries(reality, trials)
    for number, (row, thread) in enumerate(zip(rows, reality.threads, strict=True)):
        first = thread.after[: _SHOWN_AFTER[thread.threaded]]
        shown = [post for post in thread.after if post in first or post in thread.replies]
        found = earlier[number]
        row |= {"number": number, "thread": thread, "shown": shown, "earlier": found}
        row["repeat"] = bool(found and found.sure)
    write_page(
        "replay.html",
        path,
        name=name,
        reality=reality,
        outcomes=outcomes(trials),
        inquiries=rows,
        left_out=left_out,
        count=count,
        day=day,
        excerpt=excerpt,
        span=say_span,
    )


def day(moment: float) -> str:
    date = datetime.fromtimestamp(moment, UTC)
    return f"{date.day} {date:%b %Y}"
