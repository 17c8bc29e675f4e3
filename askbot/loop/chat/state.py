"""What a process remembers of its chat model. Nothing here is stored."""

from dataclasses import dataclass, field

from pydantic import BaseModel

from askbot.contracts.chat import ChatModel


@dataclass
class ChatState:
    model: ChatModel | None = None
    results: dict[str, BaseModel] = field(default_factory=dict)  # by a digest of what was sent
    resting_until: float = 0.0
    problem: str | None = None  # the latest
