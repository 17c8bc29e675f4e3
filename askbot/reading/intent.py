"""What a reply is: an answer, a pass, a referral, a question back, chatter, abuse or a stop."""

import re
from collections.abc import Sequence
from itertools import compress

from msgspec import Struct

from askbot.contracts.answers import AnswerKind, Intent, Reading
from askbot.contracts.records import Question

from .cleaning import clean
from .consent import is_about_stopping, wants_to_start, wants_to_stop
from .corrections import retracts
from .language import is_foreign
from .numbers import digits
from .referrals import HANDLE, referrals, without_addressees
from .words import MAX_READ, clauses, pattern, plain, terms

_LEAD = """(?:(?:sorry|but|and|so|oh|um+|uh+|hm+|well|honestly|tbh|really|unfortunately|afraid|lol
        |just|i|im|ive|am|have|got|absolutely|actually|literally|also|still|sadly|yeah) )*"""
_PASS = pattern(rf"""{_LEAD}(?:(?:(?:dont|do not|wouldnt|would not) (?:really |actually |even )?
        (?:know|remember|recall)|dunno|idk|dk|(?:no|not a|havent a|havent got a|dont have (?:a|any)
            |not the (?:faintest|slightest)) (?:idea|clue)|not (?:really |too |quite |entirely )?
        (?:sure|certain)|unsure|beats me|who knows|wish i (?:knew|could help)|(?:cant|cannot
            |couldnt|can not|unable to) (?:really )?(?:help(?! but)|say|tell|remember|recall|answer)
        |not my (?:area|field|department|thing to|team|expertise)|(?:the )?wrong person
        |not the (?:right|best) person|(?:ask|try) (?:someone|somebody) else|your guess is as good
        |no (?:opinion|comment|experience))(?: (?!but\b|try\b|maybe\b|probably\b)[a-z]+){{0,7}}
    |(?:ill |gonna |have to )*(?:pass|skip)(?: on)?(?: this(?: one| time)?)?|n a|dont ask me
    |(?:ask me )?later|not (?:right )?now|(?:too )?busy(?: right now| today)|not interested|forgot
    |forget|hard to say)""")
_NO_EXPERIENCE = pattern(rf"""{_LEAD}(?:
    (?:havent|have not|never|didnt|did not|dont|do not) (?:ever |actually |really )?
        (?:been|tried|used|flown|gone|go|fly|use|try|visited|seen|checked|looked|timed?|work)
    |(?:not|wasnt|was not|no longer) (?:there|at|in|flying|travell?ing|familiar))
    (?: (?!but\b|because\b|use\b)\w+){{0,6}}""")
_ABOUT_THEM = pattern(r"\b(?:have|had|did|do|are|were|would|will) (?:you|u)\b(?! know| think)")
_CHATTER = pattern(rf"""{_LEAD}(?:(?:(?:many |ok |okay )?(?:thanks|thank you|thx|ty|cheers)
        (?: (?:a lot|so much|very much|again|anyway|though|all|guys|everyone|man|mate|bot)
            |(?: for)(?: (?!but\b)[a-z]+){{1,4}})*|(?:hi|hello|hey|howdy|good (?:morning|evening
            |afternoon))(?: there| all| bot| everyone)?|lol|lmao|rofl|(?:ha|he){{2,9}}h?|ha|hm+|um+
        |oh|ah|well|sorry|apologies|oops|bye|please|btw|anyway|bot|good luck(?: with (?:it|that))?
        |(?:good|great|interesting) question|good bot|following|bump|subscribed|youre welcome
        |no offen[cs]e|have a (?:good|nice|great) \w+|hope (?:that|this|it) helps|happy to help
        |(?:id|i would) (?:also )?(?:like|love) to know(?: too| as well| this)*|same question
        |curious too|(?:let me|ill|will) (?:check|look|find out|get back to you|let you know)
        (?: and get back to you| later)?|(?:one|just a|give me a|gimme a|hold on a|wait a) (?:moment
            |mo)|(?:just|give me|gimme|hang on) a (?:sec|second)|hold on|hang on|brb)\b ?)+""")
_INSULT = (
    "(?:stupid|dumb|useless|worthless|idiotic|fucking|shitty|damn|annoying|creepy|garbage|bad)"
)
_ABUSE = pattern(rf"""{_LEAD}(?:(?:what a |you |youre |you are |ur |this |an? |such )*
    (?:{_INSULT} )+(?:bot|robot|spammer|machine|question|piece of \w+)
    |(?:you |youre |you are |ur )?(?:an? )?(?:{_INSULT} )*(?:idiot|moron|asshole|dickhead|loser
        |bitch|cunt|prick|wanker|jerk|dumbass|bastard|spammer)s?|(?:youre|you are|ur|this bot is
        |bots are) (?:so |a )?(?:{_INSULT} ?|trash|a joke|pathetic)+|(?:fuck|screw|f|damn
        |hate) (?:you|u|this bot)(?: bot)?|(?:you|u|this bot) sucks?|eat shit|kys|kill yourself
    |go die|drop dead|bite me|nobody cares|who cares|get a life|none of your business)""")
_QUESTION_BACK = pattern(rf"""{_LEAD}(?:(?!why (?:not|dont)|(?:what|how) about|what if|what happens)
    (?:(?:at|for|in|on|from) )?(?:which|what|whats|who|whos|why|where|when|how|huh|wdym)\b
    |(?:(?:do|did) )?you mean|are you (?:a |an |asking|talking|real|human|serious)
    |is this (?:a |an |for|about|spam)|(?:can|could) you (?:please )?(?:clarify|explain|elaborate
        |rephrase|be more)|do i know you)(?: ?\w+){{0,1}}+(?: \w+){{0,8}}""")
# Beside a pass or a referral, talk of oneself is a reason and not an answer.
_REASON = pattern(rf"""(?!.*\b(?:\d+|think|guess|believe|bet|say|try|suggest|recommend|maybe
        |probably|but|love|loved|hate|hated|liked|prefer|minutes|hour)\b)(?:{_LEAD}(?:i|im|ive|we
        |never|not|havent|its been|he|she|they|hes|shes|theyre)\b|.*\bbusy\b)""")
_VERDICT = pattern(r"""\d|\b(?:hour|no (?:line|wait|queue))\b|^(?:yes|yeah|yep|no|nope)$
    |^(?:just |you can )?(?:use|try|run|restart|set|check|install|call|it was|loved?)\b""")
_MORE_THAN_A_REFERRAL = pattern(r"\d|\w \w+ (?:or|then) (?:just )?(?:ask|ping|try|check|talk)\b")
_WARNS = pattern(r"dont|do not|never (?:use|go|try|fly)\b")
_LONGEST_ASIDE = 14  # words


class Understood(Struct, frozen=True):
    intent: Intent
    text: str  # their own words
    reading: Reading | None = None  # a stop may have one too
    referrals: tuple[str, ...] = ()  # handles without the @, or names, as written


def understand(
    text: str,
    question: Question,
    kind: AnswerKind,
    *,
    asked: str = "",
    mentions: Sequence[str] = (),
) -> Understood:
    """Read one reply. `asked` is the bot's message; `mentions` are whom the reply names besides."""
    whole = clean(text, asked)
    own = without_addressees(whole)
    head = own[:MAX_READ]
    stop = wants_to_stop(text, asked)
    if mentions and not own and not stop:  # a bare "@dana"
        named = HANDLE.findall(whole)[-len(mentions) :]
        return Understood("referral", whole, None, tuple(handle[1:] for handle in named))
    chosen = head.lower().rstrip(".!") in map(str.lower, question.choices)  # even "Later"
    if not chosen and is_foreign(head):
        return Understood("stop" if stop else "foreign", own)

    referred = referrals(head)
    parts = clauses(head)
    if stop:  # "15 min but stop asking"
        parts = [half for part in parts for half in re.split("(?= but | and )", part) if half]
    roles: list[Intent] = ["answer" if chosen else _role(part, question, stop) for part in parts]
    if not chosen and (stop or referred or "pass" in roles):
        roles = [
            "chatter" if role == "answer" and _is_reason(part, question, stop) else role
            for part, role in zip(parts, roles, strict=True)
        ]
    reading = None
    if "answer" in roles and not _is_housekeeping(head):
        kept = compress(parts, (role not in ("stop", "abuse") for role in roles))
        reading = kind.read("".join(kept).strip(" ,;\n"), question)
    if stop or reading:
        return Understood("stop" if stop else "answer", own, reading, referred)
    signs: dict[Intent, object] = {  # the first that holds
        "abuse": "abuse" in roles,
        "referral": referred,
        "pass": "pass" in roles or retracts(head),
        "question": "question" in roles or head.endswith("?"),
        "chatter": True,
    }
    return Understood(next(intent for intent, holds in signs.items() if holds), own, None, referred)


def classify(text: str, asked: str = "") -> Intent:
    """What a message is, where it replies to no question of the bot's."""
    if wants_to_stop(text, asked):
        return "stop"
    return "request" if "?" in text else "chatter"


def holds_answer(sentence: str) -> bool:
    """Is there more to this than a greeting, a pass, a referral or a question back?"""
    return any(_role(part, Question("", ""), stop=False) == "answer" for part in clauses(sentence))


def _role(clause: str, question: Question, stop: bool) -> Intent:
    """What one clause does. Whatever is not recognised may hold an answer."""
    words = plain(clause)
    if stop and is_about_stopping(clause) and not words[:1].isdigit():
        return "stop"
    if words.count(" ") >= _LONGEST_ASIDE:
        return "answer"
    if words == "shrug" or (not words and "🤷" in clause):
        return "pass"
    if not words:  # an emoji or a link may be an answer
        return "answer" if clause.strip() else "chatter"
    if _ABUSE.fullmatch(words):
        return "abuse"
    if referrals(clause) and not _MORE_THAN_A_REFERRAL.search(words):
        return "referral"
    if _PASS.fullmatch(words):
        return "pass"
    # "Never been" does answer "Have you been?"
    if _NO_EXPERIENCE.fullmatch(words) and not _ABOUT_THEM.match(plain(question.text)):
        return "answer" if _WARNS.match(words) else "pass"
    if _CHATTER.fullmatch(words):
        return "chatter"
    return "question" if "?" in clause and _QUESTION_BACK.fullmatch(words) else "answer"


def _is_reason(clause: str, question: Question, stop: bool) -> bool:
    """Beside a stop, a clause must show that it answers, lest a complaint be published."""
    words = plain(clause)
    subject = terms(" ".join((question.text, *question.choices))) if stop else frozenset()
    if words.count(" ") >= _LONGEST_ASIDE or terms(words) & subject:
        return False
    return not _VERDICT.search(digits(words)) if stop else bool(_REASON.match(words))


def _is_housekeeping(text: str) -> bool:
    """A short message that only takes a reply back, or opts back in."""
    return len(text) < 80 and (wants_to_start(text) or retracts(text, only=True))
