"""The typed commands: one table serves every platform, and generates the help."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from askbot.contracts.desk import Place, Revision
from askbot.contracts.errors import InputError, NotAllowed
from askbot.contracts.messages import READ_PHRASE, START_PHRASE, Part, Text
from askbot.contracts.records import Who
from askbot.contracts.status import own_request as status_line
from askbot.contracts.status import own_topics as say_topics
from askbot.contracts.status import status
from askbot.contracts.time import DAY, WEEK, parse_span
from askbot.contracts.views import UNDER_WAY
from askbot.contracts.wording import without_leading_mentions
from askbot.ledger import Connection, inquiries, outbox, people, replies
from askbot.ledger.inquiries import Case
from askbot.ledger.views import inquiry_view
from askbot.loop.context import Loop
from askbot.loop.inquiry import requester, revision
from askbot.loop.privacy import consent, own_topics
from askbot.loop.privacy.holdings import holdings
from askbot.reading import as_shown, wants_to_start

from . import buttons, clarify

Response = str | tuple[Part, ...] | None

_COURTESY = r"(?:please|pls|plz|thanks|thank you|thx|ok(?:ay)?|hi|hey|oh|sorry|actually|just|now)"
_PADDING = re.compile(rf"^(?:{_COURTESY} )+|(?: (?:{_COURTESY}|askbot|(?<! a )bot))+$")
_NOT_WORDS = re.compile(r"[^\w@.:+#/'👍👎-]+|[.:]+(?= |$)|[\ufe0f\u20e3_]")
_NEVER_MIND = r"(?:nvm|never ?mind|(?:i )?(?:figured|found|worked|sorted|solved) it(?: out)?)"
_IT = r"(?: (?:it|this|that|them)(?: one)?| (?:the|my|this) (?:request|question))?"
_LONGEST = 300  # characters, but for a new question


@dataclass(frozen=True)
class Call:
    """One use of a command."""

    db: Connection
    loop: Loop
    who: Who
    argument: str
    at: float | None  # when and where it was typed; None for a platform's own command box
    place: Place | None
    request: int | None

    @property
    def case(self) -> Case:
        if self.request is None:
            raise NotAllowed("Please say that in the thread of the question that you mean.")
        return requester.own_case(self.db, self.request, self.who)


@dataclass(frozen=True)
class Command:
    usage: str
    about: str  # empty keeps it out of the help
    pattern: str  # for the whole of the `bare` words; its one group, if any, is the argument
    run: Callable[[Call], Response]
    on_request: bool = False  # it is about a request of their own
    may_be_an_answer: bool = True  # in the thread of an ask that waits for them
    private: bool = False  # its response is for them alone
    erases: bool = False


@dataclass(frozen=True)
class Typed:
    command: Command
    argument: str
    request: int | None


def bare(text: str) -> str:
    """The words alone: lower case, with no greeting, courtesy, punctuation or emoji."""
    words = without_leading_mentions(as_shown(text[:_LONGEST])).replace("’", "'").casefold()
    words = " ".join(_NOT_WORDS.sub(" ", re.sub(r"^/(?:askbot )?", "", words)).split())
    return _PADDING.sub("", words) or words


def parse(db: Connection, who: Who, text: str, own_request: Case | None = None) -> Typed | None:
    """A command about a request, typed outside its thread, is for their only one under way."""
    label, colon, question = without_leading_mentions(text).partition(":")
    if own_request and colon and label.strip().casefold() == "question":
        return Typed(_REWORD, question, own_request.inquiry.id)
    if len(text) > _LONGEST:
        return None
    if (listed := own_topics.list_in(without_leading_mentions(as_shown(text)))) is not None:
        return Typed(_TOPICS, listed, None)  # not from the bare words, since commas matter
    words = START_PHRASE if wants_to_start(text) else bare(text)
    for command in COMMANDS:
        if match := re.fullmatch(command.pattern, words):
            argument = match[1] or "" if match.re.groups else ""
            if own_request or not command.on_request:
                return Typed(command, argument, own_request.inquiry.id if own_request else None)
            theirs = [i.id for i in inquiries.requested_by(db, [who], 20) if i.state in UNDER_WAY]
            if theirs and not argument and "helpful" not in command.usage:
                return Typed(command, argument, theirs[0] if len(theirs) == 1 else None)
    return None


def run(
    db: Connection,
    loop: Loop,
    who: Who,
    typed: Typed,
    at: float | None = None,
    place: Place | None = None,
) -> Response:
    """A change of consent gives no response here, since it sends a confirmation of its own."""
    return typed.command.run(Call(db, loop, who, typed.argument, at, place, typed.request))


def help_text(loop: Loop) -> str:
    def listed(on_request: bool) -> list[str]:
        return [
            f"• {c.usage}: {c.about}" for c in COMMANDS if c.about and c.on_request == on_request
        ]

    return "\n".join(
        [
            f"I'm a bot that finds answers for {loop.settings.operator}. Send me a question, and "
            "I'll ask the few people most likely to know. You can also tell me:",
            *listed(False),
            "In the thread of your own question:",
            *listed(True),
        ]
    )


def _snooze(call: Call) -> None:
    span = re.sub(r"^(?:a|an|one) ", "1 ", call.argument)
    months = re.fullmatch(r"(\d{1,2}) ?(mo|months?|y|years?)", span)
    try:
        seconds = (
            int(months[1]) * DAY * (30 if months[2][0] == "m" else 365)
            if months
            else parse_span(span or "1w")
        )
    except ValueError:
        seconds = 0
    if not 0 < seconds <= 105 * WEEK:
        raise InputError('Tell me for how long, up to two years, like this: "snooze 2w"')
    consent.snooze(call.db, call.loop, call.who, seconds, call.at, call.place)


def _limit(call: Call) -> None:
    if not call.argument:
        raise InputError('Tell me how many questions a week I may ask you, like this: "limit 5"')
    limit = int(call.argument) if call.argument.isdecimal() else None
    consent.set_limit(call.db, call.loop, call.who, limit, call.at, call.place)


def _topics(call: Call) -> Response:
    if call.argument.strip():
        own_topics.change_topics(call.db, call.who, call.argument)
    held = holdings(call.db, call.loop, call.who)
    hint = (
        ' To change that, tell me "topics kafka, terraform", "topics not billing" or "topics none".'
    )
    if held.stopped:
        hint = f' You told me to stop, so I ask you nothing until you say "{START_PHRASE}".'
    return *say_topics(held), Text(hint)


def _send(call: Call) -> None:
    requester.proceed(call.db, call.case, call.loop.clock())


def _cancel(call: Call) -> str | None:
    done = requester.cancel(call.db, call.case, call.loop.clock())
    return None if done else "That one has closed already, so nobody else will be asked."


def _take_back(call: Call) -> str:
    theirs = [r for r in replies.by(call.db, call.who) if r.reading and not r.earlier]
    for reply in (waiting := clarify.waiting(call.db, call.who)):
        clarify.keep_private(call.db, call.loop, reply)
    if waiting or not theirs:
        return "Understood. I haven't shared it, and won't."
    return buttons.press(call.db, call.loop, call.who, "take-back", str(theirs[-1].inquiry))


def _about(call: Call) -> str:
    """Repeat what their latest ask said of who will see the reply."""
    asks = [
        m for m in outbox.where(call.db, "who", call.who) if m.purpose == "ask" and m.claimed_at
    ]
    _, found, rest = asks[-1].message.plain.rpartition("I'm a bot, ") if asks else ("", "", "")
    return found + rest if found else f"I'm a bot, run by {call.loop.settings.operator}."


def _people(call: Call) -> list[Who]:
    found = []
    for name in re.findall(r"[^\s,]+", call.argument.replace(" and ", " ")):
        account, _, handle = name.rpartition(":")
        if not (whos := people.with_handle(call.db, account or call.who.account, handle)):
            raise InputError(f"I don't know anyone called {name}. Please @mention them")
        found.append(whos[0])
    return found


def _revise(change: Callable[[Call], Revision]) -> Callable[[Call], None]:
    return lambda call: revision.revise(call.db, call.loop, call.case, change(call))


def _change(call: Call, change: Callable[..., object]) -> None:
    change(call.db, call.loop, call.who, call.at, call.place)


_NAMES = r"((?:(?:and )?(?:@|\w+:)[\w.-]+ ?)+|[\w.-]+)"
_REWORD = Command(
    "question: NEW WORDS",
    "reword it before it goes",
    "(?!)",
    _revise(lambda call: Revision(question=call.argument)),
    on_request=True,
)
_TOPICS = Command(
    "topics kafka, not billing",
    "say what you would like to be asked about, and what never",
    "(?!)",
    _topics,
    private=True,
)
COMMANDS = (
    Command(
        "help",
        "",
        r"help(?: me)?|commands|what can you do|how does this work",
        lambda call: help_text(call.loop),
        may_be_an_answer=False,
    ),
    Command(
        "status",
        "your questions, and those that wait for you",
        r"(?:(?:show|what's|what is)(?: me)? )?(?:my |the )?status",
        lambda call: status(holdings(call.db, call.loop, call.who), call.loop.clock()),
        private=True,
    ),
    Command(
        "stop",
        "never be asked anything; you can still ask",
        r"stop(?: asking(?: me)?)?",
        lambda call: _change(call, consent.stop),
        may_be_an_answer=False,
    ),
    Command(
        "snooze 2w",
        "not be asked for a while",
        r"snooze(?: me)?(?: for)?(?: (\S+(?: \S+){0,2}))?",
        _snooze,
        may_be_an_answer=False,
    ),
    Command("start", "be asked again", "start|unsnooze", lambda call: _change(call, consent.start)),
    Command(
        START_PHRASE,
        "",
        START_PHRASE.removesuffix(" now") + "(?: now)?",
        lambda call: _change(call, consent.start),
        may_be_an_answer=False,
    ),
    Command(
        "limit 5",
        "be asked more or less often in a week",
        r"(?:set )?(?:my )?limit(?: me)?(?: to)?(?: (\d{1,4}|usual|default))?"
        r"(?:(?: a | per |/)week)?",
        _limit,
    ),
    _TOPICS,
    Command(
        "no programs",
        'be asked only by colleagues; "programs ok" undoes it',
        r"no (?:more )?(?:questions from )?(?:programs|bots|agents)",
        lambda call: consent.allow_programs(
            call.db, call.loop, call.who, False, call.at, call.place
        ),
        may_be_an_answer=False,
    ),
    Command(
        "programs ok",
        "",
        r"programs(?: are)?(?: ok(?:ay)?| fine)?",
        lambda call: consent.allow_programs(
            call.db, call.loop, call.who, True, call.at, call.place
        ),
    ),
    Command(
        "forget me",
        "erase all that I hold about you",
        r"forget (?:about )?me|(?:delete|erase) (?:all )?my data",
        lambda call: _change(call, consent.forget),
        erases=True,
        may_be_an_answer=False,
    ),
    Command(
        READ_PHRASE,
        "",
        READ_PHRASE,
        lambda call: consent.allow_reading(
            call.db, call.loop, call.who, call.at or call.loop.clock()
        ),
        may_be_an_answer=False,
    ),
    Command(
        "take it back",
        "withdraw your last answer",
        r"(?:(?:wait|no|oops) )*(?:(?:i )?take (?:it|that) back"
        r"|(?:don'?t|do not) (?:share|post|send|pass on) (?:that|this|it))",
        _take_back,
        may_be_an_answer=False,
    ),
    Command(
        "are you a bot?",
        "",
        r"(?:are (?:you|u)|is this) (?:an? )?(?:bot|ai|human|real(?: person)?|automated)"
        r"|(?:who(?: will| can|'ll)?|will \w+) sees? (?:this|that|my \w+)|is (?:this|it) anonymous",
        _about,
        may_be_an_answer=False,
    ),
    Command(
        "any update?",
        "",
        r"any (?:updates?|news|luck|answers?|replies)(?: yet| on this)?",
        lambda call: tuple(status_line(inquiry_view(call.db, call.case), call.loop.clock())[:2]),
        on_request=True,
        private=True,
    ),
    Command(
        "send",
        "ask the people whom I listed",
        rf"(?:(?:yes|yep|looks good|lgtm) )?(?:send{_IT}(?: out)?|go ahead|go for it)",
        _send,
        on_request=True,
    ),
    Command(
        "add @name",
        "ask them too",
        rf"(?:add|also ask|ask) {_NAMES}(?: too)?",
        _revise(lambda call: Revision(add=_people(call))),
        on_request=True,
    ),
    Command(
        "drop @name",
        "leave them out",
        rf"(?:drop|remove|don't ask) {_NAMES}",
        _revise(lambda call: Revision(drop=_people(call))),
        on_request=True,
    ),
    _REWORD,
    Command(
        "cancel",
        "ask nobody else",
        rf"(?:{_NEVER_MIND} ){{0,2}}(?:(?:please |just |you can )?cancel{_IT}(?: {_NEVER_MIND})*"
        rf"|{_NEVER_MIND})",
        _cancel,
        on_request=True,
    ),
    Command(
        "helpful",
        "say that the answer helped",
        r"(?:(?:that|this|it) (?:was|is) )?(?:very |super |really )?helpful|that helped",
        lambda call: requester.rate(call.db, call.loop, call.case, True),
        on_request=True,
    ),
    Command(
        "not helpful",
        "be offered other people",
        r"(?:(?:that|this|it)(?: was| is|'s) )?(?:not (?:very |really )?|un)helpful"
        r"|(?:that|this|it) (?:didn't|did not|doesn't) help",
        lambda call: requester.rate(call.db, call.loop, call.case, False),
        on_request=True,
    ),
)
