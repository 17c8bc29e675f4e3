"""Counting and neutralising text, and packing searches."""

import json
import re

import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from askbot.adapters.twitter import queries, text
from askbot.contracts.adapter import Interest
from askbot.contracts.messages import Link, Mention, Message, Quote, Text
from tests.fakes.twitter_search import matches
from tests.support import shared


def vectors(file, group):
    return yaml.safe_load(shared(f"specs/x-text/{file}").read_bytes())["tests"][group]


def render(*parts, **fields):
    return text.render(Message("key", "answer", parts, 0.0, **fields))


def test_weighted_length_agrees_with_every_published_case():
    cases = vectors("validate.yml", "WeightedTweetsWithDiscountedEmojiCounterTest")
    assert len(cases) == 22
    assert [text.weighted_length(case["text"]) for case in cases] == [
        case["expected"]["weightedLength"] for case in cases
    ]


def test_the_edges_of_each_range_weigh_what_the_configuration_says():
    for span in json.loads(shared("specs/x-text/v3.json").read_bytes())["ranges"]:
        edges = (span["start"], span["end"], span["end"] + 1)
        assert [text.weighted_length(chr(point)) for point in edges] == [1, 1, 2]


def test_links_are_found_where_x_finds_them():
    """The exceptions: t.co's own slugs, which the bot never writes, and two Japanese domains."""
    cases = vectors("extract.yml", "urls")
    cases = [case for case in cases if not re.search("//t.co/|xn--は|みんな", case["text"])]
    assert len(cases) > 80
    for case in cases:
        assert [case["text"][slice(*span)] for span in text.urls(case["text"])] == case["expected"]


def test_no_published_mention_link_or_tag_survives_quoting():
    for group, sign in (("mentions", "[@＠]"), ("hashtags", "[#＃]"), ("cashtags", r"\$")):
        for case in vectors("extract.yml", group):
            quoted = render(Quote(case["text"]))
            assert not any(re.search(sign + re.escape(name), quoted) for name in case["expected"])
    for case in vectors("extract.yml", "urls"):
        assert not list(text.urls(render(Quote(case["text"]))))


PIECES = [*"@＠#$./: _", "bob", "com", "http://", "RT", "1"]
WORDS = st.lists(st.sampled_from(PIECES), max_size=10).map("".join)


@settings(max_examples=500)
@given(WORDS, WORDS)
def test_quoted_words_never_mention_tag_or_link(first, second):
    quoted = render(Quote(first), Quote(second))
    assert not re.search(r"[@＠]|(?<!\w)[#$][a-z]", quoted)
    assert not list(text.urls(quoted))


def test_quoted_words_stay_readable():
    words = "@bob paid $5k for C# at #JFK, see https://a.example.com/x or mail me@b"
    assert (
        render(Quote(words)) == "bob paid $5k for C# at JFK, see a[.]example[.]com or mail me(at)b"
    )


def test_only_the_person_replied_to_is_mentioned_and_no_post_is_quoted():
    parts = (Mention("1", "alice"), Text(", "), Mention("2", "bob"), Text(" said "))
    parts += (Link("https://x.com/i/status/5", "so"),)
    assert render(Text("Hi "), *parts, to="1", reply_to="9") == "Hi @alice, bob said so"
    assert render(*parts, to="1", reply_to="9") == "bob said so"
    assert render(*parts) == "alice, bob said so"


def test_campaigns_share_one_search_and_their_terms_are_never_syntax():
    wait = Interest(
        campaign="wait",
        terms=("airport", 'OR from:bob") ('),
        excluded=("stock price",),
        subjects={"JFK": ("jfk", "kennedy airport")},
    )
    (query,) = queries.pack([wait, Interest(campaign="tag", terms=("#kafka",))])
    assert matches(query, "At the airport, JFK")
    assert matches(query, "on #kafka")
    for other in ("At the airport", "JFK airport stock price", "RT @bob: #kafka"):
        assert not matches(query, other)
    assert queries.pack([Interest(campaign="regex only")]) == []


TERMS = st.lists(st.text("abc", min_size=8, max_size=40), max_size=30, unique=True).map(tuple)


@given(st.lists(st.tuples(TERMS, TERMS), max_size=3))
def test_packed_searches_fit_and_cover_every_term_and_subject(campaigns):
    interests = [
        Interest(campaign="c", terms=terms, subjects={"s": names} if names else {}, excluded=("x",))
        for terms, names in campaigns
    ]
    packed = queries.pack(interests)
    assert all(len(query) <= 512 for query in packed)
    for terms, names in campaigns:
        for pair in zip(terms or names, reversed(names or terms), strict=False):
            assert any(matches(query, " ".join(pair)) for query in packed)


def test_many_small_campaigns_take_as_few_searches_as_fit():
    interests = [Interest(campaign=str(n), terms=(f"keyword{n:03}",)) for n in range(100)]
    assert len(queries.pack(interests)) == 3  # 100 terms of 14 characters, 512 a search
