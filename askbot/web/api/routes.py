"""The API's calls. One table gives both the routes and the OpenAPI description."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from pydantic import BaseModel

from askbot.contracts.answers import Statement
from askbot.contracts.desk import Request
from askbot.contracts.time import given_span, iso
from askbot.contracts.views import InquiryView
from askbot.desk.service import DeskService

from . import shapes


@dataclass(frozen=True)
class Call:
    desk: DeskService  # it acts for the program that holds the key
    id: int
    input: Any
    idempotency_key: str | None


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    summary: str
    handler: Callable[[Call], Awaitable[BaseModel]]
    takes: type[BaseModel] | None  # the query of a GET, the body of a POST
    gives: type[BaseModel]
    idempotency_key: bool = False


async def ask_people(call: Call) -> shapes.Ticket:
    new: shapes.NewInquiry = call.input
    request = Request(
        key=call.idempotency_key or uuid4().hex,
        question=new.question,
        context=new.context,
        people=await call.desk.identify(new.people),
        answer=new.answer,
        choices=new.choices,
        want=new.want,
        within=None if new.within is None else given_span(new.within, "within"),
        webhook=new.webhook,
        look_first=False,
    )
    return await _ticket(call.desk, await call.desk.request(request))


async def get_answer(call: Call) -> shapes.Inquiry:
    seconds = int(call.input.wait.removesuffix("s"))
    return described(await call.desk.wait_for_news(call.id, seconds))


async def respond(call: Call) -> shapes.Ticket:
    await call.desk.respond(call.id, call.input.text, call.input.to)
    return await _ticket(call.desk, call.id)


async def cancel(call: Call) -> shapes.Ticket:
    await call.desk.cancel(call.id)
    return await _ticket(call.desk, call.id)


async def rate(call: Call) -> shapes.Ticket:
    await call.desk.rate(call.id, call.input.helpful)
    return await _ticket(call.desk, call.id)


async def search_answers(call: Call) -> shapes.Found:
    threads = [
        shapes.Thread(
            question=thread.question,
            asked_at=iso(thread.asked_at),
            url=thread.url,
            sure=thread.sure,
            answers=[
                shapes.EarlierAnswer(by=one.name, at=iso(one.at), text=one.text, url=one.url)
                for one in thread.answers
            ],
        )
        for thread in await call.desk.search(call.input.q)
    ]
    return shapes.Found(found=threads)


async def who_knows(call: Call) -> shapes.Experts:
    people = [
        shapes.Expert(id=str(one.who), name=one.name, grounds=one.grounds, url=one.url)
        for one in await call.desk.experts(call.input.q)
    ]
    return shapes.Experts(people=people)


async def _ticket(desk: DeskService, inquiry: int) -> shapes.Ticket:
    return shapes.Ticket(id=inquiry, state=(await desk.inquiry(inquiry)).state)


def described(view: InquiryView) -> shapes.Inquiry:
    names = {str(reply.id): reply.name for reply in view.replies}

    def credited(said: Statement) -> shapes.Statement:
        by = dict.fromkeys(names[cite] for cite in said.cites if cite in names)
        return shapes.Statement(text=said.text, cites=list(said.cites), by=list(by))

    answer = None
    if view.answer and view.answer.voices and view.state != "review":
        answer = shapes.Answer(
            value=view.answer.value,
            summary=view.answer.summary,
            statements=list(map(credited, view.answer.statements)),
            overview=list(map(credited, view.answer.overview)),
        )
    return shapes.Inquiry(
        id=view.id,
        state=view.state,
        answer=answer,
        questions_back=[
            shapes.QuestionBack(id=one.id, by=one.name, text=one.text)
            for one in view.questions_back
        ],
        pointers=[
            ", ".join(reply.referred.values()) or reply.text
            for reply in view.replies
            if reply.intent == "referral"
        ],
        asked=len(view.asked),
        note=view.shortfall,
    )


_ONE = "/inquiries/{id}"
ROUTES = (
    Route("POST", "/inquiries", "Ask people", ask_people, shapes.NewInquiry, shapes.Ticket, True),
    Route("GET", _ONE, "An inquiry, or its next news", get_answer, shapes.Waiting, shapes.Inquiry),
    Route(
        "POST", f"{_ONE}/respond", "Answer a question back", respond, shapes.Response, shapes.Ticket
    ),
    Route("POST", f"{_ONE}/cancel", "Ask nobody else", cancel, None, shapes.Ticket),
    Route("POST", f"{_ONE}/rate", "Say whether it helped", rate, shapes.Rating, shapes.Ticket),
    Route("GET", "/search", "Earlier answers", search_answers, shapes.Query, shapes.Found),
    Route("GET", "/experts", "Who knows, and the grounds", who_knows, shapes.Query, shapes.Experts),
)
