from dataclasses import replace

import numpy as np
import pytest

from askbot.contracts.records import Post, Question
from askbot.contracts.time import HOUR, MINUTE
from askbot.history import History
from askbot.plugins.strategies.coverage import Coverage
from askbot.testing.situations import situation


def people(plan):
    return [pick.person for pick in plan.picks]


def asking(question, posts, chances=(0.8, 0.8, 0.8), **changes):
    history = History(posts).as_of(0)
    return situation(
        chances, question=Question("q", question, created_at=0), history=history, **changes
    )


def test_it_asks_whoever_answered_such_a_question_not_whoever_put_it():
    posts = [
        Post("1", "p0", -9, "How do I rotate Kafka certificates?", thread="1"),
        Post("2", "p2", -8, "Run renew.sh on the bastion, then restart each broker.", thread="1"),
        Post("3", "p1", -1, "Lunch has arrived"),
    ]
    (pick,) = Coverage().plan(asking("Rotating the Kafka certificate?", posts)).picks
    assert (pick.person, pick.posts) == ("p2", ("2",))
    assert pick.reason == (
        "wrote 1 related post; joined 1 conversation in 30 days; 80% likely to reply in time"
    )


def test_a_group_covers_both_halves_of_a_question():
    topics = {"p0": "kafka", "p1": "kafka", "p2": "terraform"}
    posts = [Post(who, who, -1, f"{topic} runs nightly here") for who, topic in topics.items()]
    posts.append(Post("x", "other", -1, "terraform runs nightly here"))
    both = asking("kafka or terraform?", posts, (0.9, 0.9, 0.7), want=2)
    assert people(Coverage().plan(both)) == ["p0", "p2"]
    assert people(Coverage(variety=0).plan(both)) == ["p0", "p1"]


@pytest.mark.parametrize(
    ("field", "values"),
    [
        ("load", [1, 0, 1]),
        ("helpful", [0, 3, 0]),
        ("unhelpful", [2, 0, 2]),
        ("referred", [False, True, False]),
    ],
)
def test_what_outweighs_a_slightly_better_chance(field, values):
    plain = situation([0.8, 0.7, 0.8])
    assert people(Coverage().plan(plain)) == ["p0"]
    changed = replace(plain, candidates=replace(plain.candidates, **{field: np.array(values)}))
    assert people(Coverage().plan(changed)) == ["p1"]


def test_it_gives_each_wave_its_turn_and_then_moves_on():
    assert Coverage().plan(situation([0.8, 0.7])).look_again == 15 * MINUTE
    silent = situation([0.7], waiting=[0.2])
    early = Coverage().plan(replace(silent, now=14 * MINUTE))
    assert (people(early), early.look_again) == ([], 15 * MINUTE)
    assert people(Coverage().plan(replace(silent, now=15 * MINUTE))) == ["p0"]


def test_a_pass_is_followed_at_once():
    assert people(Coverage().plan(situation([0.7], asked=["passed"], now=MINUTE))) == ["p0"]


def test_nobody_is_asked_when_it_is_too_late_to_reply():
    late = Coverage().plan(situation([0.7], waiting=[0.1], now=HOUR - MINUTE))
    assert (people(late), late.look_again) == ([], None)


def test_a_wave_grows_with_poor_chances_but_leaves_asks_for_later_waves():
    assert len(Coverage().plan(situation([0.2] * 30)).picks) == 3
    assert len(Coverage().plan(situation([0.2] * 9, room=6)).picks) == 2
    assert len(Coverage().plan(situation([0.2] * 9, room=3)).picks) == 1
    assert len(Coverage().plan(situation([0.2] * 9, room=3, want=3)).picks) == 3


def test_it_stops_when_done_and_says_when_the_pool_is_too_small():
    assert not Coverage().plan(situation([0.8], replies=1)).picks
    assert not Coverage().plan(situation([0.8], settled=True)).picks
    assert "0 people" in Coverage().plan(situation([])).shortfall
    short = Coverage().plan(situation([0.8], want=2))
    assert (people(short), short.shortfall) == (
        ["p0"],
        "2 more replies wanted, from 1 person in reach",
    )


def test_an_early_answer_in_a_very_long_thread_still_counts():
    posts = [
        Post("1", "p0", -999, "How do I rotate Kafka certificates?", thread="1"),
        Post("2", "p2", -998, "Run renew.sh on the bastion, then restart each broker.", thread="1"),
        *(Post(f"x{n}", f"fan{n}", n - 900, "+1", thread="1") for n in range(200)),
    ]
    assert Coverage().plan(asking("Kafka certificates?", posts)).picks[0].posts == ("2",)
