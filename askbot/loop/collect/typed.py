"""Orders given in words: a command, or a button typed as its label or its number."""

import re

from askbot.contracts.errors import InputError, NotAllowed
from askbot.contracts.messages import Action
from askbot.contracts.records import PRESSED
from askbot.contracts.time import WEEK
from askbot.contracts.wording import sentence
from askbot.ledger import Connection, outbox
from askbot.ledger.rows import Incoming, Outgoing
from askbot.loop.ask.notes import respond, under
from askbot.loop.context import Loop

from . import buttons, commands
from .commands import Typed as Typed
from .commands import bare
from .matching import Target

Order = Action | Typed

_YES = {"yes", "y", "yeah", "yep", "yup", "sure", "correct", "👍", "ja", "si", "sí", "oui", "sim"}
_NO = {"no", "n", "nope", "nah", "👎", "nein", "non", "não", "nee"}
_LIVE_FOR = 2 * WEEK


def find_order(db: Connection, reply: Incoming, target: Target) -> Order | None:
    """None for an edit, and for words that may be an answer."""
    post, ask = reply.post, target.ask
    own_request = (
        target.case if target.case and target.case.inquiry.requester == reply.who else None
    )
    if reply.intent or reply.confirmed_at or not (post.to_bot or ask or own_request):
        return None
    choices = target.case.inquiry.brief.options if ask and target.case else ()
    if bare(post.text) in map(bare, choices):
        return None  # a vote for "stop" or "status"
    if action := _typed_button(db, reply):
        return action
    # A bystander's "cancel" is refused, not taken for an answer.
    about = target.case if post.to_bot and ask is None else own_request
    command = commands.parse(db, reply.who, post.text, about)
    awaited = ask and target.in_thread and ask.replied_at is None and ask.expires_at >= reply.at
    if command is None or (awaited and command.command.may_be_an_answer):
        return None
    return command if post.to_bot or command.command.on_request else None


def obey(db: Connection, loop: Loop, reply: Incoming, order: Order) -> None:
    """A refused order changes nothing, and its author hears why."""
    privately = False
    try:
        with db.begin_nested():
            if isinstance(order, Action):
                said: commands.Response = buttons.press(
                    db, loop, reply.who, order.name, order.value, under(reply.post)
                )
            else:
                said = commands.run(db, loop, reply.who, order, reply.at, under(reply.post))
                privately = order.command.private
    except (NotAllowed, InputError) as refusal:
        said = sentence(str(refusal))
    tapped_a_vote = reply.post_id.startswith(PRESSED) and getattr(order, "name", "") == "vote"
    if said and not tapped_a_vote:
        respond(db, loop, reply, said, privately=privately)


def _typed_button(db: Connection, reply: Incoming) -> Action | None:
    """A label fits any message there. A number, a yes or a no fits only the latest."""
    words = bare(reply.post.text)
    shown = _shown_there(db, reply) if len(words) < 100 else []
    for row in shown:
        # On an ask the reader takes "I don't know" and a vote as it takes any other reply.
        actions = [a for a in row.message.actions if row.purpose != "ask" or a.name == "suggest"]
        if action := next((a for a in actions if bare(a.label) == words), None):
            return action
    if not shown or not shown[0].message.numbered:
        return None
    actions = list(shown[0].message.actions)
    if words.isdecimal() and 1 <= int(words) <= len(actions):
        return actions[int(words) - 1]
    attach = [action for action in actions if action.name == "attach"]
    if len(attach) > 1 and (
        one := re.fullmatch(r"(?:for )?(?:the )?(.{2,40}) (?:one|question)", words)
    ):
        place = {"first": attach[:1], "second": attach[1:2], "last": attach[-1:]}
        named = place.get(one[1]) or [a for a in attach if one[1] in a.label.casefold()]
        return named[0] if len(named) == 1 else None
    if words in _YES:
        return next((action for action in actions if action.primary), None)
    return next((a for a in actions if a.name == "private"), None) if words in _NO else None


def _shown_there(db: Connection, reply: Incoming) -> list[Outgoing]:
    """The bot's messages to them in that conversation, newest first, each as last edited."""
    post, current = reply.post, {}
    for row in outbox.where(db, "who", reply.who):
        if row.claimed_at and row.claimed_at > reply.at - _LIVE_FOR and row.state != "refused":
            current[row.follows if row.is_edit else row.id] = row
    rows = list(current.values())[::-1]
    replied_to = [row for row in rows if row.post and row.post == post.reply_to]
    if replied_to and post.reply_to != post.thread:
        return replied_to
    if post.thread not in (None, post.id):
        return [row for row in rows if post.thread in (row.thread, row.post)]
    return [row for row in rows if row.message.direct] if post.direct else []
