"""What each page shows. A function returns the values for the template of its own name."""

from collections.abc import Awaitable, Callable
from typing import Any
from uuid import uuid4

from askbot.config.plugins import installed
from askbot.config.settings import MAX_QUESTION
from askbot.contracts.desk import spec_name
from askbot.desk import workbench as bench
from askbot.desk.overview import Filter
from askbot.desk.service import DeskService

from .forms import Form

Values = dict[str, Any]
Page = Callable[[DeskService, Form, Form], Awaitable[Values]]
"""It gets the fields of its address, and whatever was typed into a form that is shown again."""

LATEST_REQUESTS = 5
RESULTS = 5
REVIEW_PAGE = 50


async def overview(desk: DeskService, address: Form, typed: Form) -> Values:
    requests, _ = await desk.inquiry_page(Filter(campaign=""), size=LATEST_REQUESTS)
    return {
        "campaigns": await desk.campaign_reports(),
        "accounts": await desk.account_reports(),
        "requests": requests,
    }


async def workbench(desk: DeskService, address: Form, typed: Form) -> Values:
    only = address["only"] or None
    chosen = selection(address)
    portrait = await desk.portrait(chosen) if chosen.post else None
    composer, question = None, typed.edited("question")
    if portrait:
        composer = await desk.composer(portrait.candidate, question)
    stream = await desk.matching_posts(only)
    return {
        "only": only,
        "chosen": chosen,
        "stream": stream,
        "portrait": portrait,
        "composer": composer,
    }


def selection(address: Form) -> bench.Selection:
    return bench.Selection(address["campaign"], address["subject"], address["post"])


async def review(desk: DeskService, address: Form, typed: Form) -> Values:
    only = address["only"] or None
    queue = await desk.review_queue(only, REVIEW_PAGE)
    return {"only": only, "queue": queue}


async def inquiries(desk: DeskService, address: Form, typed: Form) -> Values:
    only = "" if "requests" in address else address["only"] or None
    rows, more = await desk.inquiry_page(Filter(only), address.number("before"))
    return {"only": only, "rows": rows, "more": more}


async def inquiry(desk: DeskService, address: Form, typed: Form) -> Values:
    return {"inquiry": await desk.inquiry(int(address["inquiry"]))}


async def unmatched(desk: DeskService, address: Form, typed: Form) -> Values:
    replies, more = await desk.reply_page("unmatched", address.number("before"))
    return {"replies": [loose.reply for loose in replies], "more": more}


async def ask(desk: DeskService, address: Form, typed: Form) -> Values:
    defaults = desk.settings.requests
    return {
        "key": uuid4().hex,
        "kinds": sorted(installed("answers")),
        "kind": spec_name(defaults.answer),
        "strategies": desk.strategies(),
        "strategy": spec_name(defaults.strategy),
    }


async def search(desk: DeskService, address: Form, typed: Form) -> Values:
    question = address["q"].strip()
    threads = await desk.search(question, RESULTS) if question else ()
    return {
        "question": question,
        "threads": threads,
        "longest": MAX_QUESTION,
        "indexing": await desk.search_limits(),
    }


PAGES: dict[str, Page] = {
    "/": overview,
    "/workbench": workbench,
    "/review": review,
    "/inquiries": inquiries,
    "/inquiries/{inquiry:[0-9]{1,9}}": inquiry,
    "/unmatched": unmatched,
    "/search": search,
    "/ask": ask,
}
