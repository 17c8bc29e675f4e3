"""What `simulate` and `replay` share: a loop on a scratch ledger, and a score for each strategy."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

from pydantic import SecretStr

from askbot.bot import Bot
from askbot.config.plugins import plugin_name
from askbot.config.settings import Settings
from askbot.contracts.desk import spec_name
from askbot.contracts.model import ResponseModel
from askbot.contracts.strategy import Strategy, StrategySpec
from askbot.contracts.time import SimulatedClock
from askbot.contracts.views import InquiryView, ReplyView
from askbot.ledger import inquiries
from askbot.ledger.views import inquiry_views


@dataclass
class Trial:
    """How one strategy did."""

    inquiries: list[InquiryView] = field(default_factory=list)
    answered: list[bool] = field(default_factory=list)  # for each inquiry

    @property
    def asks(self) -> int:
        return sum(len(view.asked) for view in self.inquiries)

    @property
    def replies(self) -> int:
        """People who were asked and replied."""
        return sum(
            view.answer.voices
            if view.anonymous and view.answer
            else len({r.who for r in from_those_asked(view)})
            for view in self.inquiries
        )

    @property
    def replied(self) -> int:
        """Inquiries that got any reply in time, whether or not it was an answer."""
        return sum(first_reply(view) is not None for view in self.inquiries)

    def totals(self) -> dict[str, Any]:
        return {
            "inquiries": len(self.inquiries),
            "answered": sum(self.answered),
            "replied": self.replied,
            "asks": self.asks,
            "replies": self.replies,
        }


def from_those_asked(view: InquiryView) -> list[ReplyView]:
    return [reply for reply in view.replies if not (reply.volunteer or reply.earlier)]


def first_reply(view: InquiryView) -> ReplyView | None:
    in_time = (reply for reply in view.replies if reply.at <= view.deadline)
    return next((reply for reply in in_time if not reply.earlier), None)


def labelled(strategies: Sequence[StrategySpec]) -> dict[str, StrategySpec]:
    """Each strategy under its name; the same one with other options gets a number."""
    found: dict[str, StrategySpec] = {}
    for spec in strategies:
        name = plugin_name("strategies", spec) if isinstance(spec, Strategy) else spec_name(spec)
        if spec not in found.values():
            found[name if name not in found else f"{name} #{len(found) + 1}"] = spec
    return found


@asynccontextmanager
async def rehearsal(
    settings: Settings, start: float, seed: int, model: ResponseModel | None, source: str = ""
) -> AsyncIterator[Bot]:
    scratch = settings.model_copy(
        update={"database": SecretStr("sqlite://"), "links": None, "chat_model": None}
    )
    clock = SimulatedClock(start)
    async with Bot(
        scratch, campaigns=True, clock=clock, seed=seed, model=model, source=source
    ) as bot:
        yield bot


async def all_inquiries(bot: Bot) -> list[InquiryView]:
    return await bot.loop.ledger.read(
        lambda db: inquiry_views(db, inquiries.latest(db, None)[::-1])
    )
