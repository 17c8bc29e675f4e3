"""Soulier et al., Table 2: the authority and the complementarity of each pair of people."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from scipy.special import digamma, entr
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from askbot.contracts.model import Floats, Ints
from askbot.history.retrieval import Matches
from askbot.history.terms import Terms, terms
from askbot.history.text import asks_something
from askbot.models.response.addressing import Addresses

AUTHORITY = ("followers", "following", "likes", "posts", "on_topic", "in_degree", "out_degree")
KINDS = ("video", "picture", "link", "hashtag", "text_only", "positive", "neutral", "negative")
FEATURES = (*AUTHORITY, "topic_distance", *KINDS)

PROFILE_POSTS = 50  # a person's latest, which stand for all that they wrote
TOPIC_POSTS = 1000  # the best matches, which make up "the topic"
TOPICS, VOCABULARY = 10, 400

_VIDEO = re.compile(r"youtube\.com/|youtu\.be/|vimeo\.com/|loom\.com/|\.(?:mp4|mov|webm)\b")
_PICTURE = re.compile(r"imgur\.com/|pic\.twitter\.com/|\.(?:png|jpe?g|gif|webp)\b")
_LINK = re.compile(r"https?://|www\.")
_HASHTAG = re.compile(r"#(?<!\S#)[^\W\d]")
_WORD = re.compile(r"[a-z']+")


@dataclass(frozen=True)
class Profiles:
    """A row for each person."""

    authority: Floats  # a column for each of `AUTHORITY`
    kinds: Floats  # posts of each of `KINDS`
    topics: Floats  # shares of LDA topics
    cosine: Floats  # of the question and the person's distribution of terms


def profiles(matches: Matches, people: Ints) -> Profiles:
    view, source = matches.view, matches.view.source
    topic_rows = matches.best(TOPIC_POSTS)[0]
    writers = source.column("author")[topic_rows]
    targets = Addresses.of(source).target[topic_rows]
    links = set(zip(writers[targets >= 0].tolist(), targets[targets >= 0].tolist(), strict=True))
    out_degree, in_degree = Counter(a for a, _ in links), Counter(b for _, b in links)

    written = view.gather(source.by_author, people)
    authority, kinds, texts = [], [], []
    for code, end, size in zip(people.tolist(), written.ends, written.sizes, strict=True):
        person, on_topic = view.person(source.authors.names[code]), topic_rows[writers == code]
        importance = (person.followers or 0, person.following or 0, person.likes or 0)
        within_topic = (len(on_topic), in_degree[code], out_degree[code])
        authority.append((*importance, person.post_count or size, *within_topic))
        latest = written.rows[end - min(size, PROFILE_POSTS) : end]
        rows = {*latest.tolist(), *on_topic[:PROFILE_POSTS].tolist()}
        read = [_read(source.rows[row].text, source.rows[row].media) for row in rows]
        texts.append(np.frombuffer(b"".join([found for found, _ in read]), "<u4"))
        flags = np.frombuffer(b"".join([flags for _, flags in read]), np.bool_)
        kinds.append(flags.reshape(-1, len(KINDS)).sum(axis=0))
    return Profiles(
        np.maximum(np.array(authority, np.float64), 0),
        np.array(kinds, np.float64),
        *_interests(texts, matches.terms),
    )


def pair_features(people: Profiles) -> Floats:
    """`FEATURES` for every pair: an array of people by people by features."""
    one, other = people.authority[:, None], people.authority[None]
    mean, deviation = (one + other) / 2, np.abs(one - other) / 2
    authority = np.log((mean + 1) / (deviation + 1))  # equation 10; the ones keep equals finite

    one, other = people.kinds[:, None], people.kinds[None]
    kinds = np.abs(one - other) / np.maximum(one + other, 1)  # equation 11; 0 if both are 0

    own = entr(people.topics).sum(axis=1)
    mixed = entr((people.topics[:, None] + people.topics[None]) / 2).sum(axis=2)
    jensen_shannon = np.sqrt(np.maximum(mixed - (own[:, None] + own) / 2, 0) / np.log(2))
    return np.dstack((authority, jensen_shannon, kinds))


@cache
def _valences() -> dict[str, float]:
    return dict(SentimentIntensityAnalyzer().lexicon)


@lru_cache(maxsize=2**16)
def _read(text: str, media: bool) -> tuple[bytes, bytes]:
    """A post's terms, and a byte for each of `KINDS`."""
    lower = text[:2000].lower()
    video = bool(_VIDEO.search(lower))
    picture = bool(_PICTURE.search(lower)) or (media and not video)
    attached = (video, picture, bool(_LINK.search(lower)), bool(_HASHTAG.search(lower)))
    valence = sum(filter(None, map(_valences().get, _WORD.findall(lower))))
    polarity = (valence > 0, valence == 0, valence < 0)
    told = "" if asks_something(text) else lower  # a question shows what one does not know
    return terms(told).tobytes(), bytes((*attached, not any(attached), *polarity))


def _interests(texts: list[Terms], question: Terms) -> tuple[Floats, Floats]:
    """Each person's topics, and the cosine of their terms with the question's."""
    size = len(texts)
    writer = np.repeat(np.arange(size), [len(text) for text in texts])
    pairs, counts = np.unique(
        np.concatenate(texts).astype(np.int64) * size + writer, return_counts=True
    )
    term, writer = np.divmod(pairs, size)
    norms = np.sqrt(np.bincount(writer, counts**2, size) * len(question))
    cosine = np.bincount(writer, counts * np.isin(term, question), size) / np.maximum(norms, 1)

    _, column, users = np.unique(term, return_inverse=True, return_counts=True)
    place = np.argsort(np.argsort(-users, kind="stable"))[column]
    kept = place < VOCABULARY
    documents = np.zeros((size, VOCABULARY))
    documents[writer[kept], place[kept]] = counts[kept]
    return lda(documents), cosine


def lda(documents: Floats, rounds: int = 20) -> Floats:
    """Each document's shares of topics, by variational Bayes (Blei, Ng and Jordan 2003).

    It is fitted afresh to a question's few candidates, which takes milliseconds.
    """
    prior = 1 / TOPICS
    topic_terms = np.random.default_rng(0).gamma(2, 1, (TOPICS, documents.shape[1]))
    mixtures = np.ones((len(documents), TOPICS))
    for _ in range(rounds):
        theta, beta = (
            np.exp(digamma(counts) - digamma(counts.sum(axis=1, keepdims=True)))
            for counts in (mixtures, topic_terms)
        )
        ratio = documents / (theta @ beta + 1e-100)
        mixtures = prior + theta * (ratio @ beta.T)
        topic_terms = prior + beta * (theta.T @ ratio)
    shares: Floats = mixtures / mixtures.sum(axis=1, keepdims=True)
    return shares
