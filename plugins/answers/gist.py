"""The two sentences that best stand for many opinions.

Each word gets a chance of appearing in a short summary. The pair with the highest expected
overlap with such a summary wins: sum of chances / (its words + the summary's), which is half of
an expected F-measure.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations, pairwise

from askbot.reading.sentiment import valence
from askbot.reading.words import FUNCTION_WORDS, plain, stem

from .points import Sentence

_SUMMARY_WORDS = 16
_SHORTLIST = 40
_LINKS = frozenset(["is", "are", "was", "were", "very", "really", "quite", "so", "too"])
# Any plain verdict has these, whatever its subject: the chance of one, and of a second.
_GLUE = {"the": (0.65, 0.35), "is": (0.6, 0.25), "and": (0.55, 0.15)}
_GLUE |= dict.fromkeys(map(stem, ("to", "very", "are")), (0.25, 0.0))
_GLUE |= dict.fromkeys(("it", "of", "a", "in", "but", "was", "for"), (0.15, 0.0))

Chances = dict[str, tuple[float, float]]


def gist(said: Sequence[Sentence]) -> tuple[list[Sentence], list[Sentence]]:
    """The best pair, and every sentence with the most typical first."""
    chances = _chances(said)
    ranked = sorted(said, key=lambda sentence: -_fit(_words(sentence.text)[0], chances))
    whole = list(filter(_stands_alone, ranked))
    shortlist = (whole if len(whole) > 1 else ranked)[:_SHORTLIST]
    pairs = (
        [first, second]
        for first, second in combinations(shortlist, 2)
        if not (first.terms <= second.terms or second.terms <= first.terms)
    )
    best = max(
        pairs,
        key=lambda pair: _fit(_words(pair[0].text)[0] + _words(pair[1].text)[0], chances),
        default=ranked[:1],
    )
    return best, ranked


@lru_cache(maxsize=4096)
def _words(text: str) -> tuple[list[str], dict[str, float], set[str]]:
    """A sentence's stems, how much each counts, and those that give a verdict (`is cheap`)."""
    words = plain(text).split()
    weights = {stem(w): 0.3 if w in FUNCTION_WORDS else 1.2 if valence(w) else 1.0 for w in words}
    verdicts = {stem(b) for a, b in pairwise(words) if a in _LINKS and b not in FUNCTION_WORDS}
    return [stem(word) for word in words], weights, verdicts


def _chances(said: Sequence[Sentence]) -> Chances:
    """A word's share of the sentences, up to trebled if it is mostly a verdict."""
    shares: dict[str, float] = defaultdict(float)
    uses: Counter[str] = Counter()
    verdicts: Counter[str] = Counter()
    for sentence in said:
        _, weights, judged = _words(sentence.text)
        uses.update(weights.keys())
        verdicts.update(judged)
        for word, weight in weights.items():
            shares[word] += weight / len(said)
    chances = {}
    for word, share in shares.items():
        boost = 1 + min(2, 5 * verdicts[word] / (uses[word] + 2))
        ceiling = 0.95 if share > 0.6 else 0.55  # only the subject itself is all but certain
        chances[word] = (min(ceiling, boost * share), 0.0)
    return chances | _GLUE


def _stands_alone(sentence: Sentence) -> bool:
    stems = _words(sentence.text)[0]
    return len(stems) > 2 and stems[-1] not in ("and", "but", "the", "a", "of")


def _fit(stems: list[str], chances: Chances) -> float:
    once = sum(chances[word][0] for word in dict.fromkeys(stems))
    twice = sum(chances[word][1] for word in ("the", "is", "and") if stems.count(word) > 1)
    return (once + twice) / (len(stems) + _SUMMARY_WORDS)
