import math

import numpy as np
import pytest
from scipy.spatial.distance import jensenshannon

from askbot.contracts.errors import InputError
from askbot.contracts.records import Person, Post
from askbot.contracts.time import DAY
from askbot.history import History
from askbot.history.retrieval import match
from askbot.models import BUILT_IN
from askbot.models.soulier.collaboration import load_collaboration, train_collaboration
from askbot.models.soulier.features import FEATURES, lda, pair_features, profiles


def profiles_of(history, *people):
    return profiles(match(history.everything(), "storm"), history.authors.of(people))


def test_table_2_for_one_pair():
    posts = [
        Post("1", "ann", 1, "wonderful storm https://youtu.be/x #sandy", mentions=("bo",)),
        Post("2", "ann", 2, "storm", media=True),
        Post("3", "bo", 3, "terrible storm"),
        Post("4", "bo", 4, "lunch"),
        Post("5", "bo", 5, "dinner"),
    ]
    people = [Person("ann", followers=100, likes=7), Person("bo", followers=20, likes=7)]
    both = profiles_of(History(posts, people), "ann", "bo")
    assert both.authority.tolist() == [[100, 0, 7, 2, 2, 0, 1], [20, 0, 7, 3, 1, 1, 0]]
    assert both.kinds.tolist() == [[1, 1, 1, 1, 0, 1, 1, 0], [0, 0, 0, 0, 3, 0, 2, 1]]
    assert both.cosine == pytest.approx([2 / math.sqrt(6), 1 / 2])
    pair = dict(zip(FEATURES, pair_features(both)[0, 1], strict=True))
    assert pair["followers"] == pytest.approx(math.log(61 / 41))
    assert (pair["likes"], pair["following"]) == (pytest.approx(math.log(8)), 0)
    assert (pair["video"], pair["neutral"]) == (1, pytest.approx(1 / 3))
    assert pair["topic_distance"] == pytest.approx(jensenshannon(*both.topics, base=2))
    assert np.isfinite(pair_features(both)).all()


def test_lda_puts_like_documents_together():
    documents = np.random.default_rng(0).poisson(np.kron(np.eye(2), np.full((5, 20), 3.0)))
    topics = lda(documents.astype(float))
    within = np.mean([jensenshannon(topics[0], other) for other in topics[1:5]])
    assert within < 0.5 * min(jensenshannon(topics[0], other) for other in topics[5:])


def test_training_learns_who_answers_whom_and_survives_saving(tmp_path):
    posts = []
    for n in range(30):
        at, other = 2 * n * DAY, ["peer", "star"][n % 2]
        posts.append(Post(f"m{n}", "ann", at, "storm news", mentions=(other,)))
        named = ("ann",) if other == "peer" else ()
        posts.append(Post(f"r{n}", other, at + 60, "storm news", mentions=named))
    people = [
        Person("ann", followers=50),
        Person("peer", followers=55),
        Person("star", followers=9**6),
    ]
    history = History(posts, people)
    train_collaboration(history).save(tmp_path / "model")
    model = load_collaboration(tmp_path / "model")
    _, peer, star = model.likelihood(profiles_of(history, "ann", "peer", "star"))[0]
    assert peer > star + 0.25


def test_too_few_mentions_and_the_wrong_kind_of_file_are_explained():
    with pytest.raises(InputError, match="0 answered and 0 unanswered"):
        train_collaboration(History([Post("1", "ann", 0, "hello")]))
    with pytest.raises(InputError, match="not a collaboration model"):
        load_collaboration(BUILT_IN)
