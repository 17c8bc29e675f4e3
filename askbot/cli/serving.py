"""The commands that keep running: their logs, their signals and what they print."""

import asyncio
import gc
import logging
import os
import signal
import sys
import time
from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack, aclosing, suppress
from pathlib import Path
from typing import Any

from pydantic import SecretStr

from askbot.admin import status
from askbot.bot import NO_RESPONSE, Bot
from askbot.config.loading import load_settings
from askbot.config.settings import MAX_QUESTION, Settings
from askbot.contracts.messages import Message
from askbot.contracts.threads import off_loop
from askbot.contracts.time import SimulatedClock
from askbot.contracts.views import UNDER_WAY, InquiryView, QuestionBack
from askbot.contracts.wording import count, sentence
from askbot.offline.model_option import with_model
from askbot.offline.trials import demo
from askbot.web.console.server import listen_on, serve

from .common import InertFormatter, inert, print_json, progress, say
from .inquiries import print_answer, print_exchange

log = logging.getLogger("askbot")

_PROMPT = asyncio.Lock()  # one question back at a time


def until_stopped(work: Coroutine[Any, Any, None]) -> None:
    """SIGTERM does what Ctrl-C does: the work is cancelled, and finishes cleanly."""

    async def main() -> None:
        task = asyncio.ensure_future(work)
        with suppress(NotImplementedError):  # Windows has Ctrl-C alone
            for number in (signal.SIGTERM, signal.SIGINT):
                asyncio.get_running_loop().add_signal_handler(number, task.cancel)
        with suppress(asyncio.CancelledError):
            await task

    asyncio.run(main())


class _Redacting(InertFormatter):
    def __init__(self, redact: Callable[[str], str]) -> None:
        super().__init__("%(asctime)s %(levelname)-7s %(message)s", "%Y-%m-%d %H:%M:%S")
        self._redact = redact

    def format(self, record: logging.LogRecord) -> str:
        return self._redact(super().format(record))


def log_to_terminal(bot: Bot, level: int) -> None:
    """Libraries log only their warnings: at debug level they print tokens and people's messages."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Redacting(bot.desk.redact))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    log.setLevel(level)


async def run_bot(
    config: Path, dry_run: bool, verbose: bool, console: bool = True, **options: Any
) -> None:
    def show(account: str, message: Message) -> None:
        text = bot.adapters[account].render(message) if account else message.plain
        place = (
            f"privately to {message.to}" if message.direct else f"in {message.channel or 'public'}"
        )
        where = f"on {account}, {place}" if account else "to a webhook"
        print(inert(f"--- would send {where} ({message.purpose})\n{text}\n"), flush=True)

    bot = Bot.from_config(
        config, campaigns=True, listen=True, dry_run=show if dry_run else None, **options
    )
    log_to_terminal(bot, logging.DEBUG if verbose else logging.INFO)
    settings = bot.settings
    async with AsyncExitStack() as stack:
        stack.push_async_callback(bot.aclose)
        listener = None
        if console and settings.console.listen != "none":  # a bad address is refused up front
            listener = stack.enter_context(listen_on(settings.console.listen))
        await stack.enter_async_context(bot)
        gc.freeze()  # else each full collection walks every imported module, and stalls the loop
        running = (
            count(len(settings.campaigns), "campaign"),
            count(len(settings.accounts), "account"),
        )
        log.info("running %s on %s%s", *running, "; a dry run, so nothing is sent" * dry_run)
        if listener:
            banner = "A dry run: nothing is sent, and no change is kept." * dry_run
            link = await stack.enter_async_context(serve(bot.desk, listener, banner))
            hint = " (sign in with console.token)" if settings.console.token else ""
            print(f"Console: {link}{hint}", flush=True)
        await asyncio.Event().wait()


async def serve_demo(listen: str, speed: float, seed: int) -> None:
    logging.basicConfig(format="%(message)s")
    with listen_on(listen) as listener:
        with progress("Simulating the first two days") as done:
            bot = await demo.started(seed, done)
        banner = f"A demo: the people are simulated, and time runs {speed:g} times as fast."
        async with aclosing(bot), serve(bot.desk, listener, banner) as link:
            print(f"{banner} Ctrl-C ends it.\nConsole: {link}", flush=True)
            await demo.keep_time(bot, speed)


async def ask_once(
    config: Path,
    question: str,
    strategy: str | None,
    model: Path | None,
    seed: int | None,
    as_json: bool,
    options: dict[str, Any],
) -> None:
    settings = load_settings(config)
    chosen, response = (
        with_model(strategy or settings.requests.strategy, model) if model else (strategy, None)
    )
    clock = _clock_for_the_mock(settings, options["within"] or settings.requests.within)
    lines = status.status(settings).inquiries if clock else []
    if scratch := any(line.state in UNDER_WAY for line in lines):  # fast time would end them
        settings = settings.model_copy(update={"database": SecretStr("sqlite://")})
    bot = Bot(settings, model=response, seed=seed, clock=clock, source=str(config))
    log_to_terminal(bot, logging.WARNING)
    told = set()

    def narrate(view: InquiryView) -> None:
        news = [f"Asked {ask.name}." for ask in view.asked]
        news += [f"{reply.name} replied." for reply in view.replies if not reply.earlier]
        for line in [*news, *filter(None, [view.shortfall])]:
            if line not in told and clock is None:
                told.add(line)
                print(inert(line), file=sys.stderr)

    async with bot:
        view = await bot.inquire(
            question,
            strategy=chosen,
            watch=narrate,
            on_question=(lambda _: NO_RESPONSE) if clock else _typed_response,
            **options,
        )
    if as_json:
        print_json(
            {"value": view.answer and view.answer.value, "answer": view.answer, "inquiry": view}
        )
        return
    if clock:
        unstored = " Other inquiries are under way, so this one is not stored." * scratch
        say(f"On the mock platform, so the people and the time are simulated.{unstored}\n", "dim")
    if view.shortfall and clock:
        say(f"{sentence(view.shortfall)}\n", "yellow")
    print_exchange(view)
    print_answer(view)


async def _typed_response(question: QuestionBack) -> str:
    """A line from standard input. It is read in a thread that cannot delay an exit."""
    async with _PROMPT:
        print(inert(f"{question.name} asks: {question.text}\nYour response:"), file=sys.stderr)
        line = await off_loop(lambda: os.read(0, 4096))
    return line.decode(errors="replace").strip()[:MAX_QUESTION] or NO_RESPONSE


def _clock_for_the_mock(settings: Settings, within: float) -> SimulatedClock | None:
    """Nobody need wait hours for simulated people. Their time starts early enough to end by now."""
    if any(account.adapter != "mock" for account in settings.accounts.values()):
        return None
    polled = [account.caught_up_at or 0.0 for account in status.status(settings, 1).accounts]
    return SimulatedClock(max([time.time() - within, *polled]))
