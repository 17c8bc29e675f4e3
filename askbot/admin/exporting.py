"""Answers, replies or asks as rows, and as CSV."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, Literal, TextIO

from askbot.config.settings import Settings
from askbot.contracts.answers import Answer
from askbot.contracts.time import iso
from askbot.contracts.views import InquiryView, ReplyView
from askbot.ledger import inquiries
from askbot.ledger.views import inquiry_views, unplaced_replies

from .status import open_to_read

Table = Literal["answers", "replies", "asks"]
COLUMNS: dict[Table, tuple[str, ...]] = {
    "answers": (
        *("inquiry", "campaign", "subject", "question", "state", "opened_at", "closed_at"),
        *("asks", "voices", "value", "unit", "low", "high", "summary"),
        *("counts", "shares", "unread", "audience", "response_rate"),
    ),
    "replies": (
        *("inquiry", "campaign", "subject", "reply", "account", "person", "name", "at", "text"),
        *("intent", "value", "unit", "volunteer", "earlier", "corrected", "excluded", "url"),
        "withheld",
    ),
    "asks": (
        *("inquiry", "campaign", "subject", "account", "person", "name", "state", "asked_at"),
        *("replied_at", "chance", "at_random", "reason"),
    ),
}

# Also after a `;`, a tab or a line break, where a spreadsheet may take a new cell to begin.
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[ \"]*[=+\-@＝＋－＠])")


def export(
    settings: Settings, table: Table, campaign: str | None = None
) -> Iterator[dict[str, Any]]:
    """Rows of plain values, oldest first. A campaign's answers are its series for each subject."""
    with open_to_read(settings) as ledger:
        rows = ledger.transact(False, inquiries.latest, None)[::-1]
        rows = [row for row in rows if campaign in (None, row.campaign)]
        for start in range(0, len(rows), 200):
            for view in ledger.transact(False, inquiry_views, rows[start : start + 200]):
                for values in _rows(view, table):
                    line = (view.id, view.campaign, view.subject, *values)
                    yield dict(zip(COLUMNS[table], line, strict=True))
        if table == "replies" and campaign is None:
            for reply in ledger.transact(False, unplaced_replies):
                yield dict(zip(COLUMNS[table], (None, None, "", *_reply_row(reply)), strict=True))


def _reply_row(reply: ReplyView) -> tuple[Any, ...]:
    read = (reply.reading.value, reply.reading.unit) if reply.reading else (None, "")
    said = reply.id, *reply.who, reply.name, iso(reply.at), reply.text, reply.intent
    marks = reply.volunteer, reply.earlier, reply.corrected, reply.excluded
    return (*said, *read, *marks, reply.url, reply.withheld)


def _rows(view: InquiryView, table: Table) -> Iterator[tuple[Any, ...]]:
    def when(moment: float | None) -> str | None:
        return None if moment is None else iso(moment)

    if table == "asks":
        for ask in view.asks:
            times = when(ask.asked_at), when(ask.replied_at)
            yield (*ask.who, ask.name, ask.state, *times, ask.chance, ask.at_random, ask.reason)
    elif table == "replies":
        for reply in view.replies:
            yield _reply_row(reply)
    else:
        answer = view.answer or Answer(value=None, summary="")
        about = view.question, view.state, when(view.opened_at), when(view.closed_at)
        found = answer.voices, answer.value, answer.unit, *(answer.interval or (None, None))
        total = sum(answer.counts.values()) or 1
        shares = dict(answer.shares) or {key: n / total for key, n in answer.counts.items()}
        turnout = answer.unread, answer.audience, answer.response_rate
        yield (
            *about,
            len(view.asked),
            *found,
            answer.summary,
            dict(answer.counts),
            shares,
            *turnout,
        )


def write_csv(rows: Iterable[dict[str, Any]], table: Table, file: TextIO) -> None:
    """Safe to open in a spreadsheet: text that would start a formula gets an apostrophe."""
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(COLUMNS[table])
    writer.writerows([_inert(value) for value in row.values()] for row in rows)


def _inert(value: object) -> object:
    if isinstance(value, dict):
        value = json.dumps(value, ensure_ascii=False) if value else ""
    return _FORMULA.sub(r"\1'", value) if isinstance(value, str) else value
