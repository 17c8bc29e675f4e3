"""Before anyone is bothered: do earlier threads or past requests already answer a request?"""

from collections.abc import Sequence

from msgspec.structs import replace

from askbot.contracts.records import PUBLIC, Post, Who
from askbot.contracts.views import EarlierAnswer, EarlierThread
from askbot.history import History, HistoryView
from askbot.ledger import Connection, people
from askbot.ledger.rows import Inquiry
from askbot.loop.context import Loop
from askbot.loop.search import finding
from askbot.loop.search.finding import Hit, Said


def view_for(history: History, inquiry: Inquiry, account: str, now: float) -> HistoryView:
    """What an inquiry may draw on: public posts, and those of the place where it was asked."""
    if inquiry.campaign:
        return history.as_of(now, history.audiences.names)
    at_home = account == inquiry.account or not inquiry.account
    if not at_home:
        return history.as_of(now)
    return history.as_of(now, [inquiry.audience], without=inquiry.brief.hidden)


async def find(loop: Loop, inquiry: Inquiry) -> list[tuple[str, Post]]:
    """The posts that surely answer it, and their accounts."""
    sure = [hit for hit in await look(loop, inquiry) if hit.sure]
    return [(s.account, replace(s.post, text=s.text)) for hit in sure[:1] for s in hit.answers]


async def look(loop: Loop, inquiry: Inquiry) -> list[Hit]:
    """Only know-how keeps: yesterday's wait time answers nothing today."""
    if not loop.kind(inquiry).reusable:
        return []
    brief = inquiry.brief
    viewer = finding.Viewer(inquiry.account, inquiry.audience, brief.hidden)
    return await finding.find(loop, brief.question, viewer, [inquiry.account, *brief.accounts])


def as_views(db: Connection, loop: Loop, reader: str, hits: Sequence[Hit]) -> list[EarlierThread]:
    """As people on the account `reader` are shown them."""
    whos = {Who(said.account, said.post.author) for hit in hits for said in hit.answers}
    profiles = people.profiles(db, whos)

    def link(account: str, post: Post, of_request: bool) -> str | None:
        """A reply to a request may have been private, though its words were for sharing."""
        open_to_them = not of_request or (post.audience == PUBLIC and not post.direct)
        return post.url if open_to_them and loop.may_read(reader, account) else None

    def answer(said: Said, hit: Hit) -> EarlierAnswer:
        who = Who(said.account, said.post.author)
        return EarlierAnswer(
            who=who,
            name=profiles[who].label if who in profiles else who.person,
            post=said.post.id,
            at=said.post.created_at,
            text=said.text,
            url=link(said.account, said.post, hit.request is not None),
            corrected=said.corrected,
        )

    return [
        EarlierThread(
            account=hit.account,
            thread=hit.question.id,
            request=hit.request,
            question=hit.question.text,
            asked_at=hit.question.created_at,
            url=hit.question.url,
            answers=tuple(answer(said, hit) for said in hit.answers),
            sure=hit.sure,
            helpful=hit.helpful,
        )
        for hit in hits
    ]
