from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from askbot.config.plugins import load_strategy
from askbot.contracts.errors import InputError
from askbot.contracts.records import Post, Question
from askbot.contracts.strategy import OpenAsks
from askbot.contracts.time import DAY
from askbot.history import History
from askbot.plugins.strategies.craq import Craq
from askbot.plugins.strategies.craq_elimination import best_group
from askbot.testing.situations import situation
from benchmarks.routing_literal import literal_group


@given(st.integers(1, 30), st.integers(0, 999), st.booleans())
@pytest.mark.parametrize("prior", ["uniform", "relevance", "inverse"])
def test_elimination_agrees_with_the_equations_written_out(prior, size, seed, tied):
    rng = np.random.default_rng(seed)
    values = (
        rng.choice([0.2, 0.8], (size + 1, size))
        if tied
        else rng.random((size + 1, size)) ** 4 + 1e-3
    )
    cosine, likelihood = values[0], values[1:]
    expected = literal_group(cosine.tolist(), likelihood.tolist(), prior)
    assert best_group(cosine, likelihood, prior).tolist() == expected


def asking(texts, question="How do I rotate kafka certificates?", **changes):
    posts = [Post(f"t{n}", author, -n - 1, text) for n, (author, text) in enumerate(texts)]
    return situation(
        np.linspace(0.1, 0.8, 8),
        question=Question("q", question, created_at=0),
        history=History(posts).as_of(0),
        **changes,
    )


TALK = [
    *[("p1", f"rotate kafka certificates, step {n}") for n in range(5)],
    ("p2", "kafka certificates rotate monthly"),
    ("p3", "how does one rotate kafka certificates?"),
    *[(f"p{n}", "kafka wrote novels about insects, castles, trials and Prague") for n in (4, 5, 6)],
    ("gated", "rotate kafka certificates"),
]


def test_the_group_is_the_eligible_people_who_know_with_three_posts_at_most():
    picks = {pick.person: pick for pick in Craq().plan(asking(TALK)).picks}
    assert set(picks) == {"p1", "p2"}
    assert len(picks["p1"].posts) == 3
    assert picks["p2"].posts == ("t5",)
    assert "group of 2" in picks["p2"].reason


def test_whoever_only_asked_ranks_last():
    assert Craq().rank(asking(TALK), 10)[-1].person == "p3"


def test_the_group_fits_the_goal_and_the_room_and_is_not_asked_over_again():
    assert len(Craq().plan(asking(TALK, want=4)).picks) == 4
    assert len(Craq().plan(asking(TALK, room=1)).picks) == 1
    waiting = OpenAsks(people=["p1"], asked_at=np.zeros(1), chance=np.ones(1))
    assert not Craq().plan(asking(TALK, open_asks=waiting)).picks


def test_a_fresh_post_beats_a_slightly_closer_old_one():
    old, new = Post("o", "p1", -300 * DAY, "kafka tls"), Post("n", "p2", -1, "kafka tls setup")
    now = replace(asking([], "kafka tls"), history=History([old, new]).as_of(0))
    assert Craq(posts=1).rank(now, 1)[0].person == "p2"
    assert Craq(posts=1, half_life="100000d").rank(now, 1)[0].person == "p1"


def test_nobody_one_person_and_unknown_words():
    assert not Craq().plan(situation([])).picks
    assert [pick.person for pick in Craq().plan(asking(TALK[:1])).picks] == ["p1"]
    (pick,) = Craq().plan(asking(TALK, "zyzzyva?")).picks
    assert pick.person == "p7"
    assert "no candidate has written on this" in pick.reason


def test_a_missing_model_is_named(tmp_path):
    with pytest.raises(InputError, match="no such model file"):
        load_strategy({"name": "craq", "model": str(tmp_path / "absent")})
