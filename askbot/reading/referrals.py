"""Whom a reply says to ask instead."""

import re

from .words import FUNCTION_WORDS, pattern, word_set

_HANDLE = r"(?<![\w@])@\w(?:[\w.-]{0,60}\w)?"
_NAME = r"\b[A-Z][a-zà-ÿ]{1,20}(?: [A-Z][a-zà-ÿ]{1,20})?\b(?!['’.]\w)"
_AND = "(?:, | or | and |, or | ?/ ?| )"
_HANDLES = rf"({_HANDLE}(?:{_AND}{_HANDLE}){{0,4}})"
_PEOPLE = rf"((?:{_HANDLE}|{_NAME})(?:(?:{_AND}{_HANDLE}| or {_NAME}| and {_NAME})){{0,4}})"
_KNOWS = """(?: (?:from|in|on) (?:the )?\\w+(?: team)?)?(?:,? (?:probably|definitely|surely
        |usually))?(?: (?:would|will|might|may|should|could|can)(?: probably| definitely)?[ ](?:know
        |tell you|answer|be able to|have (?:an|a better) idea|be (?:the|a) (?:\\w+ )?(?:person|one))
    | knows?\\b| (?:is|are) (?:the|your|our) (?:\\w+ )?(?:person|expert|guy|one to|owner|go-to))"""
_REFERRAL = pattern(rf"""(?i:\b(?:ask|asking|check with|talk to|speak (?:to|with)|reach out to
        |(?:question|one) for)) {_PEOPLE}|(?i:\b(?:try|ping|pinging|contact|dm|message
        |cc:?|see|paging|tagging|looping in|defer to)) {_HANDLES}|{_PEOPLE}(?={_KNOWS})
    |{_HANDLES}(?= (?:(?:can|could|might|may) help|owns|maintains|runs|handles|wrote
        |was (?:just )?there|just (?:flew|went|did)|(?:do you|any) (?:know|idea)))""")
_NOT_A_REFERRAL = re.compile(r"(?:n['’]?t|not|never|no use|why) $", re.IGNORECASE)
_NOBODY = FUNCTION_WORDS | word_set("""
    god google nobody everyone everybody someone somebody anyone anybody people no maybe here
    channel siri alexa chatgpt lord heaven dont not never sorry perhaps probably let askbot please
    good now""")
_PERSON = re.compile(rf"{_HANDLE}|{_NAME}")
_LEADING_HANDLE = re.compile(rf"{_HANDLE}[,:]?\s*")


def handles(text: str) -> tuple[str, ...]:
    """Every handle, without its @."""
    found = (handle[1:] for handle in re.findall(_HANDLE, text))
    return tuple(dict.fromkeys(name for name in found if name.lower() not in _NOBODY))


def referrals(text: str) -> tuple[str, ...]:
    """Handles without the @, and names, as written."""
    found = [
        re.sub(r"^(?:@|(?:Maybe|Perhaps|Probably|But|Sorry) )", "", person)
        for match in _REFERRAL.finditer(text)
        if not _NOT_A_REFERRAL.search(text[max(0, match.start() - 8) : match.start()])
        for person in _PERSON.findall(match[match.lastindex or 0])
    ]
    return tuple(dict.fromkeys(name for name in found if name.lower() not in _NOBODY))


def without_addressees(text: str) -> str:
    """Drop the handles that a reply opens with, unless it goes on to say that they know."""
    start = 0
    while handle := _LEADING_HANDLE.match(text, start):
        referral = _REFERRAL.match(text, start)
        if referral and not text.startswith("@", handle.end()):
            break
        start = handle.end()
    return text[start:]
