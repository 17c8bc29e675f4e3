import math
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from askbot.contracts.records import Post
from askbot.history import History, retrieval
from askbot.history.retrieval import search, warm
from askbot.history.terms import terms

texts = st.lists(st.sampled_from(["kafka", "broker", "tls", "lunch", "the"]), max_size=6).map(
    " ".join
)


def found(view, query, limit=100):
    rows, scores = search(view, query, limit)
    return {post.id: score for post, score in zip(view.posts(rows), scores, strict=True)}


def plain_bm25(posts, query):
    counts = {post.id: Counter(terms(post.text).tolist()) for post in posts}
    total_length, scores = sum(each.total() for each in counts.values()), Counter()
    for term in set(terms(query).tolist()):
        holders = {key: each for key, each in counts.items() if term in each}
        idf = math.log(1 + (len(posts) - len(holders) + 0.5) / (len(holders) + 0.5))
        for key, each in holders.items():
            length = each.total() * len(posts) / total_length
            scores[key] += idf * each[term] * 2.2 / (each[term] + 1.2 * (0.25 + 0.75 * length))
    return dict(scores)


@given(
    st.lists(
        st.tuples(
            st.integers(0, 30), st.integers(0, 9), texts | st.none(), st.sampled_from(["", "hr"])
        ),
        max_size=40,
    ),
    texts,
)
def test_scores_are_bm25_over_the_view_alone_through_adds_edits_and_deletions(steps, query):
    history, posts = History(), {}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(retrieval, "SEGMENT_POSTS", 8)
        for number, at, text, audience in steps:
            if text is None:
                history.remove([str(number)])
                posts.pop(str(number), None)
            else:
                posts[str(number)] = Post(str(number), "ann", at, text, audience=audience)
                history.add([posts[str(number)]])
            if number % 3:
                warm(history)
        shown = [p for p in posts.values() if p.created_at < 7 and not p.audience and p.id != "0"]
        result = found(history.as_of(7, without=["0"]), query)
    assert result == pytest.approx(plain_bm25(shown, query))


def test_ties_go_to_the_latest_and_the_limit_holds():
    history = History(Post(str(at), "ann", at, "kafka") for at in (2, 3, 1))
    assert list(found(history.everything(), "kafka", limit=2)) == ["3", "2"]


def test_a_full_segment_keeps_its_last_row():
    size = retrieval.SEGMENT_POSTS
    history = History(Post(str(n), "ann", n, "kafka" * (n >= size - 1)) for n in range(size + 1))
    assert set(found(history.everything(), "kafka")) == {str(size - 1), str(size)}


@pytest.mark.parametrize(
    ("text", "query", "matches"),
    [
        ("Rotating CERTIFICATES", "rotate a certificate?", True),
        ("証明書を更新する", "証明書", True),
        ("प्रमाणपत्र बदलें", "प्रमाणपत्र", True),
        ("ask @kafka, see https://example.com/kafka", "kafka", False),
        ("what is this", "what is this", False),
    ],
)
def test_what_counts_as_a_shared_word(text, query, matches):
    assert bool(found(History([Post("1", "ann", 0, text)]).everything(), query)) == matches
