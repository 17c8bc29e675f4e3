"""Numbers with their units: prices, lengths, weights, temperatures and plain counts."""

import re
from collections.abc import Iterator

from .numbers import HEDGE, NUMBER, TO, Amount, digits, pick
from .words import FUNCTION_WORDS, NEGATION, pattern, stem, terms

# unit: (what it measures, its size in that measure's first unit, how people write it)
_UNITS = {
    "$": ("$", 1, "$ us$ usd dollar dollars buck bucks"),
    "€": ("€", 1, "€ eur euro euros"),
    "£": ("£", 1, "£ gbp quid"),
    "¥": ("¥", 1, "¥ jpy yen"),
    "₹": ("₹", 1, "₹ inr rs rupee rupees"),
    **{code: (code, 1, code.lower()) for code in ("CAD", "AUD", "CHF", "QAR", "AED", "SEK", "MXN")},
    "cents": ("$", 0.01, "¢ cent cents"),
    "pence": ("£", 0.01, "p pence"),
    "%": ("%", 1, "% percent pct"),
    "m": ("length", 1, "m meter meters metre metres"),
    "km": ("length", 1000, "km kms kilometer kilometers kilometre kilometres"),
    "cm": ("length", 0.01, "cm centimeters centimetres"),
    "mm": ("length", 0.001, "mm millimeters millimetres"),
    "mi": ("length", 1609.344, "mi mile miles"),
    "ft": ("length", 0.3048, "ft foot feet"),
    "in": ("length", 0.0254, "inch inches"),
    "kg": ("mass", 1, "kg kgs kilo kilos kilogram kilograms"),
    "g": ("mass", 0.001, "g gram grams"),
    "lb": ("mass", 0.45359237, "lb lbs pound pounds"),
    "oz": ("mass", 0.02834952, "oz ounce ounces"),
    "l": ("volume", 1, "l liter liters litre litres"),
    "ml": ("volume", 0.001, "ml"),
    "gal": ("volume", 3.785411784, "gal gallon gallons"),
    "km/h": ("speed", 1, "km/h kmh kph"),
    "mph": ("speed", 1.609344, "mph"),
    "MB": ("data", 1, "mb megabytes megs"),
    "GB": ("data", 1e3, "gb gigabytes gig gigs"),
    "TB": ("data", 1e6, "tb terabytes"),
    "Mbps": ("bandwidth", 1, "mbps mbit"),
    "Gbps": ("bandwidth", 1e3, "gbps gbit"),
    "ms": ("time", 0.001, "ms milliseconds"),
    "seconds": ("time", 1, "sec secs second seconds"),
    "minutes": ("time", 60, "min mins minute minutes"),
    "hours": ("time", 3600, "h hr hrs hour hours"),
    "days": ("time", 86_400, "day days"),
    "weeks": ("time", 7 * 86_400, "week weeks"),
    "months": ("time", 30 * 86_400, "month months"),
    "years": ("time", 365 * 86_400, "yr yrs year years"),
    "°C": ("temperature", 1, "°c c celsius"),
    "°F": ("temperature", 5 / 9, "°f f fahrenheit"),
}
CURRENCIES = ("$", "€", "£", "¥", "₹", "CAD", "AUD", "CHF", "QAR", "AED", "SEK", "MXN")
_SPELLINGS = {name: unit for unit, (*_, names) in _UNITS.items() for name in names.split()}
_MULTIPLES = {"k": 1e3, "grand": 1e3, "thousand": 1e3, "million": 1e6, "mil": 1e6}
_MULTIPLES |= {"billion": 1e9, "bn": 1e9, "dozen": 12, "hundred": 100}

_NAME = "|".join(map(re.escape, sorted(_SPELLINGS, key=len, reverse=True)))
_MULTIPLE = "|".join(_MULTIPLES)
_TERM = pattern(rf"""(?<![a-z\d])(?P<minus>(?<![\w%])-|minus |negative )?
    (?P<currency>(?:us)?[$€£¥₹] ?|(?:usd|eur|gbp|inr|rs|cad|aud|chf|qar|aed) ?)?(?P<number>{NUMBER})
    (?: ?(?P<multiple>{_MULTIPLE})\b)?(?:\+| ish)?(?: ?(?:degrees?|°(?![cf])))?
    (?: ?(?P<unit>{_NAME})(?![a-z\d]))?""")
_TO = re.compile(TO)
_COUNTS = {"not once": "0", "once": "1", "twice": "2", "just me": "1", "only me": "1"}
_COUNTS |= {"a single": "1", "a pair": "2", "a couple": "2", "not a single": "0"}
_COUNT_WORD = re.compile(rf"(?<!for )(?<!at )\b(?:{'|'.join(_COUNTS)})\b(?! (?:i|we|you|the|it)\b)")
_ASKS_PRICE = re.compile(
    r"\b(?:cost|costs|price|pay|paid|charge|fee|fare|rent|salary|spend)\b|[$€£]"
)
_ASKS_TIME = pattern(r"""\b(?:long|old|time|age|latency|fast|often|ms
    |(?:second|minute|hour|day|week|month|year)s)\b""")
_NOT_A_MEASURE = pattern(r" (?:ago|later|earlier|of us|of them said)\b")
_A_DATE_OR_HOUR = pattern(rf"\b(?:(?:back )?in|since|at|until)(?: {HEDGE})? $")
_NOTHING = pattern(r"^\W*(?:none|nothing|no thing|nobody|nil)(?: at all| left)?\s*(?:[,.!]|$)")
_FREE = pattern(
    r"""(?<!feel )(?<!-)\b(?:free\b(?! to| time| wifi)|no (?:charge|cost|fee)
        |(?:paid|costs?) nothing)"""
)


def read_measure(text: str, question: str = "") -> tuple[float, str] | None:
    """A number and its unit, which is empty for a plain count."""
    text, question = digits(text), question.lower()
    if not re.search(r"\d", text):
        text = re.sub(r"\ban? (?=(?:dollar|buck|euro|quid|mile)\b)", "1 ", text)
    if "how many" in question:
        text = _COUNT_WORD.sub(lambda word: _COUNTS[word[0]], text)
    text = re.sub(rf"\bbetween (\W?{NUMBER}k?) and ", r"\1 to ", text)
    price = bool(_ASKS_PRICE.search(question))
    amounts = [amount for amount in _amounts(text, price) if _fits(amount, question, price)]
    money = [amount for amount in amounts if amount.unit in CURRENCIES and not amount.denied]
    if found := pick(money if price and money else amounts, question):
        return round(found.value, 9), found.unit
    free = price and _FREE.search(text)
    if _NOTHING.match(text) or (free and not re.search(rf"\b{NEGATION}\b", text[: free.start()])):
        return 0.0, ""
    return None


def unit_named(name: str) -> str:
    """The usual symbol for a unit: `miles` is `mi`."""
    return _SPELLINGS.get(name.lower(), name)


def convert(value: float, unit: str, target: str) -> float | None:
    """None if they measure different things. Currencies are never converted."""
    if unit in ("", target):
        return value
    if unit not in _UNITS or target not in _UNITS or _UNITS[unit][0] != _UNITS[target][0]:
        return None
    zero = {"°F": 32.0}
    return (value - zero.get(unit, 0)) * _UNITS[unit][1] / _UNITS[target][1] + zero.get(target, 0)


def _amounts(text: str, price: bool) -> Iterator[Amount]:
    found = list(_TERM.finditer(text))
    while found:
        first = last = found.pop(0)
        value, unit = _term(first, price)
        if found:
            gap = (text, first.end(), found[0].start())
            other, other_unit = _term(found[0], price)
            if _TO.fullmatch(*gap) and unit in ("", other_unit or unit) and value <= other:
                last = found.pop(0)
                if not first["multiple"] and value < float(last["number"]):  # "80-90k"
                    value *= _MULTIPLES.get(last["multiple"], 1)
                value, unit = (value + other) / 2, other_unit or unit
            elif re.fullmatch(" (?:and )?", text[gap[1] : gap[2]]) and unit and other_unit:
                part = convert(other, other_unit, unit)  # "5 ft 10 inches"
                if part is not None and part < 1:
                    value, last = value + part, found.pop(0)
        yield Amount.at(text, (first.start(), last.end()), value, unit)


def _term(match: re.Match[str], price: bool) -> tuple[float, str]:
    value = float(match["number"]) * _MULTIPLES.get(match["multiple"], 1)
    unit, currency = (unit_named((match[part] or "").strip()) for part in ("unit", "currency"))
    if unit == "m" and (currency or price):
        value, unit = value * 1e6, ""
    elif unit in ("cents", "pence"):
        value, unit = value / 100, _UNITS[unit][0]
    elif price and (match["unit"] or "").startswith("pound"):
        unit = "£"
    return -value if match["minus"] else value, unit if unit in CURRENCIES else currency or unit


def _fits(amount: Amount, question: str, price: bool) -> bool:
    """Could this be what was asked for, and not a date, a label or a count of something else?"""
    if _NOT_A_MEASURE.match(amount.after):
        return False
    size = amount.unit == "in" or amount.after.startswith(('"', "”"))  # "two 27 inch screens"
    if size and "how many" in question and "inch" not in question:
        return False
    if amount.unit:
        if _UNITS[amount.unit][0] == "time":
            return not question or (not price and bool(_ASKS_TIME.search(question)))
        return not price or amount.unit in (*CURRENCIES, "%")
    if amount.is_label and not re.search(r"\b(?:which|what) (?:gate|floor|version|room)", question):
        return False
    if _A_DATE_OR_HOUR.search(amount.before) and not re.search(r"\b(?:year|when)\b", question):
        return not (1900 <= amount.value <= 2100 or "at" in amount.before.split()[-2:])
    noun = re.match(r" ([a-z]+s)\b", amount.after)
    counts_other = noun and noun[1] not in FUNCTION_WORDS | {"tops", "plus", "thanks"}
    return not (price and noun and counts_other and stem(noun[1]) not in terms(question))
