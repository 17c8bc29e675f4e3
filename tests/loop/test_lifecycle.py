"""The table of moves, the one validator, and what each principal may do."""

import re
from typing import get_args

import pytest
from msgspec.structs import replace

from askbot.contracts.answers import Answer, AnswerKind, Reading
from askbot.contracts.desk import Revision
from askbot.contracts.errors import InputError, NotAllowed
from askbot.contracts.records import Who
from askbot.contracts.time import DAY
from askbot.contracts.views import InquiryState
from askbot.ledger import inquiries
from askbot.loop.inquiry import lifecycle
from askbot.loop.inquiry.lifecycle import Move, WrongMove
from askbot.plugins.answers.duration import Duration
from askbot.plugins.strategies.top_k import TopK
from tests.loop.scenes import chatting, request, requests
from tests.support import ROOT

RAE, SAM = Who("chat", "rae"), Who("chat", "sam")


def test_every_state_can_be_reached_and_the_manual_holds_the_table():
    assert {*lifecycle.FIRST_STATES, *(m.target for m in Move)} == set(get_args(InquiryState))
    assert lifecycle.table() in (ROOT / "docs/architecture.md").read_text(encoding="utf-8")


def test_only_the_lifecycle_sets_a_state():
    setters = re.compile(r"inquiries\.(set_state|add)\(")
    sources = {p.name: p.read_text(encoding="utf-8") for p in (ROOT / "askbot").rglob("*.py")}
    assert [name for name, text in sources.items() if setters.search(text)] == ["lifecycle.py"]


async def test_a_move_that_is_not_in_the_table_or_is_stale_raises(stage, slack):
    await stage.start(requests())
    number, ledger = await stage.desk.request(request()), stage.bot.loop.ledger
    new = await ledger.read(inquiries.get, number)
    with pytest.raises(WrongMove, match="cannot ANSWER from new"):
        await ledger.write(lifecycle.move, new, Move.ANSWER, 0.0)
    await stage.desk.cancel(number)
    with pytest.raises(WrongMove):
        await ledger.write(lifecycle.move, new, Move.START, 0.0)
    assert (await stage.inquiry()).state == "cancelled"


@pytest.mark.parametrize(
    ("change", "says"),
    [
        ({"answer": "choice"}, "choices: list at least two"),
        ({"answer": "choice", "choices": ["Tea", " tea"]}, "choices: list at least two"),
        ({"answer": "choice", "choices": ["OK", "ok", "No"]}, "differ only in capitals"),
        ({"answer": "choice", "choices": list("abcdefghijklmnopqrstuvwxyz")}, "choices: list up"),
        ({"within": 3650 * DAY}, "within: .* 30 days"),
        ({"within": float("nan")}, "within:"),
        ({"want": 0}, "want:"),
        ({"max_asks": 0}, "max_asks:"),
        ({"question": " ? "}, "the question is empty"),
    ],
)
async def test_a_request_that_cannot_work_reaches_nobody(stage, chat, change, says):
    chatting(chat, "ann", "bob", "rae")
    await stage.start(requests())
    await stage.wait()
    with pytest.raises(InputError, match=says):
        await stage.desk.request(replace(request(), **change))
    await stage.wait()
    assert (chat.sent, await stage.inquiries()) == ([], [])


async def test_a_revision_meets_the_same_rules(stage, slack):
    chatting(slack, "ann")
    await stage.start(requests())
    number = await stage.desk.request(request())
    await stage.wait()
    with pytest.raises(InputError, match="within:"):
        await stage.desk.revise(number, Revision(within=3650 * DAY))


class Shout(AnswerKind):
    def read(self, text, question):
        return Reading(text.upper())

    def combine(self, voices, question):
        value = voices[0].reading.value if voices else None
        return Answer(value=value, summary=value or "", voices=len(voices))


@pytest.mark.parametrize(
    ("kind", "reply", "value", "restart"),
    [(Duration(unit=3600), "about 2", 7200, True), (Shout(), "Use vault", "USE VAULT", False)],
)
async def test_plugins_may_be_given_as_objects(stage, chat, kind, reply, value, restart):
    chatting(chat, "ann", "bob", "rae")
    await stage.start(requests())
    await stage.wait()
    await stage.desk.request(replace(request(), answer=kind, strategy=TopK(k=1)))
    if restart:
        await stage.start(requests())
    await stage.wait()
    (ask,) = chat.asks
    chat.reply(ask, reply)
    await stage.wait("2m")
    assert (await stage.inquiry()).answer.value == value


async def test_a_members_desk_does_only_what_is_theirs(stage, slack):
    chatting(slack, "ann")
    await stage.start(requests())
    raes, sams = stage.desk.for_member(RAE), stage.desk.for_member(SAM)
    number = await raes.request(replace(request(), requester=SAM))
    assert (await raes.inquiry(number)).requester == RAE
    for attempt in (
        *(sams.inquiry(number), sams.cancel(number), sams.rate(number, True)),
        *(sams.stop(RAE), sams.holdings(RAE), sams.press(RAE, "cancel", str(number))),
        *(sams.pause(), sams.approve(1), sams.review_queue(), sams.matching_posts(None)),
    ):
        with pytest.raises(NotAllowed):
            await attempt
    with pytest.raises(NotAllowed):
        sams.for_member(RAE)
