"""What a message is: fixed rules for what is certain, and the reader's chances for the rest."""

import re
from collections.abc import Mapping, Sequence
from itertools import islice, takewhile

from msgspec import Struct

from askbot.contracts.answers import AnswerKind, Intent, Reader, Reading
from askbot.contracts.records import Question
from askbot.history.text import own_words

from .cleaning import clean
from .consent import is_stop_phrase, wants_to_start
from .corrections import retracts
from .language import is_foreign
from .model import BUILT_IN
from .referrals import handles, referrals, without_addressees
from .words import MAX_READ, clauses, pattern, plain, sentences

SURE_STOP = 0.95
POSSIBLE_STOP = 0.15  # of a stop and a possible stop together: asking is cheap, and a miss is not
SURE_ANSWER = 0.7
SURE_OTHER = 0.75
_ANSWER_BESIDE_A_STOP = 0.9  # higher, so that a complaint is never published
_MOST_CLAUSES = 5  # in which an answer is looked for beside a stop
_SHORT = 80  # characters
_SKIMMED = 150  # characters
_MOST_SUSPECTS = 3
_HIDDEN_STOP = 0.5
_ABOUT_CONTACT = pattern(r"""\b(?:unsubscribe|opt(?:ing)? (?:me )?out|(?:remove|take|leave|drop
    |exclude|count) me|(?:stop|quit|dont|do not|not|no more|never)\b.{0,30}\b(?:ask|messag|ping
    |contact|send|bother|dm|question|survey|poll))""")
_AUTO_REPLY = re.compile(r"\W{0,3}(?:OOO\b|(?i:auto(?:matic|mated)?[ -]?(?:reply|response)?[]:]))")
_UNPROMPTED: tuple[Intent, ...] = ("request", "question", "stop", "maybe-stop")


class Understood(Struct, frozen=True):
    intent: Intent
    text: str  # their own words, whole
    reading: Reading | None = None  # of an answer, or of a sure stop that also plainly answers
    referrals: tuple[str, ...] = ()  # handles without the @, or names, as written
    likely: Intent = "unsure"  # the best guess, which differs from `intent` where that is unsure


def understand(
    text: str,
    question: Question,
    kind: AnswerKind,
    *,
    asked: str = "",
    mentions: Sequence[str] = (),
    reader: Reader = BUILT_IN,
) -> Understood:
    """Read one reply. `asked` is the bot's message; `mentions` are whom the reply names besides."""
    whole = clean(text, asked)
    own = without_addressees(whole)
    if len(own) < _SHORT and (reading := kind.exact(own, question)):  # even the vote "opt-out"
        return Understood("answer", own, reading, likely="answer")
    intent: Intent
    likely: Intent
    if is_stop_phrase(text, asked):
        intent = likely = "stop"
    elif mentions and not own:  # a bare "@dana"
        return Understood("referral", whole, None, handles(whole)[-len(mentions) :], "referral")
    elif certain := _certain(own):
        return Understood(certain, own, likely=certain)
    else:
        intent, likely = _decide(reader.judge(own, question.text).intents)
        if intent != "stop" and _may_hide_a_stop(own, question.text, reader):
            intent = "maybe-stop"

    reading = None
    if intent == "stop":
        reading = _answer_beside_a_stop(own, question, kind, reader)
    elif intent == "answer" and not (reading := kind.read_with(reader, own, question)):
        intent = "unsure"
    referred = referrals(own[:MAX_READ])
    if intent == "referral":
        referred = referred or handles(own[:MAX_READ])
    elif intent == "pass" and referred:
        intent = likely = "referral"
    return Understood(intent, own, reading, referred, likely)


def classify(text: str, asked: str = "", *, reader: Reader = BUILT_IN) -> Intent:
    """What a message is that replies to no question.

    A `request` is one that a stranger could take up, and a `question` is conversational. The
    others are `chatter`, `stop`, `maybe-stop` and `unsure`.
    """
    if is_stop_phrase(text, asked):
        return "stop"
    own = without_addressees(clean(text, asked))
    if certain := _certain(own):
        return "unsure" if certain == "foreign" else "chatter"
    chances = reader.judge(own, "").intents
    kept = {intent: chances.get(intent, 0.0) for intent in _UNPROMPTED}
    intent, _ = _decide({**kept, "chatter": 1 - sum(kept.values())})
    return "maybe-stop" if intent != "stop" and _may_hide_a_stop(own, "", reader) else intent


def request_chance(text: str, *, reader: Reader = BUILT_IN) -> float:
    """The chance that a post asks for something that a stranger could take up."""
    return reader.judge(without_addressees(clean(text)), "").intents.get("request", 0.0)


def _certain(own: str) -> Intent | None:
    """The intent of a message that there is no need, or no use, to show to the reader."""
    if not own or (len(own) < _SHORT and wants_to_start(own)):
        return "chatter"
    if len(own) < _SHORT and retracts(own, only=True):
        return "pass"
    if _AUTO_REPLY.match(own):
        return "away"
    return "foreign" if is_foreign(own[:MAX_READ]) else None


def _decide(chances: Mapping[Intent, float]) -> tuple[Intent, Intent]:
    """The intent to act on, and the likeliest."""
    likely = max(chances, key=chances.__getitem__)
    if chances.get("stop", 0) >= SURE_STOP:
        return "stop", likely
    if chances.get("stop", 0) + chances.get("maybe-stop", 0) >= POSSIBLE_STOP:
        return "maybe-stop", likely
    sure = chances[likely] >= (SURE_ANSWER if likely == "answer" else SURE_OTHER)
    return likely if sure else "unsure", likely


def _may_hide_a_stop(own: str, question: str, reader: Reader) -> bool:
    """A reader may skim a long message, so sentences that speak of contact are judged alone."""
    if len(own) <= _SKIMMED:
        return False
    suspects = (s for s in sentences(own_words(own)) if _ABOUT_CONTACT.search(plain(s)))
    return any(
        reader.judge(sentence, question).intents.get("stop", 0) >= _HIDDEN_STOP
        for sentence in islice(suspects, _MOST_SUSPECTS)
    )


def _answer_beside_a_stop(
    own: str, question: Question, kind: AnswerKind, reader: Reader
) -> Reading | None:
    """The value in `15 min, but stop asking me`, from opening clauses that plainly answer."""
    parts = [half for part in clauses(own[:MAX_READ]) for half in re.split("(?= but )", part)]
    parts = [part for part in parts if plain(part)]
    if not 1 < len(parts) <= _MOST_CLAUSES or is_foreign(own[:MAX_READ]):
        return None

    def answers(part: str) -> bool:
        chance = reader.judge(part, question.text).intents.get("answer", 0)
        return chance >= _ANSWER_BESIDE_A_STOP and not is_stop_phrase(part)

    answering = "".join(takewhile(answers, parts)).strip(" ,;\n")
    return kind.read_with(reader, answering, question) if answering else None
