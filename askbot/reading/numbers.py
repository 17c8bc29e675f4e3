"""Find the numbers in a reply, and pick the one that answers the question."""

import re
from collections.abc import Iterable

from msgspec import Struct
from text_to_num import alpha2digit

from .words import MAX_READ, fold, pattern, terms

NUMBER = r"(?<![\d.])(?:\d{1,12}(?:\.\d{1,6})?|(?<!\w)\.\d{1,6})(?!\d|\.\d)"
TO = r"(?: ?- ?| to | or |, maybe | maybe )"
HEDGE = """(?:about|around|roughly|approx|approximately|maybe|like|probably|prob|perhaps|nearly
    |almost|under|over|less than|more than|at least|at most|close to|only|just|barely|say|a good
    |a solid|between|up to|guess|think)"""

_WORD = """(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif
        |six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand)"""
_SPELLED = pattern(
    rf"\b{_WORD}(?:(?:[ -]| point |(?<=hundred) and |(?<=thousand) and ){_WORD}){{0,8}}\b"
)
_FRACTIONS = {"half": 0.5, "quarter": 0.25, "third": 1 / 3}
_BEFORE_SPELLING = [
    (pattern(source), replacement)
    for source, replacement in (
        (r"(?:^|(?<=\s))\*(?=\d[^*]*$)", "correction "),
        (r"https?://\S+|(?<!\w)@[a-z][\w.-]*|[*_`]", " "),
        (r"[^\S\n]+", " "),
        (r"[–−]", "-"),
        (r"⁄", "/"),
        (r"(?<=[a-z0-9])-?ish\b", " ish"),
        (r"\bfourty\b", "forty"),
        (r"\b(just|only) the one\b", r"\1 one"),
        (r"\bhalf (?:a )?dozen\b", "6"),
        (r"\b(?:a )?couple (?:of )?(?=dozen|hundred|thousand)", "two "),
        (
            r"\b(no|this|that|which|the|any|some|every|last|good|each|other) one\b(?! h| min)",
            r"\1 1ne",
        ),
        (r"\bone (of|more thing|day i|time)\b", r"1ne \1"),
        (r"\b1ne\b", "thing"),
        (r"\ban? (hundred|thousand|million|billion|dozen|grand)\b", r"one \1"),
        (r"(?<=\d),(?=\d{3}\b)", ""),
        (r"(?<=\d),(?=\d\d?\b)", "."),
    )
]
_MIXED = pattern(
    r"""(?<![\d.])(\d{1,6}) (?:and (?:an? |(\d) )?(half|quarter|third)s?\b
        |(?:and )?([123])/([234])\b)"""
)

_CLAUSE_BREAK = re.compile(r"[,;!?()\n—]|\.(?!\d)| - |\b(?:but|and|then|though|so|while|vs)\b")
_DENIED = pattern(rf"""\b(?:not|wasnt|isnt|never|instead of|rather than|nowhere near
    |didnt (?:take|wait|pay|cost))(?: the| an?| exactly| {HEDGE}(?<!over)(?<!more than))? ?$""")
_LABEL = pattern(r"""
    (?:\b(?:gate|terminal|flight|room|floor|lane|line number|call|phone|ext|platform|route|bus|seat
        |row|zone|group|version|v|number|no|exit|door|checkpoint|concourse|level|page|step|since
        |covid|iphone|windows|jan|feb|march|april|june|july|aug|sept|oct|nov|dec) ?|#)$""")
_CLOCK = pattern(r" ?(?:[ap]\.?m\b|o ?clock|st\b|nd\b|rd\b|th\b|[:/]\d)")
_CORRECTS = pattern(r"""\b(?:actually|more like|i meant?|make that|closer to|correction|in total
    |total|overall|all in|altogether|in reality|ended up|turned out|really|reality)\b""")
# Between two amounts, this says that the second replaces the first.
_REPLACES = pattern(rf"""(?:[,.] ?no[,.]|\b(?:no,? wait|wait,? no|sorry|oops|scratch that)\b)
    \D{{0,20}}$|(?:\b(?:so|down to|leaves|leaving|no)|=)(?: {HEDGE})? $""")
_FIRST_HAND = pattern(
    r"\b(?:took|waited|waiting|paid|spent|cost|today|now|this|tonight|me|currently)\b"
)
_OPENS = pattern(rf"\W*(?:(?:{HEDGE}|a|an|i|id|it|its|was|took)\W+)*")
_SECOND_HAND = pattern(r"""\b(?:usually|normally|typically|yesterday|last (?:time|week|month|year)
    |used to|said|says|told|sign|app|expect\w*|posted|estimated?|supposed|thought|heard|quoted
    |promis\w+|advertis\w+|claim(?:s|ed)|old|previous\w*|originally|feared|felt like
    |allow|budget\w*|planned|if)\b""")

_BARE_WORD = pattern(rf"""{HEDGE}|a|an|and|of|or|so|to|i|id|it|was|took|for|me|ish|out|solid|stars?
    |half|quarters?|m|h|(?:min|minute|hr|hour|day|week|month)s?""")
_BARE_AMOUNT = re.compile(rf"(?:(?:\d+|{_BARE_WORD.pattern})(?![a-z])[ ~.,/!:)+-]*+)++")
_A_MOMENT = re.compile(r"\b(?:[12]|a) ?min")  # may mean "wait"


class Amount(Struct, frozen=True):
    """A number where it stands in a text from `digits`. A range is its midpoint."""

    value: float
    unit: str
    before: str  # the rest of its clause
    after: str
    lead: str  # what comes before it, whatever the clause

    @classmethod
    def at(cls, text: str, span: tuple[int, int], value: float, unit: str) -> "Amount":
        start, end = span
        lead = text[max(0, start - 60) : start]
        after = _CLAUSE_BREAK.split(text[end : end + 60])[0]
        return cls(value, unit, _CLAUSE_BREAK.split(lead)[-1], after, lead)

    @property
    def denied(self) -> bool:
        return bool(_DENIED.search(self.before))

    @property
    def is_label(self) -> bool:
        """`Gate 23`, `6 am` and `3rd` measure nothing."""
        return bool(
            _LABEL.search(self.before)
            or _CLOCK.match(self.after)
            or re.search(r"\d[:/]$", self.before)
        )


def digits(text: str) -> str:
    """Folded text with its numbers in digits: `Two and a half` is `2.5`."""
    text = re.sub(r"(?<=\d)(?=[¼½¾])", " ", text[:MAX_READ])
    text = fold(text)
    for source, replacement in _BEFORE_SPELLING:
        text = source.sub(replacement, text)
    text = _SPELLED.sub(lambda words: alpha2digit(words[0], "en", 0), text)
    return _MIXED.sub(_mixed_number, text).strip()


def is_bare_amount(text: str) -> bool:
    """Is there nothing here but an amount and hedges, as in `about 20 min, I think`?"""
    said = digits(text).lstrip("~")
    return bool(_BARE_AMOUNT.fullmatch(said)) and not _A_MOMENT.search(said)


def _mixed_number(match: re.Match[str]) -> str:
    whole, count, name, top, bottom = match.groups()
    part = int(count or 1) * _FRACTIONS[name] if name else int(top) / int(bottom)
    return f"{int(whole) + part:.4f}"


def pick(amounts: Iterable[Amount], question: str) -> Amount | None:
    """The amount that a person vouches for: corrected, first-hand, on the subject, or leading.

    Where nothing sets one above another there is none, since that would be a guess.
    """
    standing = [amount for amount in amounts if not amount.denied]
    if len(standing) < 2:
        return standing[0] if standing else None
    subject = terms(question)

    def merit(amount: Amount) -> float:
        clause = f"{amount.before} {amount.after}"
        return (
            3 * bool(_CORRECTS.search(clause))
            + 3 * (amount is not standing[0] and bool(_REPLACES.search(amount.lead)))
            + bool(_FIRST_HAND.search(clause))
            - 3 * bool(_SECOND_HAND.search(clause))
            + 1.5 * min(len(subject & terms(clause)), 2)
            + 0.5 * bool(amount.unit)
            + 0.25 * bool(_OPENS.fullmatch(amount.lead))
        )

    best, second, *_ = sorted(standing, key=merit, reverse=True)
    return best if merit(best) > merit(second) or best.value == second.value else None
