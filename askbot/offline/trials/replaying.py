"""Put an archive's real questions through the real loop, to see what askbot would have done."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from msgspec.structs import replace

from askbot.config.settings import MAX_QUESTION, Account, Limits, Requests, Settings
from askbot.contracts.desk import Request
from askbot.contracts.errors import InputError
from askbot.contracts.model import ResponseModel
from askbot.contracts.records import Question
from askbot.contracts.strategy import StrategySpec
from askbot.contracts.time import DAY, WEEK
from askbot.contracts.views import InquiryView, ReplyView
from askbot.history import History
from askbot.history.archive.files import HistorySource, load_history, read_questions
from askbot.history.questions import conversation_of, question_post
from askbot.offline.model_option import with_model
from askbot.reading.requests import find_questions
from askbot.runners.simulated import run_now

from .common import Trial, all_inquiries, first_reply, from_those_asked, labelled, rehearsal
from .rivals import paced, refitted

ACCOUNT = "archive"
COMPARED = "coverage", "most-active", "random"
_FOR_EVER = 1000 * 365 * DAY


@dataclass
class ReplayedTrial(Trial):
    def most_asked(self, top: int = 5) -> list[tuple[str, int]]:
        return Counter(ask.name for view in self.inquiries for ask in view.asked).most_common(top)

    def median_wait(self) -> float | None:
        """Seconds from a question to its first reply, among those that got one."""
        firsts = ((view, first_reply(view)) for view in self.inquiries)
        waits = [reply.at - view.opened_at for view, reply in firsts if reply]
        return median(waits) if waits else None

    def totals(self) -> dict[str, Any]:
        extra = {"median_wait_s": self.median_wait(), "most_asked": self.most_asked()}
        return super().totals() | extra


def first_answer(view: InquiryView) -> ReplyView | None:
    """The first reply in time that the reader took for an answer."""
    in_time = (reply for reply in from_those_asked(view) if reply.at <= view.deadline)
    return next((reply for reply in in_time if reply.intent == "answer" and reply.reading), None)


def replay(
    history: HistorySource,
    questions: str | Path | Iterable[Question] | None = None,
    strategies: Sequence[StrategySpec] = COMPARED,
    *,
    asks: int = 3,
    within: float = WEEK,
    active_within: float = 30 * DAY,
    model: str | Path | ResponseModel | None = None,
    seed: int = 0,
    progress: Callable[[float], None] = lambda done: None,
) -> dict[str, ReplayedTrial]:
    """A person who is asked replies only if they really did, so this undercounts.

    The limit per person holds. Quiet hours do not: an archive seldom says where people live.
    Every strategy asks in waves and, unless `model` is given, is refitted to the archive's past.
    """
    archive = load_history(history)
    dated = dated_questions(archive, questions)
    settings = Settings(
        operator="this community",
        keep_posts=_FOR_EVER,
        accounts={
            ACCOUNT: Account.model_validate(
                {"adapter": "replay", "poll_every": 1, "posts": False}
                | {"history": archive, "questions": tuple(dated)}
            )
        },
        limits=Limits(quiet_hours=None, asks_per_day=10**9, pause_at=10**9),
        requests=Requests(
            want=1, within=within, max_asks=asks, active_within=active_within, thank=False
        ),
    )
    chosen, trials = labelled(strategies), {}

    async def run(number: int, spec: StrategySpec) -> ReplayedTrial:
        strategy, response = with_model(spec, model)
        async with rehearsal(settings, dated[0].created_at or 0.0, seed, response) as bot:
            assert bot.simulation
            cache = bot.loop.accounts[ACCOUNT].cache
            cache.start_from(archive)
            for position, question in enumerate(dated):
                await bot.simulation.run_until(question.created_at or 0.0)
                current = strategy
                if model is None:
                    current, response = refitted(strategy, archive, bot.loop.clock())
                    cache.use_model(response)
                await bot.desk.request(_request(archive, question, position, paced(current)))
                progress((number + position / len(dated)) / len(chosen))
            await bot.simulation.run_until(bot.loop.clock() + within)
            # A reply that reads as a question opens a request of its own, which is not counted.
            views = [view for view in await all_inquiries(bot) if view.requester is None]
        return ReplayedTrial(views, [first_answer(view) is not None for view in views])

    for number, (name, spec) in enumerate(chosen.items()):
        trials[name] = run_now(run(number, spec))
    return trials


def dated_questions(
    archive: History, given: str | Path | Iterable[Question] | None
) -> list[Question]:
    """In order of time. What a question leaves out is taken from its post in the archive."""
    if given is None:
        questions = find_questions(archive)
    else:
        questions = read_questions(given) if isinstance(given, str | Path) else list(given)
    if not questions:
        raise InputError("no questions were found to replay; list some with --questions FILE")
    dated = []
    for question in questions:
        if question.created_at is None and archive.get(question.id) is None:
            raise InputError(f"question {question.id}: give it a created_at, or the id of a post")
        post = question_post(archive, question)
        dated.append(
            replace(
                question,
                created_at=question.created_at or post.created_at,
                author=question.author or post.author,
                channel=question.channel or post.channel,
            )
        )
    return sorted(dated, key=lambda question: question.created_at or 0.0)


def _request(archive: History, question: Question, position: int, strategy: Any) -> Request:
    return Request(
        key=str(position),
        question=question.text.strip()[: MAX_QUESTION * 3 // 4] or "?",
        origin=question.id,
        author=question.author,
        channel=question.channel,
        hidden=conversation_of(archive, question),
        strategy=strategy,
        look_first=False,
    )
