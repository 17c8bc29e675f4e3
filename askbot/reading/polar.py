"""Yes or no. Plain words decide by rule; a classifier reads the roundabout replies."""

import re
from itertools import pairwise

from . import sentiment
from .classifier import WEIGHTS, Features, bag, load_classifier
from .words import FUNCTION_WORDS, NEGATION, clauses, pattern, plain, stem, terms

SHIPPED = WEIGHTS / "yes-no.npz"
_OPENING = """(?:(?:oh+|ah+|um+|uh+|hm+|well|lol|lmao|ha(?:ha)+|omg|honestly|actually|sadly
        |unfortunately|sorry|personally|tbh|hell|heck|fuck|god|but|so|and|id say|i would say|i think
        |i guess|thats a|big|hard|a|short answer|the answer is|mostly|wait|correction|edit|i meant?
        |currently|usually) ){0,6}"""
_NO = """(?:no+(?! (?:idea|clue|doubt|problem|question|matter|one|wonder|worries|brainer
            |better|such)\\b)|no+pe+|na+h+|naw|nay|negative|never(?! (?:mind|been better))
    |false$|n$|not$|(?:absolutely|definitely|certainly|probably|of course|obviously
        |apparently|afraid|guess|think|hope) not|not (?:really|at all|yet|anymore|any more
        |a chance|even|for me|necessarily|usually|likely|quite|today|that i|in the|me|when
        |particularly|exactly|always|often|much|right now|since|unless|until|currently)
    |(?:i )?(?:dont|do not) (?:think|believe) so|(?:i )?doubt (?:it|that)|doubtful|unlikely|hardly
    |rarely|(?:i|it|we|they|he|she|there|you) (?:(?:do|does|did|is|was|are|have|has|ca|wo|would)nt
        |(?:do|does|did|is|am|are|was|have) not)$|(?:its|im|theyre) not$)"""
_YES = """(?:y+e+s+(?:sir)?|ye+a+h*|ye+p+|yu+p+|ya+h?|yas+|ye|yeh|aye|y$|sure(?:ly)?|absolutely
    |definitely|certainly|of course|ofc|indeed|totally|obviously|affirmative|correct|true
    |exactly|always|for sure|you bet|all the time|no doubt|without a doubt|100$|100 percent
    |most (?:definitely|certainly|likely)|probably$|uh huh|mhm|confirmed|can confirm
    |very much|(?:i )?(?:think|believe|guess|hope) so|(?:seems|looks) (?:so|like it)|why not$
    |pretty much|every (?:single )?(?:day|time|night)|guilty|(?:i|it|we|they|he|she|there
        |you) (?:sure |really )?(?:do|does|did|is|am|was|are|have|has|can|will|would)$)"""
_BOTH = "(?:yes and no|yes or no|(?:it |that )?depends|50 50)"
_UNSURE = """(?:maybe$|perhaps$|possibly$|(?:im )?not sure|idk|dunno|(?:i )?dont know|no idea
    |no clue|hard to say|who knows)"""
_PLAIN = pattern(rf"""{_OPENING}
    (?:(?P<both>{_BOTH})|(?P<unsure>{_UNSURE})|(?P<no>(?:yeah )?{_NO})|(?P<yes>{_YES}))\b""")
_SIGNS = {
    "yes": ("👍", "✅", "✔", "💯", "+1", ":thumbsup:", ":white_check_mark:"),
    "no": ("👎", "❌", ":-1:", ":thumbsdown:", ":x:"),
}
_NEGATION = re.compile(rf"\b(?:{NEGATION}|nothing|nobody|none)\b")
_OPPOSED = """
    open/closed open/shut up/down working/broken working/down long/short busy/quiet busy/empty
    crowded/empty good/bad safe/dangerous easy/hard cheap/expensive fast/slow early/late
    like/hate love/hate free/paid hot/cold right/wrong fixed/broken available/unavailable
    possible/impossible"""
_OPPOSITES = {
    (stem(pair[side]), stem(pair[1 - side]))
    for pair in re.findall(r"(\w+)/(\w+)", _OPPOSED)
    for side in (0, 1)
}
_WHEN = terms("today now still yet currently tonight right moment anymore")
_SUPPOSES = re.compile(
    r"\b(?:if|unless|but|should|wish|hope|used to|maybe|might|only|or|too|when)\b"
)
_CUES = {
    name: pattern(rf"\b(?:{words})\b")
    for name, words in {
        "yes": _YES,
        "no": _NO,
        "habit": """always|every|daily|constantly|usually|often|sometimes|still|already|since|too
            |also|even""",
        "instead": """prefer|rather|instead|just|only|used to|anymore|wish|stopped|quit|gave up|yet
            |less|waste""",
        "condition": "if|unless|as long as|when",
        "hedge": """depends|maybe|idk|dont know|not sure|might|wonder|question|know|see|guess|both
            |either""",
        "keen": "love|loved|best|favou?rite|great|good|amazing|enjoy|need|must|should|please|lets",
        "affirms": "(?:i|it|we|they) (?:do|did|have|am|is|was|can|will|does|are)|ive|its|im",
        "denies": rf"(?:i|it|we|they|im|its|ive) (?:\w+ )?{NEGATION}",
        "but": "but|though|although",
        "asks": "^(?:what|who|why|how|where|which|is|do|are|can|did)",
        "refers": "it|them|one|mine|that",
        "self": "i|im|ive|my|me|we|mine",
        "you": "you|your|u",
    }.items()
}


def said_plainly(text: str, question: str) -> str | None:
    """`yes`, `no` or `unknown`, if the reply says so outright or restates the question."""
    said = [half for part in clauses(text) for half in plain(part).split(" but ") if half]
    unsure = False
    for place, words in enumerate(said[:6]):
        match = _PLAIN.match(words)
        if match and (place == 0 or unsure or match.end() == len(words)):
            if match.lastgroup != "unsure":
                return "unknown" if match.lastgroup == "both" else match.lastgroup
            unsure = True
    signed = [label for label, signs in _SIGNS.items() if any(sign in text for sign in signs)]
    if len(signed) == 1 and len(text) < 20 and len(plain(text).split()) <= 3:
        return signed[0]
    if not said or (unsure and len(said) == 1):
        return "unknown"
    return None if "?" in text or len(said) > 2 else _restated(" ".join(said), question)


def inferred(text: str, question: str) -> str:
    """`yes`, `no` or `unknown`: the likeliest meaning of a roundabout reply."""
    chances = load_classifier(SHIPPED).chances(features(text, question))
    return max(chances, key=chances.__getitem__)


def _restated(said: str, question: str) -> str | None:
    """To `Is it open?`: `open till 5`, `it isn't open`, `it's closed`."""
    asked = [stem(word) for word in plain(question).split() if word not in FUNCTION_WORDS]
    point = [term for term in asked if term not in _WHEN][-1:]
    if (
        not point
        or said.count(" ") > 6
        or _SUPPOSES.search(said)
        or _NEGATION.search(plain(question))
    ):
        return None
    echoed = terms(said)
    same = point[0] in echoed and len(echoed - set(asked) - _WHEN) <= 2
    opposite = any((point[0], term) in _OPPOSITES for term in echoed)
    if same == opposite:
        return None
    return "yes" if same != bool(_NEGATION.search(said)) else "no"


def features(text: str, question: str) -> Features:
    text, question = text[:600], question[-600:]
    words, said = sentiment.tokens(text), plain(text)
    asked, echoed = terms(question), terms(said)
    negated = bool(_NEGATION.search(said))
    tone = sentiment.tone(text)
    leanings = load_classifier(sentiment.SHIPPED).chances(sentiment.features(text))
    asks_too = bool(re.search(r"\b(?:too|wrong|bad|weird|rude)\b", question.lower()))
    denials = (part for part in map(plain, clauses(text)) if _NEGATION.search(part))
    return {
        "bias": 1.0,
        **tone,
        **{label: 1.5 * chance for label, chance in leanings.items()},
        "agrees in tone": 2 * tone["compound"] * sentiment.tone(question)["compound"],
        "tone against too": tone["compound"] * asks_too,
        "asks too": 0.5 * asks_too,
        "negated": negated,
        "opens negated": bool(_NEGATION.search(" ".join(said.split()[:4]))),
        "echo": min(len(asked & echoed), 3) / 3,
        "echo denied": any(terms(part) & asked for part in denials),
        "echo affirmed": bool(asked & echoed) and not negated,
        "opposite": any(word in asked and other in echoed - asked for word, other in _OPPOSITES),
        "asks back": "?" in text,
        "length": min(len(words), 30) / 30,
        **{f"cue:{name}": 0.8 * bool(cue.search(said)) for name, cue in _CUES.items()},
        **bag("first:", [" ".join(words[:n]) for n in (1, 2)], 0.7),
        **bag("w:", words, 1.5),
        **bag("p:", [" ".join(pair) for pair in pairwise(words)]),
        **bag("q:", sentiment.tokens(question), 0.7),
    }
