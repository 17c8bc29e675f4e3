"""How long something took, from the way that people say it."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from askbot.contracts.time import DAY, HOUR, MINUTE, WEEK

from .numbers import HEDGE, NUMBER, TO, Amount, digits, pick
from .words import NEGATION, pattern, terms

_UNITS = {
    name: seconds
    for seconds, names in {
        1.0: "s sec secs second seconds",
        MINUTE: "m mn mns min mins minute minutes minuts minuets mintues minites mints minutess",
        HOUR: "h hr hrs hour hours hous",
        DAY: "d day days",
        WEEK: "w wk wks week weeks",
        2 * WEEK: "fortnight fortnights",
        30 * DAY: "mo mos month months",
        90 * DAY: "quarter quarters",
        365 * DAY: "y yr yrs year years",
    }.items()
    for name in names.split()
}
_UNIT = rf"(?:{'|'.join(sorted(_UNITS, key=len, reverse=True))})(?![a-z])(?!(?<=m)[23]\b)"
_WHOLE_UNIT = r"(?:sec|second|min|minute|hr|hour|day|week|fortnight|month|year)s?\b"
_OF_A = r"[ -]?(?:of )?(?:an?[ -])?"
_REWRITES = [
    (pattern(source), replacement)
    for source, replacement in (
        (rf"\b(?:3[ -]quarters?\b|3/4){_OF_A}(?={_UNIT})", "0.75 "),
        (rf"\b(?:(?:a |1 )?quarter\b|1/4){_OF_A}(?={_UNIT})", "0.25 "),
        (rf"\b(?:(?:a |1 )?half|1/2){_OF_A}(?={_UNIT})", "0.5 "),
        (rf"\b(?:a )?couple{_OF_A}(?:more )?(?={_WHOLE_UNIT})", "2 "),
        (rf"\b(?:a )?(?:few|handful of) (?={_WHOLE_UNIT})", "3 "),
        (r"\b(?:a|1) dozen\b", "12"),
        (r"\b(?:the )?(?:better|best) part of an? ", "0.75 "),
        (
            rf"(?:^|(?<=about )|(?<=like )|(?<=maybe ))(\d?[05])(?:,? |/)(\d[05]) ?(?={_UNIT})",
            r"\1-\2 ",
        ),
        (r"^(?:just )?(?:1|a) (?:sec|second|min|minute)\W+(?:checking|let me|ill|i will|brb)", ""),
        (rf"(?<=\d) of (?:an? )?(?={_UNIT})", " "),
        (
            rf"""(?<!times )(?<!once )(?<!twice )(?<!what )\ban? (?:(?:good|full|solid|whole
                    |entire) )?(?={_WHOLE_UNIT})(?!second (?!or\b)[a-z])""",
            "1 ",
        ),
        (r"(?:^|(?<=about )|(?<=like )|(?<=took ))(?=hour (?:and|or|\d|ish|tops))", "1 "),
        (rf"(?<=\d) ?({_UNIT}) and (?:an? )?(?:half|1/2)\b", r" \1 0.5 \1"),
        (rf"(?<=\d) ?({_UNIT}) and (?:a )?quarter\b", r" \1 0.25 \1"),
        (rf"\b1 ({_UNIT}) or (\d)\b(?! ?{_UNIT})", r"1-\2 \1"),
        (rf"\bbetween ({NUMBER}(?: ?{_UNIT})?) and ", r"\1 to "),
        (r"\b(\d\d?):([0-5]\d):([0-5]\d)\b", r"\1h \2m \3s"),
        (r"\b(\d\d?):([0-5]\d) ?(?:h|hrs?|hours?)\b", r"\1h \2m"),
        (r"\b(\d\d?):([0-5]\d) ?min(?:ute)?s?\b", r"\1m \2s"),
        (r"(?:^(?=0:|\d:\d\d$)|(?<=took )|(?<=waited ))(\d):([0-5]\d)\b(?! ?[ap]m)", r"\1h \2m"),
    )
]
_MARKS = re.compile(r"(?<![\"“'‘\d])(\d{1,3}+)(?:(['’′])(?!\w)|[\"”″])")
_PADDING = r"""(?:\+| ish| or so| odd| more| extra| additional| less| fewer| whole| full| long
    | business| working| freaking| fucking| damn| bloody)"""
_TERM = pattern(rf"(?<![a-gi-ln-z$€£])({NUMBER}){_PADDING}{{0,2}}(?:[ -]?({_UNIT}))?")
_JOINS = re.compile(r",? ?(?:and |& )?")
_TO = re.compile(TO)

# A span of time that is not the one asked about: when, how often, or how long something else is.
_OTHER_AFTER = pattern(r"""(?: or so| ish)? (?:ago|back(?! in| then)|earlier|early
    |late|later|old|away|prior|ahead|from now|to spare|to go|left|until|till
    |before(?! (?:i|we) (?:got|was|were|could))|after|in advance|notice|a (?:day|week)|per)\b""")
_OTHER_EVEN_IF_SPENT = pattern(
    r" (?:ago|for (?:my|our|the) (?:bags?|luggage|food|shuttle|coffee))\b"
)
_OTHER_THING = r"""(?:flight|layover|drive|driving|drove|ride|delay|delayed|connection|walk|commute
    |trip|uber|taxi|slept|meeting)"""
_OTHER_NEAR = pattern(rf"""\b{_OTHER_THING}(?: (?:is|was|of|by|for|took|takes|got|been|about|like
        |here|there))* ?¦|¦ (?:long )?{_OTHER_THING}\b""")
_OTHER_BEFORE = pattern(rf"""(?:\b(?:every|last|past|next|ask me in|give me|gimme|im|i am)
    |\b(?:flight|plane|board\w*|leav\w+|land\w*|depart\w*|ill|will|gonna|going|heading|fly\w*
        |be there|know|opens?|closes?|starts?)\b(?:(?!through|thru).)* in|\b(?:havent|hasnt|not
        |never) (?:been|flown|gone|travell?ed|used)\b.* (?:in|for))(?: {HEDGE})* ?$""")

# A number with no unit counts only where nothing else could be meant.
_BARE_BEFORE = pattern(rf"""(?:^ ?(?:(?:oh|um|uh|hm+|well|ok|sorry|oops|no|yes|yeah|id|i|it|its) )*
    |\b(?:took(?: me| us)?|takes|waited(?: for)?|(?:wait|it|mine|line|queue|security|today|total)
        (?: time)?(?: was| is|:)|today|(?:through|thru|done|out|cleared) in|actually|really|now
        |i meant?|make that|closer to|reality was
        |correction:?|edit:?|{HEDGE}) )(?:{HEDGE} )*[~<>≈]? ?$""")
_BARE_AFTER = pattern(r"""\+?(?:[^\w%°$€£]*$| (?:ish|or so|or less|tops|max|at|for|in|with|today
        |this|right now|now|i|maybe|total|give or take|when|to get|from|if|lol|here|just|probably|on
        |tonight|yesterday|last|plus|easy|flat)\b)""")
_WHEN = pattern(rf"\b(?:at|by|until|till|from|there|arrived|left|came|landed)(?: {HEDGE})* $")
_CLOCK_TIMES = pattern(r"""(?:^|\b(?:line|queue|joined|arrived|got (?:in|there)|started|entered|from
    |in)\b[a-z ]{0,20}?)\b(\d\d?):(\d\d)(?: ?[ap]m)?[^\d]{0,30}?\b(?:through|thru|out|done|cleared
    |finished|to|until|till)\b[a-z ]{0,20}?\b(\d\d?):(\d\d)""")
_NO_WAIT = pattern(r"""\b(?:(?:no|0|without(?: a| any)?|(?:wasnt|isnt|not)(?: even| really)? (?:a
            |any)) (?:real |actual )?(?:lines?|wait(?:ing)?|queues?|queuing|lineup)\b
    (?! for (?:coffee|food)| time (?:posted|shown)|,? (?:i|actually|that|its?)\b(?<!, i)(?<!, it))
    |(?:walk|breez|sail|went|go|got|flew|zipp|cruis|stroll|waltz)\w* (?:right|straight) (?:through
        |thru|in|up|on)|(?:(?:breez|sail|waltz)\w+|^straight|^right) (?:through|thru)
    |(?:didnt|did not) (?:even )?(?:have to |need to )?(?:wait|queue)(?: at all)?(?! \w)
    |(?:nobody|no thing|noone|no body|not a soul) (?:was )?(?:in (?:the )?(?:line|queue|front)
        |ahead|waiting)|(?:line|queue|security|checkpoint|it|place) (?:was
        |is) (?:\w+ly )?(?:empty|deserted|instant|non ?existent)|no time at all
    |^(?:\w+ly )?(?:none|nothing|nil|empty|instant\w*|immediate\w*)(?: at all)?(?=\W*$|[,.!]))""")
_UNREAL = pattern(rf"\b(?:{NEGATION}|hope\w*|wish|if|expect\w*|usually|rarely)\b")


def read_duration(text: str, question: str = "", bare: float = MINUTE) -> float | None:
    """Seconds. A number with no unit takes the question's (`how many days`), or else `bare`."""
    text = digits(_MARKS.sub(lambda mark: f"{mark[1]} {'min' if mark[2] else 'sec'}", text))
    for source, replacement in _REWRITES:
        text = source.sub(replacement, text)
    if named := re.search(rf"\b(?:how many|in) ({_WHOLE_UNIT})", question.lower()):
        bare = _UNITS[named[1]]
    amounts = []
    for amount in _amounts(text):
        if amount.unit and amount.denied and amount.value > HOUR:  # "not 2 hours, more like 3"
            bare = _UNITS[amount.unit]
        if amount.unit and not _is_other_time(amount, question.lower()):
            amounts.append(amount)
        elif not amount.unit and _is_bare_duration(amount):
            earlier = _UNITS.get(amounts[-1].unit, 0) if amounts else 0  # "said 5 days, took 9"
            alike = earlier >= DAY or (earlier == HOUR and amount.value < 10)
            amounts.append(replace(amount, value=amount.value * (earlier if alike else bare)))
    if found := pick(amounts, question):
        return round(found.value, 3)
    if sum(not amount.denied for amount in amounts) > 1:
        return None
    if clock := _CLOCK_TIMES.search(text):
        hours, minutes, end_hours, end_minutes = map(int, clock.groups())
        return ((end_hours - hours) * HOUR + (end_minutes - minutes) * MINUTE) % (12 * HOUR)
    waits = (Amount.at(text, match.span(), 0, "") for match in _NO_WAIT.finditer(text))
    return 0.0 if any(not _UNREAL.search(wait.before) for wait in waits) else None


def _amounts(text: str) -> Iterator[Amount]:
    """Join terms into sums (`1 hr 15`), and sums into ranges (`45 min to an hour`)."""
    sums = list(_sums(text))
    while sums:
        (start, end), value, unit = sums.pop(0)
        if sums and _TO.fullmatch(text, end, sums[0][0][0]):
            (_, stop), high, high_unit = sums[0]
            low = value if unit else value * _UNITS.get(high_unit, 1)
            if not unit and high_unit and low > high:  # "45 to an hour"
                low = value * MINUTE
            high *= 1 if high_unit else _UNITS.get(unit, 1)
            if low <= high and (unit or not Amount.at(text, (start, end), 0, "").is_label):
                end, value, unit = stop, (low + high) / 2, high_unit or unit
                sums.pop(0)
        yield Amount.at(text, (start, end), value, unit)


def _sums(text: str) -> Iterator[tuple[tuple[int, int], float, str]]:
    start = end = 0
    total, unit = None, ""
    for term in _TERM.finditer(text):
        number, name = float(term[1]), term[2] or ""
        gap = text[end : term.start()]
        if total is not None and unit and _JOINS.fullmatch(gap):
            size = _UNITS[unit]
            if not name and size == HOUR and number < 60 and "," not in gap:
                name = "min" if _BARE_AFTER.match(Amount.at(text, term.span(), 0, "").after) else ""
            if name and number * _UNITS[name] < size:
                total, unit, end = total + number * _UNITS[name], name, term.end()
                continue
        if total is not None:
            yield (start, end), total, unit
        (start, end), total, unit = term.span(), number * _UNITS.get(name, 1), name
    if total is not None:
        yield (start, end), total, unit


def _is_other_time(amount: Amount, question: str) -> bool:
    near = _OTHER_NEAR.search(f"{amount.before}¦{amount.after}")
    spent = re.search(r"\b(?:took|waited|spent)\b", amount.before)
    marked = near or (_OTHER_AFTER if not spent else _OTHER_EVEN_IF_SPENT).match(amount.after)
    if marked and not any(word in question for word in terms(marked[0]) or [marked[0]]):
        return True  # unless that is just what was asked: "How long was the delay?"
    return bool(_OTHER_BEFORE.search(amount.before))


def _is_bare_duration(amount: Amount) -> bool:
    if amount.is_label or amount.value >= 1000 or _WHEN.search(amount.before):
        return False
    return bool(_BARE_BEFORE.search(amount.before) and _BARE_AFTER.match(amount.after))
