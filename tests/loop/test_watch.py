import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from askbot.config.settings import Watch
from askbot.contracts.records import Post
from askbot.loop.monitor.watch import Watcher


def matches(text, post=None, **watch):
    return Watcher({"c": Watch(**watch)}).match(Post("1", "ann", 0.0, text, **post or {}))


@pytest.mark.parametrize(
    ("term", "text", "found"),
    [
        ("airport", "At the AIRPORT!", True),
        ("airport", "airports", False),
        ("jfk", "#JFK's queue", True),
        ("stock price", "the stock\n  price fell", True),
        ("stock price", "out of stock. Price unknown", False),
        ("on-call", "I'm on call", True),
        ("c++", "I write C++ daily", True),
        ("c++", "vitamin c", False),
        (".net", "we use .NET", True),
        (".net", "the net result", False),
        ("café", "Le CAFÉ", True),
        ("straße", "STRASSE", True),
        ("won't boot", "it won’t boot", True),
        ("空港", "成田空港にいます", True),
        ("✈️", "off we go ✈️", True),
    ],
)
def test_terms_match_whole_words_in_any_case(term, text, found):
    assert bool(matches(text, any=[term])) == found


def test_rules_combine():
    watch = {"any": ["line"], "all": ["tsa"], "none": ["pre check"], "channels": ["#Travel"]}
    travel = {"channel": "C1", "channel_name": "travel"}
    assert matches("tsa line", travel, **watch) == [("c", "")]
    assert not matches("line", travel, **watch)
    assert not matches("tsa pre check line", travel, **watch)
    assert not matches("tsa line", {"channel": "random"}, **watch)
    assert not matches("tsa line", travel | {"repost": True}, **watch)
    assert matches("anything", travel, channels=["C1"]) == [("c", "")]


def test_a_post_matches_each_subject_that_it_names():
    subjects = {"JFK": ["jfk", "kennedy airport"], "SFO": [], "LAX": ["lax"]}
    assert matches("Kennedy Airport to sfo", subjects=subjects) == [("c", "JFK"), ("c", "SFO")]
    assert not matches("jfk", any=["line"], subjects=subjects)


def test_each_regular_expression_belongs_to_its_own_campaign():
    watcher = Watcher({"a": Watch(regex=[r"UA\d+", "(x+x+)+y"]), "b": Watch(regex=[r"gate \w\d"])})
    assert watcher.match(Post("1", "ann", 0.0, "ua123" + "x" * 5000)) == [("a", "")]
    assert watcher.match(Post("1", "ann", 0.0, "Gate B7")) == [("b", "")]


WORDS = st.sampled_from(["a", "ab", "b", "é", "c_d", "7"])
TERM = WORDS | st.tuples(WORDS, WORDS).map(" ".join)
RULE = st.tuples(st.lists(TERM, min_size=1), st.lists(TERM))


@given(st.lists(RULE, min_size=1), st.lists(WORDS))
def test_the_index_agrees_with_trying_every_rule(rules, words):
    text = " ".join(words).upper()

    def holds(terms):
        return any(re.search(rf"\b{term}\b", text, re.IGNORECASE) for term in terms)

    watcher = Watcher({str(i): Watch(any=a, none=n) for i, (a, n) in enumerate(rules)})
    expected = [(str(i), "") for i, (a, n) in enumerate(rules) if holds(a) and not holds(n)]
    assert watcher.match(Post("1", "ann", 0.0, text)) == expected
