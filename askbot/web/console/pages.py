"""What each page shows. A function returns the values for the template of its own name."""

from collections.abc import Awaitable, Callable
from typing import Any, get_args
from uuid import uuid4
from zoneinfo import ZoneInfo

from askbot.config.plugins import installed
from askbot.config.settings import MAX_QUESTION
from askbot.contracts.desk import spec_name
from askbot.contracts.errors import InputError, no_such
from askbot.contracts.views import UNDER_WAY, InquiryState
from askbot.desk import workbench as bench
from askbot.desk.loose_replies import ReplyList
from askbot.desk.members import GAPS_PERIOD
from askbot.desk.overview import Filter
from askbot.desk.service import DeskService

from .forms import Form

Values = dict[str, Any]
Page = Callable[[DeskService, Form, Form], Awaitable[Values]]
"""It gets the fields of its address, and whatever was typed into a form that is shown again."""

LATEST_REQUESTS = 5
RESULTS = 5
REVIEW_PAGE = 50
STATES: dict[str, tuple[str, tuple[InquiryState, ...]]] = {
    "": ("Any", ()),
    "open": ("Open", UNDER_WAY),
    "review": ("Held for review", ("review",)),
    "answered": ("Answered", ("answered",)),
    "partial": ("Partly answered", ("partial",)),
    "unanswered": ("Unanswered", ("unanswered",)),
    "cancelled": ("Cancelled", ("cancelled",)),
    "nobody-fitted": ("Nobody fitted", ()),
}


async def overview(desk: DeskService, address: Form, typed: Form) -> Values:
    requests, _ = await desk.inquiry_page(Filter(campaign=""), size=LATEST_REQUESTS)
    return {
        "campaigns": await desk.campaign_reports(),
        "accounts": await desk.account_reports(),
        "requests": requests,
        "gaps": await desk.knowledge_gaps(),
        "period": GAPS_PERIOD,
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
    queue = await desk.review_queue(only, REVIEW_PAGE, typed.edits())
    return {"only": only, "queue": queue}


async def inquiries(desk: DeskService, address: Form, typed: Form) -> Values:
    only = "" if "requests" in address else address["only"] or None
    if (state := address["state"]) not in STATES:
        raise InputError(no_such("state", state, filter(None, STATES)))
    zone, campaigns = ZoneInfo(desk.settings.timezone), desk.settings.campaigns
    wanted = Filter(
        campaign=only,
        words=address["q"],
        subject=address["subject"] or None,
        states=STATES[state][1],
        nobody_fitted=state == "nobody-fitted",
        since=address.midnight("from", zone),
        until=address.midnight("to", zone, days_later=1),
    )
    rows, more = await desk.inquiry_page(wanted, address.number("before"))
    subjects = [s for name, c in campaigns.items() if only in (None, name) for s in c.subjects]
    return {
        "only": only,
        "rows": rows,
        "more": more,
        "address": address,
        "narrowed": wanted != Filter(only),
        "subjects": {name: name or "Any" for name in ("", *subjects, address["subject"])},
        "states": {name: label for name, (label, _) in STATES.items()},
    }


async def inquiry(desk: DeskService, address: Form, typed: Form) -> Values:
    number = int(address["inquiry"])
    return {"inquiry": await desk.inquiry(number), "correctable": await desk.correctable(number)}


async def unmatched(desk: DeskService, address: Form, typed: Form) -> Values:
    lists: dict[str, ReplyList] = {name: name for name in get_args(ReplyList)}
    if (which := address["list"] or "unmatched") not in lists:
        raise InputError(no_such("list", which, lists))
    replies, more = await desk.reply_page(lists[which], address.number("before"))
    return {"which": which, "replies": replies, "more": more}


async def people(desk: DeskService, address: Form, typed: Form) -> Values:
    members, unlisted = await desk.member_page(address["q"])
    return {
        "words": address["q"],
        "members": members,
        "unlisted": unlisted,
        "gaps": await desk.knowledge_gaps(),
        "period": GAPS_PERIOD,
    }


async def ask(desk: DeskService, address: Form, typed: Form) -> Values:
    defaults = desk.settings.requests
    return {
        "key": uuid4().hex,
        "kinds": {name: name for name in sorted(installed("answers"))},
        "kind": spec_name(defaults.answer),
        "strategies": await desk.strategy_menu(),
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
    "/people": people,
    "/search": search,
    "/ask": ask,
}
