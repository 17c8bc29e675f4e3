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
    whole = [sentence for sentence in ranked if len(_words(sentence.text)[0]) > 2]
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
    """A word's share of the sentences, short ones counting more, and up to trebled for a verdict."""
    shares: dict[str, float] = defaultdict(float)
    uses: Counter[str] = Counter()
    verdicts: Counter[str] = Counter()
    total = 0.0
    for sentence in said:
        stems, weights, judged = _words(sentence.text)
        brevity = max(len(stems), 5) ** -0.5
        total += brevity
        uses.update(weights.keys())
        verdicts.update(judged)
        for word, weight in weights.items():
            shares[word] += brevity * weight
    boosts = {word: 1 + min(2, 5 * verdicts[word] / (uses[word] + 2)) for word in shares}
    return {w: (min(0.95, boosts[w] * share / total), 0.0) for w, share in shares.items()} | _GLUE


def _fit(stems: list[str], chances: Chances) -> float:
    once = sum(chances[word][0] for word in dict.fromkeys(stems))
    twice = sum(chances[word][1] for word in ("the", "is", "and") if stems.count(word) > 1)
    return (once + twice) / (len(stems) + _SUMMARY_WORDS)
