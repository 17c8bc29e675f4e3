"""Look for an answer that already exists, without asking anyone."""

from collections.abc import Sequence

from askbot.config.settings import MAX_QUESTION
from askbot.contracts.desk import Program, Request
from askbot.contracts.errors import InputError, NotAllowed
from askbot.contracts.records import Who
from askbot.contracts.views import EarlierThread, Expert
from askbot.ledger import accounts
from askbot.loop.ask.notes import profile
from askbot.loop.inquiry import earlier, programs
from askbot.loop.inquiry.requests import OPERATORS_OWN, unopened
from askbot.loop.inquiry.validation import check_question
from askbot.loop.recommend.experts import experts
from askbot.loop.search.finding import Viewer, find

from .base import DeskBase

MOST_THREADS = 10


class Searching(DeskBase):
    async def search(self, question: str, limit: int = 3) -> Sequence[EarlierThread]:
        """Among public threads and requests, and the principal's own private requests."""
        loop, by, question = self._loop, self.principal, question.strip()
        if not question or len(question) > MAX_QUESTION:
            raise InputError(f"question: give one of up to {MAX_QUESTION:,} characters")
        if not 1 <= limit <= MOST_THREADS:
            raise InputError(f"limit: give a number from 1 to {MOST_THREADS}")
        viewer = Viewer("", OPERATORS_OWN)
        if isinstance(by, Program):
            viewer = Viewer("", programs.audience_of(by.name))
        elif isinstance(by, Who):
            self._check_account(by.account)
            person = await loop.ledger.read(profile, by)
            if person.guest and not self.settings.requests.allow_guests:
                raise NotAllowed("Sorry, only full members of this community can search it.")
            viewer = Viewer(by.account, f"direct/{by.person}")
        hits = await find(loop, question, viewer, list(loop.accounts), limit)
        return await loop.ledger.read(earlier.as_views, loop, viewer.account, hits)

    async def experts(self, question: str) -> list[Expert]:
        """Who knows, on public grounds. Nobody is asked."""
        if isinstance(self.principal, Who):
            raise NotAllowed("Ask me the question, and I'll show you whom I would ask.")
        request = Request(key="", question=check_question(question), strategy="coverage")
        return await experts(
            self._loop, await self._loop.ledger.read(unopened, self._loop, request)
        )

    async def search_limits(self) -> list[str]:
        """Why search may miss things just now: it has no encoder, or is still indexing."""
        self._check_operator()
        states = [row.indexing for row in await self._loop.ledger.read(accounts.everyone)]
        return sorted({str(s) for s in states if s and (s.problem or s.done < s.threads)})
