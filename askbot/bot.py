"""askbot, to run or to embed."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, aclosing, suppress
from inspect import isawaitable
from pathlib import Path
from typing import Any, Self, TypeVar
from uuid import uuid4

from askbot.config.loading import load_settings
from askbot.config.settings import Settings
from askbot.contracts.answers import Answer
from askbot.contracts.desk import OPERATOR, Request
from askbot.contracts.errors import AskbotError, NotAllowed
from askbot.contracts.messages import Message
from askbot.contracts.model import ResponseModel
from askbot.contracts.time import SimulatedClock, given_span
from askbot.contracts.views import UNDER_WAY, InquiryView, QuestionBack
from askbot.desk.service import DeskService
from askbot.ledger import Ledger
from askbot.loop.context import Loop
from askbot.loop.privacy import journal
from askbot.models import load_model
from askbot.runners.live import LiveRunner
from askbot.runners.simulated import SimulatedRunner, run_now
from askbot.wiring import wire

T = TypeVar("T")

NO_RESPONSE = (
    "I can't add anything, sorry. Please answer as best you can, and say what you assumed."
)
"""What a question back gets when nobody is there to respond, so that it never meets silence."""


class Bot:
    """Inside `async with`, the loop runs in the background and serves requests.

    Campaigns write to people of their own accord, so they run only with `campaigns=True`.
    With `listen=True` it also opens the platforms' own connections for pushed events.
    With `dry_run`, each message goes to that function, and the ledger is left as it was.
    """

    def __init__(
        self,
        settings: Settings,
        *,
        campaigns: bool = False,
        listen: bool = False,
        dry_run: Callable[[str, Message], None] | None = None,
        model: str | Path | ResponseModel | None = None,
        seed: int | None = None,
        clock: SimulatedClock | None = None,
        source: str = "",
        runner: Callable[[Loop], LiveRunner] = LiveRunner,
    ) -> None:
        self.settings, self._runner = settings, runner
        self._listen = listen and not dry_run  # an event that is acknowledged must be kept
        self._cleanup = AsyncExitStack()
        stored = ledger = Ledger(
            settings.database.get_secret_value(), inline=clock is not None, later=True
        )
        self._cleanup.callback(stored.close)
        if dry_run:
            ledger = Ledger()
            self._cleanup.callback(ledger.close)
        self.loop = wire(
            settings,
            ledger,
            clock=clock or time.time,
            seed=seed,
            model=None if model is None else load_model(model),
            inline=clock is not None,
            meter=stored,
            source=source,
        )
        stored.open()  # only now, so that a mistake in the settings leaves no file behind
        if dry_run:
            stored.copy_to(ledger)
        journal.replay(ledger, settings.journal_file, self.loop.clock())
        self.loop.run_campaigns, self.loop.rehearse = campaigns, dry_run
        self.desk = DeskService(self.loop, OPERATOR)
        self.simulation = SimulatedRunner(self.loop, clock) if clock else None
        self._running = False
        self.adapters = {name: account.adapter for name, account in self.loop.accounts.items()}
        for adapter in self.adapters.values():
            self._cleanup.push_async_callback(adapter.close)

    @classmethod
    def from_config(cls, path: str | Path = "askbot.toml", **options: Any) -> Self:
        return cls(load_settings(path), source=str(path), **options)

    async def __aenter__(self) -> Self:
        if self.simulation:
            await self.simulation.settle()
        else:
            runner = self._runner(self.loop)
            await runner.start()
            self._cleanup.push_async_callback(runner.stop)
            if self._listen:
                runner.listen(self.desk)
        self._running = True
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        self._running = False
        await self._cleanup.aclose()

    async def ask(self, question: str, **options: Any) -> Answer:
        """An earlier answer, if one surely fits. Else ask people, and wait for their replies.

        The options are `inquire`'s.
        """
        view = await self.inquire(question, **options)
        return view.answer or Answer(value=None, summary="No answer came.")

    async def inquire(
        self,
        question: str,
        *,
        context: str = "",
        people: Sequence[str] = (),
        accounts: Sequence[str] | None = None,
        answer: Any = None,
        choices: Sequence[str] = (),
        want: int | None = None,
        within: float | str | None = None,
        max_asks: int | None = None,
        strategy: Any = None,
        look_first: bool = True,
        watch: Callable[[InquiryView], None] = lambda view: None,
        on_question: Callable[
            [QuestionBack], str | Awaitable[str | None] | None
        ] = lambda question: NO_RESPONSE,
    ) -> InquiryView:
        """As `ask`, with who was asked and what each said. `watch` sees it as it goes.

        `on_question` gets each question back, and gives the response, or None to give none.
        """
        if not self._running:
            raise AskbotError("the bot is not running; use it inside `async with`")
        request = Request(
            key=uuid4().hex,
            question=question,
            context=context,
            people=await self.desk.identify([people] if isinstance(people, str) else people),
            accounts=accounts,
            answer=answer,
            choices=choices,
            want=want,
            within=None if within is None else given_span(within, "within"),
            max_asks=max_asks,
            strategy=strategy,
            look_first=look_first,
        )
        inquiry = await self.desk.request(request)
        responses: dict[int, asyncio.Task[None]] = {}
        try:
            while (view := await self.desk.inquiry(inquiry)).state in UNDER_WAY:
                watch(view)
                for back in view.questions_back:
                    if back.id not in responses:
                        responding = self._respond(inquiry, back, on_question)
                        responses[back.id] = asyncio.create_task(responding)
                    elif responses[back.id].done():
                        responses[back.id].result()  # raises whatever `on_question` did
                if self.simulation:
                    await asyncio.sleep(0)
                    await self.simulation.run_until(self.loop.clock() + view.within / 100)
                else:
                    await asyncio.sleep(0.2)
        except asyncio.CancelledError:  # nobody is waiting any more, so nobody else is asked
            await self.desk.cancel(inquiry)
            raise
        finally:
            for task in responses.values():
                task.cancel()
        watch(view)
        return view

    async def _respond(
        self, inquiry: int, question: QuestionBack, on_question: Callable[[QuestionBack], Any]
    ) -> None:
        text = on_question(question)
        if text := await text if isawaitable(text) else text:
            with suppress(NotAllowed):  # they have answered in the meantime
                await self.desk.respond(inquiry, text, question.id)


def with_idle_bot(path: str | Path, work: Callable[[Bot], Awaitable[T]]) -> T:
    """Do one thing with a configuration's ledger and accounts, without starting the loop."""

    async def main() -> T:
        async with aclosing(Bot.from_config(path)) as bot:
            return await work(bot)

    return run_now(main())
