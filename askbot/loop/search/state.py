"""What a process keeps between searches."""

import asyncio
import math
from dataclasses import dataclass, field

from askbot.contracts.encoder import Encoder
from askbot.ledger.rows import Indexing

from .past_requests import PastRequests


@dataclass
class SearchState:
    requests: PastRequests
    encoder: Encoder | None = None
    problem: str | None = None  # why search goes by words alone, and how to mend that
    model: str | None = None  # the encoder's id, once it has loaded
    loading: "asyncio.Task[None] | None" = None
    failed_at: float = -math.inf
    batch: dict[str, int] = field(default_factory=dict)  # threads in each account's next step
    reported: dict[str, Indexing] = field(default_factory=dict)  # to the ledger, by account
