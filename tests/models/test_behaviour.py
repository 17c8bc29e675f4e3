from dataclasses import replace as changed

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from askbot.contracts.records import Outcome, Post
from askbot.contracts.time import DAY, HOUR
from askbot.history import History
from askbot.history.archive.files import load_history, read_asks
from askbot.models import built_in
from askbot.models.mahmud.features import paper_features
from askbot.models.response.behaviour import behaviour_features
from askbot.models.response.default import REMARK, gather_examples
from askbot.models.response.labels import (
    Rule,
    between_strangers,
    known_at,
    members_asks,
    rule_behind,
)
from askbot.models.response.model import describe_asks
from tests.models.oracle import Oracle
from tests.support import shared

PEOPLE = ["ann", "bob", "cy", "nobody"]
moments = st.builds(
    lambda day, second: 1.7e9 + day * DAY + second * 97, st.integers(0, 3), st.integers(0, 60)
)


@st.composite
def posts(draw):
    size, people = draw(st.integers(0, 25)), st.sampled_from(PEOPLE[:3])
    ids = st.none() | st.integers(0, size).map(str)
    one = st.builds(
        Post,
        id=st.just(""),
        author=people,
        created_at=moments,
        text=st.sampled_from(["why?", "we talked about it", ""]),
        channel=st.sampled_from("xy"),
        thread=st.sampled_from([None, "0", "1"]),
        reply_to=ids,
        mentions=st.lists(people, max_size=2).map(tuple),
        repost=st.sampled_from([False, False, False, True]),
        media=st.booleans(),
    )
    return [replace(draw(one), id=str(number)) for number in range(size)]


def assert_like_oracle(written, people, times, channels):
    found = behaviour_features(History(written).everything(), people, np.array(times), channels)
    oracle = Oracle(written)
    for row, ask in zip(found.values, zip(people, times, channels, strict=True), strict=True):
        expected = {name: float(value) for name, value in oracle.features(*ask).items()}
        assert dict(zip(found.names, row, strict=True)) == pytest.approx(expected, abs=1e-7)


@given(posts(), st.lists(moments, min_size=4, max_size=4))
def test_features_follow_the_formulas(written, times):
    assert_like_oracle(written, PEOPLE, times, ["x", "y", "new", "x"])


def test_features_follow_the_formulas_past_every_limit():
    random = np.random.default_rng(0)
    written = [
        Post(str(n), "ann", 1e9 + n * 900, "ok", "x", mentions=("bob",) * int(random.integers(2)))
        for n in range(500)
    ]
    written += [Post(f"b{n}", "bob", 1e9 + n * 5003, "so?", mentions=("ann",)) for n in range(90)]
    times = np.linspace(1e9 + 1, 1e9 + 6 * DAY, 270).round().tolist()  # more than one block
    assert_like_oracle(written, ["ann", "bob", "bob"] * 90, times, ["x"] * 270)


@pytest.mark.parametrize("describe", [behaviour_features, paper_features])
@given(written=posts(), now=moments)
def test_deleting_the_future_changes_nothing(describe, written, now):
    past = History(post for post in written if post.created_at < now)
    whole, cut = (
        describe(h.everything(), PEOPLE, now, ["x"] * 4) for h in (History(written), past)
    )
    assert np.isfinite(whole.values).all()
    assert np.array_equal(whole.values, cut.values)


def test_deleting_the_future_changes_no_real_prediction():
    folder = shared("data/communities/forum-urho3d")
    history, asks = load_history(folder), read_asks(folder / "asks-test.csv")[::-150]
    chances = built_in()(describe_asks(behaviour_features, history.everything(), asks))
    for ask, expected in zip(asks, chances, strict=True):
        history.remove([post.id for post in history if post.created_at >= ask.asked_at])
        found = built_in().forecast(history.everything(), [ask.person], ask.asked_at, [ask.channel])
        assert found.hazards[0] == pytest.approx(expected)


@pytest.mark.parametrize("describe", [behaviour_features, paper_features])
@given(written=posts(), data=st.data())
def test_a_history_that_grew_gives_what_a_fresh_one_does(describe, written, data):
    written = [replace(p, created_at=p.created_at + n / 100) for n, p in enumerate(written)]
    grown = History([Post("gone", "bob", 1.7e9, "you?", mentions=("ann", "cy"))])
    for post in data.draw(st.permutations(written)):
        grown.add([replace(post, text="draft?", mentions=("bob",))])
        describe(grown.everything(), PEOPLE, 2e9)
        grown.add([post])
    grown.remove(["gone"])
    now = 1.7e9 + 4 * DAY
    live, fresh = (describe(h.everything(), PEOPLE, now) for h in (grown, History(written)))
    assert live.values == pytest.approx(fresh.values)


@pytest.mark.parametrize("describe", [behaviour_features, paper_features])
def test_private_posts_inform_only_their_audience(describe):
    public = [Post("1", "ann", 10, "hello")]
    private = [
        Post("2", "bob", 20, "ann?", mentions=("ann",), audience="board"),
        Post("3", "ann", 30, "yes", reply_to="2", audience="board"),
    ]
    history = History(public + private)
    views = (History(public).as_of(50), history.as_of(50), history.as_of(50, ["board"]))
    without, outside, inside = (describe(view, ["ann"], 50).values for view in views)
    assert np.array_equal(without, outside)
    assert not np.array_equal(outside, inside)


TALK = [
    Post("1", "ann", 0, "bob, why?", "x", mentions=("bob",)),
    Post("2", "bob", 30, "something else", "x"),
    Post("3", "bob", 90, "because", "x", mentions=("ann",)),
    Post("4", "bob", 100, "does that help?", "x", reply_to="1", mentions=("cy",)),
    Post("5", "cy", 200, "either of you?", "x", mentions=("ann", "bob")),
    Post("6", "cy", 300, "see `a ? b : c`", "x", mentions=("ann",)),
    Post("7", "cy", 3 * DAY, "and now?", "x", mentions=("bob",)),
    Post("8", "ann", 3 * DAY + HOUR, "too late", "x", mentions=("bob",)),
]


def test_members_questions_label_themselves():
    view = History(TALK).everything()
    asks = members_asks(view)
    assert asks == [
        Outcome("bob", 0, "x", replied_after=90),
        Outcome("ann", 100, "x"),
        Outcome("bob", 3 * DAY, "x", watched=HOUR),
    ]
    assert between_strangers(view, asks).tolist() == [True, False, False]
    assert members_asks(changed(view, now=0)) == []


def four_exchanges(text, start):
    """Bob, addressed, writes to the asker, in the thread, to that very post, or not at all."""
    for n in range(4):
        at, said = start + n * 3 * DAY, f"{start}-{n}"
        yield Post(said, f"asker{said}", at, text, thread=said, mentions=("bob",))
        how = [{"mentions": (f"asker{said}",)}, {"thread": said}, {"reply_to": said}, {}][n]
        yield Post(f"re-{said}", "bob", at + 60, "well", **how)


@pytest.mark.parametrize(
    ("rule", "replied"),
    [
        (Rule.TO_ASKER_OR_IN_THREAD, [True, True, True, False]),
        (Rule.TO_ASKER, [True, False, True, False]),
        (Rule.IN_THREAD, [False, True, False, False]),
        (Rule.TO_POST, [False, False, True, False]),
    ],
)
def test_remarks_are_labelled_as_the_given_asks_are(rule, replied):
    view = History([*four_exchanges("so.", 0), *four_exchanges("so?", 20 * DAY)]).everything()
    asks = [
        Outcome("bob", (20 + 3 * n) * DAY, replied_after=60 if did else None)
        for n, did in enumerate(replied)
    ]
    assert members_asks(view, rule=rule)[:3] == asks[:3]
    examples = gather_examples(view, asks)
    to_bob = (examples.sorts == REMARK) & (examples.times % DAY == 0)
    assert examples.waits.replied[to_bob].tolist() == replied


def test_asks_that_no_member_made_leave_the_usual_rule():
    view = History(four_exchanges("so?", 0)).everything()
    assert rule_behind(view, [Outcome("bob", 5)]) is Rule.TO_ASKER_OR_IN_THREAD


def test_a_reply_after_the_split_is_not_yet_known():
    asks = [Outcome("a", 0, replied_after=10), Outcome("b", 0, replied_after=99), Outcome("c", 50)]
    assert known_at(asks, 50) == [asks[0], Outcome("b", 0, watched=50)]
