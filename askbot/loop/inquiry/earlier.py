"""Before anyone is bothered: do earlier threads or past requests already answer a request?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from askbot.contracts.records import PUBLIC, Post, Who
from askbot.contracts.views import EarlierAnswer, EarlierThread
from askbot.history import History, HistoryView
from askbot.ledger import Connection, people, posts, related, replies
from askbot.ledger.rows import Inquiry
from askbot.loop.context import Loop
from askbot.loop.search import finding, past_requests
from askbot.loop.search.finding import Hit
from askbot.loop.search.verdicts import Said, reusable
from askbot.reading import Understood, understand

_MAY_ANSWER = ("answer", "unsure", "foreign", "referral")


@dataclass(frozen=True)
class Findings:
    evidence: Sequence[tuple[Said, Understood]] = ()  # from the one thread that surely answers
    related: Sequence[Hit] = ()  # that thread first, if there is one

    def offered(self) -> "Findings":
        """A thread that is shown whole is not listed as well."""
        return replace(self, related=self.related[bool(self.evidence) :])


def view_for(history: History, inquiry: Inquiry, account: str, now: float) -> HistoryView:
    """What an inquiry may draw on: public posts, and those of the place where it was asked."""
    if inquiry.campaign:
        return history.as_of(now, history.audiences.names)
    at_home = account == inquiry.account or not inquiry.account
    if not at_home:
        return history.as_of(now)
    return history.as_of(now, [inquiry.audience], without=inquiry.brief.hidden)


async def find(loop: Loop, inquiry: Inquiry) -> Findings:
    """Only know-how keeps: yesterday's wait time answers nothing today."""
    brief, kind = inquiry.brief, loop.kind(inquiry)
    if not kind.reusable:
        return Findings()
    viewer = finding.Viewer(inquiry.account, inquiry.audience, brief.hidden)
    question = past_requests.whole_question(brief)
    hits = await finding.find(loop, question, viewer, [inquiry.account, *brief.accounts])

    def read(said: Said) -> Understood:
        return understand(said.text, inquiry.question, kind, reader=loop.reader)

    heard = await loop.compute(lambda: [[*map(read, hit.answers)] for hit in hits], brief.answer)
    evidence: list[tuple[Said, Understood]] = []
    listed: list[Hit] = []
    for hit, readings in zip(hits, heard, strict=True):
        pairs = list(zip(hit.answers, readings, strict=True))
        answers = tuple(said for said, read in pairs if hit.request or read.intent in _MAY_ANSWER)
        if hit.sure and not listed:
            evidence = [(said, read) for said, read in pairs if read.reading]
        if answers:
            listed.append(replace(hit, answers=answers))
    return Findings(evidence, listed)


def store(db: Connection, loop: Loop, inquiry: Inquiry, findings: Findings) -> None:
    """Leaves out whatever was erased or taken back while it was being read."""
    for said, heard in findings.evidence:
        known = replies.of_posts(db, said.account, [said.post.id])
        if _stands(db, said) and all(r.inquiry not in (None, inquiry.id) for r in known):
            read = {"text": heard.text, "reading": heard.reading, "corrected": said.corrected}
            where = {"inquiry": inquiry.id, "earlier": True, "intent": "answer"}
            replies.add(db, said.account, said.post, **where, **read)
    if inquiry.brief.place:
        shown = [replace(hit, answers=(_first_answer(hit),)) for hit in findings.related]
        shown = [hit for hit in shown if _stands(db, hit.answers[0])]
        related.store(db, inquiry.id, as_views(db, loop, inquiry.account, shown))


def _stands(db: Connection, said: Said) -> bool:
    deleted = posts.known(db, said.account, [said.post.id]).get(said.post.id, said.post) is None
    return not deleted and bool(reusable(db, [said]))


def _first_answer(hit: Hit) -> Said:
    return min(hit.answers, key=lambda said: said.post.author == hit.question.author)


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
