"""What an inquiry may ask for. Requests, their revisions and campaigns all pass through here."""

from msgspec.structs import replace

from askbot.config.settings import MAX_QUESTION
from askbot.contracts.errors import InputError
from askbot.contracts.time import DAY, say_span
from askbot.ledger.rows import Inquiry
from askbot.loop.ask import compose
from askbot.loop.context import Loop

LONGEST_WAIT = 30 * DAY  # of a request
MOST_WANTED = 1000
MOST_CHOICES, LONGEST_CHOICE = 20, 200


def check_question(question: str) -> str:
    """The question without the space around it."""
    if not any(character.isalnum() for character in question):
        raise InputError("question: the question is empty")
    if len(question) > MAX_QUESTION:
        raise InputError(f"question: it may have {MAX_QUESTION:,} characters at most; shorten it")
    return question.strip()


def checked(loop: Loop, inquiry: Inquiry) -> Inquiry:
    """The inquiry with its answer kind's options, or an `InputError` that names the field."""
    brief = inquiry.brief
    if not inquiry.campaign:  # a campaign's figures were checked with the settings
        check_question(brief.question)
        if len(brief.context) > MAX_QUESTION:
            raise InputError(f"context: it may have {MAX_QUESTION:,} characters at most")
        if not 1 <= brief.want <= MOST_WANTED:
            raise InputError(f"want: give a number of replies from 1 to {MOST_WANTED:,}")
        if not 0 < brief.within <= max(LONGEST_WAIT, loop.settings.requests.within):
            raise InputError(f"within: the deadline can be up to {say_span(LONGEST_WAIT)} away")
        if brief.max_asks < 1:
            raise InputError("max_asks: allow at least one ask")
        if len(brief.choices) > MOST_CHOICES or any(len(c) > LONGEST_CHOICE for c in brief.choices):
            raise InputError(
                f"choices: list up to {MOST_CHOICES}, of up to {LONGEST_CHOICE} characters each"
            )
    kind = loop.kind(inquiry)
    options = tuple(dict.fromkeys(filter(None, map(str.strip, kind.options(inquiry.question)))))
    if kind.needs_choices and len({option.casefold() for option in options}) < 2:
        raise InputError("choices: list at least two choices")
    if kind.needs_choices and len({option.casefold() for option in options}) < len(options):
        raise InputError("choices: two of them differ only in capitals, so a reply fits both")
    brief = replace(brief, options=options if len(options) <= MOST_CHOICES else ())
    chat_model = loop.chat_may_read(brief.accounts) and not brief.anonymous
    brief = replace(brief, in_words=kind.in_words, chat_model=chat_model)
    inquiry = replace(inquiry, brief=brief)
    compose.check_length(loop, inquiry)
    return inquiry
