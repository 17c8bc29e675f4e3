"""What a reply is: an answer, a pass, a referral, a question back, chatter, abuse or a stop."""

from collections.abc import Sequence

from msgspec import Struct

from askbot.contracts.answers import AnswerKind, Intent, Reading
from askbot.contracts.records import Question

from .cleaning import clean
from .consent import is_about_stopping, wants_to_start, wants_to_stop
from .corrections import retracts
from .language import is_foreign
from .referrals import HANDLE, referrals, without_addressees
from .words import MAX_READ, clauses, pattern, plain

_LEAD = """(?:(?:sorry|but|and|so|oh|um+|uh+|hm+|well|honestly|tbh|really|unfortunately|afraid|lol|just
    |i|im|ive|am|have|got|absolutely|actually|literally|also|still|sadly|yeah) )*"""
_PASS = pattern(rf"""{_LEAD}(?:
    (?:(?:dont|do not|wouldnt|would not) (?:really |actually |even )?(?:know|remember|recall)|dunno|idk|dk
    |(?:no|not a|havent a|havent got a|dont have (?:a|any)|not the (?:faintest|slightest)) (?:idea|clue)
    |not (?:really |too |quite |entirely )?(?:sure|certain)|unsure|beats me|who knows|wish i (?:knew|could help)
    |(?:cant|cannot|couldnt|can not|unable to) (?:really )?(?:help(?! but)|say|tell|remember|recall|answer)
    |not my (?:area|field|department|thing to|team|expertise)|(?:the )?wrong person|not the (?:right|best) person
    |(?:ask|try) (?:someone|somebody) else|your guess is as good|no (?:opinion|comment|experience))
    (?: (?!but\b|try\b|maybe\b|probably\b)[a-z]+){{0,7}}
    |(?:ill |gonna |have to )*(?:pass|skip)(?: on)?(?: this(?: one| time)?)?|n a|dont ask me|(?:ask me )?later
    |not (?:right )?now|(?:too )?busy(?: right now| today)|not interested|forgot|forget|hard to say)""")
_NO_EXPERIENCE = pattern(rf"""{_LEAD}(?:
    (?:havent|have not|never|didnt|did not|dont|do not) (?:ever |actually |really )?
        (?:been|tried|used|flown|gone|go|fly|use|try|visited|seen|checked|looked|timed?|work)
    |(?:not|wasnt|was not|no longer) (?:there|at|in|flying|travell?ing|familiar))
    (?: (?!but\b|because\b|use\b)\w+){{0,6}}""")
_ABOUT_THEM = pattern(r"\b(?:have|had|did|do|are|were|would|will) (?:you|u)\b(?! know| think)")
_CHATTER = pattern(rf"""{_LEAD}(?:(?:
    (?:many |ok |okay )?(?:thanks|thank you|thx|ty|cheers)(?: (?:a lot|so much|very much|again|anyway|though
        |all|guys|everyone|man|mate|bot)|(?: for)(?: (?!but\b)[a-z]+){{1,4}})*
    |(?:hi|hello|hey|howdy|good (?:morning|evening|afternoon))(?: there| all| bot| everyone)?
    |lol|lmao|rofl|(?:ha|he){{2,9}}h?|ha|hm+|um+|oh|ah|well|sorry|apologies|oops|bye|please|btw|anyway|bot
    |good luck(?: with (?:it|that))?|(?:good|great|interesting) question|good bot|following|bump|subscribed
    |youre welcome|no offen[cs]e|have a (?:good|nice|great) \w+|hope (?:that|this|it) helps|happy to help
    |(?:id|i would) (?:also )?(?:like|love) to know(?: too| as well| this)*|same question|curious too
    |(?:let me|ill|will) (?:check|look|find out|get back to you|let you know)(?: and get back to you| later)?
    |(?:one|just a|give me a|gimme a|hold on a|wait a) (?:moment|mo)|(?:just|give me|gimme|hang on) a (?:sec|second)
    |hold on|hang on|brb) ?)+""")
_INSULT = (
    "(?:stupid|dumb|useless|worthless|idiotic|fucking|shitty|damn|annoying|creepy|garbage|bad)"
)
_ABUSE = pattern(rf"""{_LEAD}(?:(?:what a |you |youre |you are |ur |this |an? |such )*(?:{_INSULT} )+
        (?:bot|robot|spammer|machine|question|piece of \w+)
    |(?:you |youre |you are |ur )?(?:an? )?(?:{_INSULT} )*
        (?:idiot|moron|asshole|dickhead|loser|bitch|cunt|prick|wanker|jerk|dumbass|bastard|spammer)s?
    |(?:youre|you are|ur|this bot is|bots are) (?:so |a )?(?:{_INSULT} ?|trash|a joke|pathetic)+
    |(?:fuck|screw|f|damn|hate) (?:you|u|this bot)(?: bot)?|(?:you|u|this bot) sucks?|eat shit|kys
    |kill yourself|go die|drop dead|bite me|nobody cares|who cares|get a life|none of your business)""")
_QUESTION_BACK = pattern(rf"""{_LEAD}(?:
    (?!why (?:not|dont)|(?:what|how) about|what if|what happens)
        (?:(?:at|for|in|on|from) )?(?:which|what|whats|who|whos|why|where|when|how|huh|wdym)\b
    |(?:(?:do|did) )?you mean|are you (?:a |an |asking|talking|real|human|serious)|is this (?:a |an |for|about|spam)
    |(?:can|could) you (?:please )?(?:clarify|explain|elaborate|rephrase|be more)|do i know you)
    (?: ?\w+){{0,1}}+(?: \w+){{0,8}}""")
# Beside a pass or a stop, talk of oneself or of the asking is a reason and not an answer.
_REASON = pattern(rf"""(?!.*\b(?:\d+|think|guess|believe|bet|say|try|suggest|recommend|maybe|probably|but
        |love|loved|hate|hated|liked|prefer|minutes|hour)\b)
    (?:{_LEAD}(?:i|im|ive|we|never|not|havent|its been|he|she|they|hes|shes|theyre|this is|no thanks?)\b
    |.*\b(?:bots?|spam|annoying|messages|questions|pings|busy|seriously|enough|last time|sake|love of)\b)""")

# When nothing of substance is left, a reply is the first of these that it holds.
_RANKED: tuple[Intent, ...] = ("abuse", "referral", "pass", "question")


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
    if is_foreign(head):
        return Understood("stop" if stop else "foreign", own)
    if mentions and not own and not stop:  # a bare "@dana"
        named = HANDLE.findall(whole)[-len(mentions) :]
        return Understood("referral", whole, None, tuple(handle[1:] for handle in named))

    parts = clauses(head)
    roles = [_role(part, question, stop) for part in parts]
    referred = referrals(head)
    if stop or referred or "pass" in roles:
        roles = [
            "chatter" if role == "answer" and _is_reason(part) else role
            for part, role in zip(parts, roles, strict=True)
        ]
    reading = None
    if "answer" in roles and not _is_housekeeping(head):
        kept = (
            part for part, role in zip(parts, roles, strict=True) if role not in ("stop", "abuse")
        )
        reading = kind.read("".join(kept).strip(" ,;\n"), question)
    if stop or reading:
        return Understood("stop" if stop else "answer", own, reading, referred)
    held = {*roles, "referral" if referred else "", "question" if head.endswith("?") else ""}
    held.add("pass" if retracts(head) else "")
    return Understood(
        next((role for role in _RANKED if role in held), "chatter"), own, None, referred
    )


def _role(clause: str, question: Question, stop: bool) -> Intent:
    """What one clause does. Whatever is not recognised may hold an answer."""
    words = plain(clause)
    short = words.count(" ") < 14
    counts = any(map(str.isdigit, words))
    if stop and is_about_stopping(clause) and not words[:1].isdigit():
        return "stop"
    if not short:
        return "answer"
    if not words:  # an emoji or a link may be an answer
        return (
            "pass"
            if "🤷" in clause or "shrug" in clause
            else "answer"
            if clause.strip()
            else "chatter"
        )
    if _ABUSE.fullmatch(words):
        return "abuse"
    if not counts and referrals(clause):
        return "referral"
    if _PASS.fullmatch(words) or words == "shrug":
        return "pass"
    if _NO_EXPERIENCE.fullmatch(words) and not _answers(words, question):
        return "pass"
    if _CHATTER.fullmatch(words):
        return "chatter"
    return "question" if "?" in clause and _QUESTION_BACK.fullmatch(words) else "answer"


def _answers(denial: str, question: Question) -> bool:
    """`Never been` answers `Have you been?`, and `don't use X` is advice."""
    return denial.startswith(("dont", "do not", "never use ")) or bool(
        _ABOUT_THEM.match(plain(question.text))
    )


def _is_reason(clause: str) -> bool:
    words = plain(clause)
    return words.count(" ") < 12 and bool(_REASON.match(words))


def _is_housekeeping(text: str) -> bool:
    """A short message that only takes a reply back, or opts back in."""
    return len(text) < 80 and (wants_to_start(text) or retracts(text, only=True))


def holds_answer(sentence: str) -> bool:
    """Is there more to this than a greeting, a pass, a referral or a question back?"""
    return any(_role(part, Question("", ""), stop=False) == "answer" for part in clauses(sentence))
