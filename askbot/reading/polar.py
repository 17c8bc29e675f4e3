"""Yes or no. Plain words decide by rule; a classifier reads the roundabout replies."""

import re
from itertools import pairwise
from pathlib import Path

from .classifier import WEIGHTS, Features, bag, load_classifier
from .sentiment import tokens, tone
from .words import NEGATION, clauses, pattern, plain, terms

SHIPPED = WEIGHTS / "yes-no.npz"
_OPENING = """(?:(?:oh+|ah+|um+|uh+|hm+|well|lol|lmao|ha(?:ha)+|omg|honestly|actually|sadly|unfortunately|sorry
    |personally|tbh|hell|heck|fuck|god|but|so|id say|i would say|i think|i guess|thats a|big|hard|a|short answer
    |the answer is|mostly|wait|correction|edit|i meant?) )*"""
_NO = """(?:no+(?! (?:idea|clue|doubt|problem|question|matter|one|wonder|worries|brainer|better)\\b)|no+pe+|na+h+|naw|nay
    |negative|never(?! (?:mind|been better))|no way|false$|n$
    |(?:absolutely|definitely|certainly|probably|of course|obviously|apparently|afraid|guess|think|hope) not
    |not (?:really|at all|yet|anymore|any more|a chance|even|for me|necessarily|usually|likely|quite|today|that i|in the|me)
    |(?:i )?(?:dont|do not) (?:think|believe) so|(?:i )?doubt (?:it|that)|doubtful|unlikely|hardly|rarely|not$
    |(?:i|it|we|they|he|she|there|you) (?:(?:do|does|did|is|was|are|have|has|ca|wo|would)nt|(?:do|does|did|is|am|are|was) not)$
    |(?:its|im|theyre) not$)"""
_YES = """(?:y+e+s+(?:sir)?|ye+a+h*|ye+p+|yu+p+|ya+h?|yas+|ye|yeh|aye|y$|sure(?:ly)?|absolutely|definitely|certainly
    |of course|ofc|indeed|totally|obviously|affirmative|correct|true|exactly|always|for sure|you bet|all the time
    |no doubt|without a doubt|100|most (?:definitely|certainly|likely)|probably$|uh huh|mhm|confirmed|can confirm
    |very much|(?:i )?(?:think|believe|guess|hope) so|(?:seems|looks) (?:so|like it)|why not$|pretty much
    |(?:i|it|we|they|he|she|there|you) (?:sure |really )?(?:do|does|did|is|am|was|are|have|has|can|will|would)$)"""
_UNSURE = """(?:yes and no|yes or no|(?:it |that )?depends|maybe(?= ?$| maybe)|perhaps$|possibly$|not sure|idk|dunno
    |(?:i )?dont know|no idea|no clue|hard to say|who knows|50 50)"""
_PLAIN = pattern(rf"{_OPENING}(?:(?P<unknown>{_UNSURE})|(?P<no>(?:yeah )?{_NO})|(?P<yes>{_YES}))\b")
_ANYWHERE = {"yes": pattern(rf"\b{_YES}\b"), "no": pattern(rf"\b{_NO}\b")}
_SIGNS = {
    "yes": ("👍", "✅", "✔", "💯", "+1", ":thumbsup:"),
    "no": ("👎", "❌", ":-1:", ":thumbsdown:"),
}
_NEGATION = re.compile(rf"\b(?:{NEGATION}|nothing|nobody|none)\b")
_OPPOSITES = [
    set(pair.split("/"))
    for pair in re.split(
        " ",
        "open/close open/shut up/down work/broken long/short busi/quiet busi/empti crowd/empti "
        "good/bad safe/danger easi/hard cheap/expens fast/slow earli/late like/hate love/hate "
        "free/paid hot/cold right/wrong",
    )
]


def read_yes_no(text: str, question: str, model: Path = SHIPPED) -> str | None:
    label = _said_plainly(text)
    if label is None:
        chances = load_classifier(model).chances(features(text, question))
        label = max(chances, key=chances.__getitem__)
    return None if label == "unknown" else label


def _said_plainly(text: str) -> str | None:
    """`yes`, `no` or `unknown`, if the reply opens with it or gives it a clause of its own."""
    said = [words for words in map(plain, clauses(text)) if words]
    unsure = None
    for place, words in enumerate(said[:6]):
        match = _PLAIN.match(words)
        if match and (place == 0 or match.end() == len(words) or words.startswith("but ")):
            if match.lastgroup != "unknown":
                return match.lastgroup
            if "depends" in match[0] or "no" in match[0].split()[1:]:
                return "unknown"
            if later := re.search(r"\bbut (.*)", words):
                return _said_plainly(later[1].replace("but", ""))
            unsure = "unknown"
    signed = [label for label, signs in _SIGNS.items() if any(sign in text for sign in signs)]
    if len(signed) == 1 and len(said) < 2 and len(text) < 16:
        return signed[0]
    return unsure or (None if said else "unknown")


def features(text: str, question: str) -> Features:
    words, said = tokens(text), plain(text[:600])
    parts = [plain(part) for part in clauses(text[:600])]
    asked, echoed = terms(question), terms(said)
    negated = bool(_NEGATION.search(said))
    shared = min(len(asked & echoed), 3) / 3
    echo_denied = any(_NEGATION.search(part) and terms(part) & asked for part in parts)
    feeling, asked_feeling = tone(text), tone(question)["compound"]
    asks_too = bool(re.search(r"\b(?:too|wrong|bad|weird|rude)\b", question.lower()))
    return {
        "bias": 1.0,
        **feeling,
        "agrees in tone": feeling["compound"] * asked_feeling * 2,
        "tone against too": feeling["compound"] * asks_too,
        "asks too": 0.5 * asks_too,
        "negated": negated,
        "opens negated": bool(_NEGATION.search(" ".join(said.split()[:4]))),
        "echo": shared,
        "echo denied": echo_denied,
        "echo affirmed": bool(shared) and not negated,
        "opposite": any(
            pair <= asked | echoed and not pair <= echoed and pair & echoed and not pair <= asked
            for pair in _OPPOSITES
        ),
        "asks back": "?" in text,
        "about self": bool(re.search(r"\b(?:i|im|ive|my|me|we|mine)\b", said)),
        "about you": 0.5 * bool(re.search(r"\b(?:you|your|u)\b", said)),
        "length": min(len(words), 30) / 30,
        f"plainly {_said_plainly(text)}": 1.0,
        **{f"holds {label}": bool(cue.search(said)) for label, cue in _ANYWHERE.items()},
        **bag("first:", [" ".join(words[:n]) for n in (1, 2)], 0.7),
        **bag("w:", words, 1.5),
        **bag("p:", [" ".join(pair) for pair in pairwise(words)]),
        **bag("q:", tokens(question), 0.7),
    }
