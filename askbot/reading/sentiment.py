"""Whether a text is for or against: VADER's scores and the words themselves, weighed together."""

import re
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path

from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from .classifier import WEIGHTS, Features, bag, load_classifier
from .words import NEGATION, fold, pattern, plain, stem, word_set

SHIPPED = WEIGHTS / "sentiment.npz"
_MAX_CHARACTERS = 600  # VADER's time grows with the square of the length
_TOKEN = re.compile(r"[:;]-?[()dp](?!\w)|[^\W\d_]{1,30}|[^\w\s]")
_INDIFFERENT = pattern(
    r"""(?:its |it is |it was |just )*(?:ok|okay|fine i guess|meh|so so|alright|average
        |mixed(?: feelings)?|some good some bad)"""
)
_NEGATION = re.compile(NEGATION)

# VADER was made for tweets, and lacks many of the words that people judge things with.
_VERDICTS = {
    2.0: word_set("""fast quick speedy snappy reliable accurate roomy spacious comfy cozy cosy tasty
        affordable convenient intuitive sturdy durable stable smooth crisp handy seamless responsive
        sleek polished unbeatable flawless underrated worthwhile"""),
    -2.0: word_set("""slow sluggish laggy buggy flaky clunky glitchy unreliable inaccurate expensive
        pricey overpriced cramped crowded flimsy bland stale overrated bloated outdated unusable
        unintuitive unresponsive crashes crashing mediocre underwhelming smelly filthy ripoff"""),
}


@cache
def _vader() -> SentimentIntensityAnalyzer:
    vader = SentimentIntensityAnalyzer()
    vader.lexicon.update({word: score for score, words in _VERDICTS.items() for word in words})
    vader.emojis.update({"👍": "good", "👎": "bad", "❤": "love", "🔥": "great", "🤮": "awful"})
    return vader


@lru_cache(maxsize=20_000)
def sentiment(text: str, model: Path = SHIPPED) -> str:
    """`positive`, `neutral` or `negative`."""
    if _INDIFFERENT.fullmatch(plain(text)):
        return "neutral"
    compound = tone(text)["compound"] if text.count(" ") < 5 else 0
    if abs(compound) > 0.25:  # a verdict of a few words, which tweets seldom are
        return "positive" if compound > 0 else "negative"
    chances = load_classifier(model).chances(features(text))
    return max(chances, key=chances.__getitem__)


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(re.sub(r"https?://\S+|@\w+", " ", fold(text[:_MAX_CHARACTERS])))


def valence(word: str) -> float:
    """From -4 to 4, by the lexicon of Hutto and Gilbert (2014)."""
    return float(_vader().lexicon.get(word, 0))


def tone(text: str) -> dict[str, float]:
    """VADER's `pos`, `neg` and `compound`."""
    scores = _vader().polarity_scores(text[:_MAX_CHARACTERS].replace("#", ""))
    return {name: scores[name] for name in ("pos", "neg", "compound")}


def features(text: str) -> Features:
    words = tokens(text)
    stems, valences, negated = [], [0.0], 0
    for word in words:
        stems.append(f"not {stem(word)}" if negated and word.isalpha() else stem(word))
        valences.append(valence(word) * (-0.5 if negated else 1) / 4)
        negated = 3 if _NEGATION.fullmatch(word) else max(negated - 1, 0) * word.isalpha()
    letters = [
        f" {word} "[at : at + n]
        for word in words
        for n in (3, 4, 5)
        for at in range(len(word) + 3 - n)
    ]
    return {
        "bias": 1.0,
        **tone(text),
        "best": max(valences),
        "worst": min(valences),
        "last": next((value for value in reversed(valences) if value), 0),
        "flat": 0.5 * (not any(valences)),
        "exclaims": 0.5 * ("!" in text),
        "negates": 0.5 * any(map(_NEGATION.fullmatch, words)),
        **bag("w:", stems),
        **bag("p:", [" ".join(pair) for pair in pairwise(words)], 0.7),
        **bag("c:", letters, 1.5),
    }
