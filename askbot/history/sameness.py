"""Are two texts surely the same question?

No similarity score can tell: "enable" and "disable", or "staging" and "production", are as close
as a rewording. So this compares the words, and says yes only where nothing that matters differs.
"""

import re
from dataclasses import dataclass

from .terms import stems, words
from .text import own_words, sentences

_FILLER = """
    way best right correct proper easiest need want try go goes able possible idea tip help quick
    question wondering tell something smth somewhere ok okay team folks everyone morning currently
    actually one ur u r plz thx ppl people supposed hows whats wheres ive lot like say done single
    til till per happen ever
"""
# One wording may have such a verb where the other has none, but not a different one.
_LIGHT = "get use make fix solve give keep take put set turn"
_CLIPPED = """
    ack admin app approx auth cert config cred del dep dev dir doc env func gov info init int lib
    maint max mem min param perm pref prod ref reg repo req sec spec stat sub temp var ver vol
"""
_IRREGULAR = {"got": "get", "kept": "keep", "made": "make", "paid": "pay", "took": "take"}
_LIGHT_STEMS = frozenset(stems(_LIGHT.split()))
_FILLER_STEMS = frozenset(stems(_FILLER.split())) | _LIGHT_STEMS
_NEGATION = re.compile(
    r"\b(?:not|no|never|without|w/o|cannot|(?:ca|wo|do|did|does|is|are|was|has)n'?t)(?!\w)"
)
_OPPOSITES = (("on", "off"), ("in", "out"), ("before", "after"), ("up", "down"), ("to", "from"))
_ASKS_FOR = {
    "a reason": r"\bwhy\b|\bhow come\b",
    "a time": r"\bwhen (?:am|is|are|do|does|did|will|was|can|should)\b|\bwhat time\b|\bwhen\W*$",
    "a person": r"\bwho(?:m|se|s)?\b(?! knows)",
    "a place": r"\bwhere'?s?\b",
    "a length": r"\bhow long\b",
    "a frequency": r"\bhow often\b",
    "an amount": r"\bhow (?:much|many)\b",
    "a method": r"\bhow\b(?! (?:long|often|much|many|come)\b)",
    "a judgement": r"(?:^|[.?!,:]\s*)(?:should|must|do (?:i|we) (?:need|have) to)\b",
}
_LONGEST = 600  # characters; in longer posts the details always differ


@dataclass(frozen=True)
class _Wording:
    text: str
    words: list[str]  # that carry its topic, in order
    stems: list[str]
    light_verbs: frozenset[str]

    @classmethod
    def of(cls, text: str) -> "_Wording":
        text = text.casefold().replace("’", "'")
        text = re.sub(r"(?<=\w)#", "sharp", re.sub(r"(?<=\w)\+\+", "plusplus", text))
        plain = words(re.sub(r"\bw/o?(?!\w)|(?<=\w)'s\b", " ", _NEGATION.sub(" ", text)))
        stemmed = stems([_IRREGULAR.get(word, word) for word in plain])
        kept = {
            w: stem for w, stem in zip(plain, stemmed, strict=True) if stem not in _FILLER_STEMS
        }
        return cls(text, list(kept), list(kept.values()), _LIGHT_STEMS.intersection(stemmed))

    def missing_from(self, other: "_Wording") -> set[str]:
        """Its words that the other lacks in any form: inflected, misspelt, shortened or joined."""
        theirs = {*other.stems, *other.contractions()}
        contracted = self.contractions()
        covered = {word for short in other.words for word in contracted.get(short, ())}
        spare = [w for w, s in zip(other.words, other.stems, strict=True) if s not in self.stems]
        return {
            word
            for word, stem in zip(self.words, self.stems, strict=True)
            if not (stem in theirs or word in theirs or word in covered)
            and not any(_variant(*sorted((word, its), key=len)) for its in spare)
        }

    def contractions(self) -> dict[str, list[str]]:
        """Neighbours run together, as in `oncall`, and initials, as in `dnd`, with their words."""
        every = re.findall(r"\w+", self.text)
        pairs, triples = ([every[at : at + n] for at in range(len(every) - n + 1)] for n in (2, 3))
        initials = {"".join(word[0] for word in triple): triple for triple in triples}
        return {"".join(pair): pair for pair in pairs} | initials

    def after(self, word: str) -> set[str]:
        """The stems that follow a word such as `from`."""
        following = re.findall(rf"\b{word} (?:(?:the|an?|my|our) )?(\w+)", self.text)
        return set(stems(following)) & set(self.stems)


def same_question(new: str, earlier: str) -> bool:
    """True only if `new` asks what `earlier` did, in nearly the same words."""
    if new.casefold().split() == earlier.casefold().split():
        return len(words(new)) >= 2
    if len(new) > _LONGEST:
        return False
    asked = _Wording.of(new)
    # The question may be all of the earlier post, its title, or the sentences that ask.
    asking = " ".join(part for part in sentences(own_words(earlier)) if part.endswith("?"))
    forms = (earlier, earlier.strip().partition("\n")[0], asking)
    return any(_alike(asked, _Wording.of(form)) for form in forms if len(form) <= _LONGEST)


def _alike(new: _Wording, earlier: _Wording) -> bool:
    if len(new.words) < 2 or new.missing_from(earlier):
        return False
    dropped = earlier.missing_from(new)
    qualifiers = {
        stem for word in ("in", "on", "for", "with", "from") for stem in earlier.after(word)
    }
    return (
        qualifiers.isdisjoint(stems(list(dropped)))
        and len(dropped) <= len(set(earlier.words)) // 4
        and not any(character.isdigit() for word in dropped for character in word)
        and not _contradict(new, earlier)
    )


def _contradict(one: _Wording, other: _Wording) -> bool:
    """They differ in the small words that search ignores: not, off, before, why, from and to."""
    if bool(_NEGATION.search(one.text)) != bool(_NEGATION.search(other.text)):
        return True
    if one.light_verbs - other.light_verbs and other.light_verbs - one.light_verbs:
        return True
    wanted = [{k for k, cue in _ASKS_FOR.items() if re.search(cue, w.text)} for w in (one, other)]
    # A problem stated without a question word asks why, or how to mend it.
    unstated = not all(wanted) and wanted[0] | wanted[1] <= {"a method", "a reason"}
    if wanted[0] != wanted[1] and not unstated:
        return True
    for first, second in ((one, other), (other, one)):
        mine, theirs = (set(re.findall(r"\w+", wording.text)) for wording in (first, second))
        for word, opposite in _OPPOSITES:
            swapped = word in mine - theirs and opposite in theirs - mine
            if swapped or first.after(word) & second.after(opposite) - second.after(word):
                return True
        # "Convert CSV to JSON" and "convert JSON to CSV".
        ends = [
            set(re.findall(r"(\w+) (?:to|into|than|->) (\w+)", w.text)) for w in (first, second)
        ]
        if any(pair[::-1] in ends[1] - ends[0] for pair in ends[0]):
            return True
    return False


def _variant(short: str, long: str) -> bool:
    """One word in two forms: `recieve`, `cert`, `stg` or `k8s`."""
    if short == f"{long[0]}{len(long) - 2}{long[-1]}":
        return True
    if not (short + long).isalpha() or short[0] != long[0]:
        return False
    if len(short) >= 6 and sorted(short) == sorted(long):
        return True  # letters swapped
    short = short.removesuffix("s") if len(short) > 3 else short
    if long.startswith(short):
        return short in _CLIPPED.split()  # `java` is not short for `javascript`
    no_vowels = not re.search("[aeiou]", short[1:])
    return no_vowels and 2 <= len(short) <= len(long) - 2 and bool(re.match(".*".join(short), long))
