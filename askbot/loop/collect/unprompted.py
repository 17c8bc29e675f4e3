"""A message that replies to no ask: a question becomes a request, and anything else gets a hint."""

from askbot.contracts.errors import InputError, NotAllowed
from askbot.contracts.time import DAY, MINUTE
from askbot.contracts.views import UNDER_WAY
from askbot.contracts.wording import sentence
from askbot.ledger import Connection, accounts
from askbot.ledger.inquiries import Case
from askbot.ledger.rows import Incoming
from askbot.loop.ask.notes import respond
from askbot.loop.context import Loop
from askbot.loop.inquiry import requests
from askbot.reading import Understood

from .matching import is_question
from .relay import is_thanks

_BEFORE_FIRST_START = 15 * MINUTE
_FEWEST_WORDS = 4  # of a question that stands alone
_HINT = (
    "I'm a bot that finds answers for {}, and I haven't passed that to anyone. Send me a question, "
    'and I\'ll ask people who may know. "help" lists what else I understand.'
)
_TO_CHANGE = (
    'I haven\'t changed anything. You can say "add @name", "drop @name", "question: NEW WORDS", '
    '"send" or "cancel".'
)
_NOT_PASSED_ON = (
    "I haven't passed that on. To change your question, edit the message that holds it."
)


def handle(
    db: Connection, loop: Loop, reply: Incoming, heard: Understood, earlier: Case | None
) -> None:
    """`earlier` is their own request, if they wrote in its thread. Old messages are left alone."""
    post, started_at = reply.post, accounts.get(db, reply.account).started_at
    if not post.to_bot or reply.at < max(loop.clock() - DAY, started_at - _BEFORE_FIRST_START):
        return
    has_context = bool(earlier or post.attachments or requests.parent_of(db, reply.account, post))
    stands = has_context or len(post.text.split()) >= _FEWEST_WORDS
    if heard.intent == "request" or (is_question(post.text) and stands):
        open_request(db, loop, reply, earlier)
    elif earlier and earlier.inquiry.state in UNDER_WAY:
        deciding = earlier.inquiry.state == "shortlisted"
        respond(db, loop, reply, _TO_CHANGE if deciding else _NOT_PASSED_ON, once_a_day=True)
    elif earlier is None and not is_thanks(post.text) and heard.intent != "away":
        # In a channel, a sentence about the bot is not addressed to it; a bare mention is.
        in_chat = loop.accounts[reply.account].adapter.rules.shows_shortlist
        if post.direct or (in_chat and not post.reply_to and len(post.text.split()) <= 3):
            respond(db, loop, reply, _HINT.format(loop.settings.operator), once_a_day=True)


def open_request(db: Connection, loop: Loop, reply: Incoming, earlier: Case | None = None) -> None:
    try:
        requests.open_request(db, loop, requests.request_in(db, reply.account, reply.post, earlier))
    except (NotAllowed, InputError) as refusal:
        respond(db, loop, reply, sentence(str(refusal)), once_a_day=True)
