import json

import numpy as np
import pytest

from askbot import InputError, route
from askbot.config.plugins import installed
from askbot.contracts.records import Person, Post
from askbot.history import History
from askbot.models import BUILT_IN, load_model
from askbot.models.soulier.collaboration import CollaborationModel
from askbot.offline.evaluation.routing import score_routing
from askbot.offline.model_option import with_model
from benchmarks.routing import judged_pools
from tests.support import askbot, shared

POSTS = [
    {"id": "1", "author": "ann", "created_at": 100, "text": "Kafka is down?", "thread": "1"},
    {"id": "2", "author": "bo", "created_at": 200, "text": "Restart Kafka", "thread": "1"},
    {"id": "3", "author": "cy", "created_at": 300, "text": "Lunch is here"},
    {"id": "4", "author": "ann", "created_at": 400, "text": "Kafka again?", "thread": "4"},
    {"id": "5", "author": "di", "created_at": 500, "text": "Kafka needs disk", "thread": "4"},
]
QUESTION = {"id": "q", "text": "Kafka help?", "author": "ann", "created_at": 400}


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def names(routes):
    return [[pick.person for pick in each.people] for each in routes]


@pytest.mark.parametrize("strategy", sorted(installed("strategies")))
def test_every_strategy_gives_reasons_and_never_the_asker_or_the_future(strategy):
    questions = [QUESTION, QUESTION | {"text": ""}, QUESTION | {"created_at": 1}]
    usual, wordless, too_early = route(POSTS, questions, strategy=strategy)
    for found in (usual, wordless):
        assert "bo" in names([found])[0]
        assert set(names([found])[0]) <= {"bo", "cy"}
        assert all(pick.reason for pick in found.people)
    assert not too_early.people


def test_a_question_in_the_archive_takes_its_date_and_author_from_there():
    assert names(route(POSTS, [{"id": "4", "text": "Kafka again?"}])) == [["bo", "cy"]]


def test_plain_texts_and_people_who_may_not_be_asked():
    people = [Person("a", is_bot=True), Person("b", deactivated=True), Person("c", bio="#NoBot")]
    history = History((Post(who, who, 0, "kafka") for who in "abcd"), people)
    assert names(route(history, ["kafka?"])) == [["d"]]


def test_a_model_file_goes_where_its_kind_belongs(tmp_path):
    CollaborationModel(np.arange(17.0)).save(tmp_path / "pairs")
    craq, response = with_model("craq", tmp_path / "pairs")
    assert craq.model.weights[-1] == 16
    assert response is load_model(None)
    assert with_model("craq", BUILT_IN)[1] is not load_model(None)
    with pytest.raises(InputError, match="--strategy craq"):
        route(POSTS, [QUESTION], model=tmp_path / "pairs")


def test_scores_use_answerers_or_else_real_replies(tmp_path):
    listed = write(tmp_path / "a.jsonl", [QUESTION | {"answerers": ["cy", "x", "y", "z"]}])
    expected = {"precision": 1 / 2, "recall": 1 / 4, "f_measure": 1 / 3, "mrr": 1 / 2}
    assert score_routing(POSTS, listed)["coverage"] == pytest.approx(expected)
    posts = [*POSTS[:4], POSTS[4] | {"author": "bo"}]
    assert score_routing(posts, write(tmp_path / "b.jsonl", [POSTS[3]]))["coverage"]["mrr"] == 1
    with pytest.raises(InputError, match="no question has a known answerer"):
        score_routing(POSTS, write(tmp_path / "c.jsonl", [{"id": "q", "text": "Kafka?"}]))


def test_the_command(tmp_path):
    history, questions = write(tmp_path / "p.jsonl", POSTS), write(tmp_path / "q.jsonl", [QUESTION])
    command = ("route", history, "--questions", questions)
    line = json.loads(askbot(*command, "--top", 1, "--json").stdout)
    (person,) = line["people"]
    assert (line["id"], person["id"], person["posts"]) == ("q", "bo", ["2"])
    assert person["reason"].startswith("wrote 1 related post")
    assert "wrote 1 related post" in askbot(*command).stdout
    assert "Did you mean 'craq'" in askbot(*command, "--strategy", "crak", expect=2).stderr


def test_half_of_the_first_five_wrote_a_good_post_on_real_questions():
    shares = [
        np.mean([person in good for person in names(route(pool, [question], top=5))[0]])
        for pool, question, good in judged_pools(shared("data"))
    ]
    assert len(shares) == 92
    assert np.mean(shares) >= 0.5


def test_a_route_skips_the_same_profiles_as_the_gate():
    bios = {"ann": "#NoBot", "bo": "hi #noindex", "cy": "#nobottlenecks"}
    posts = [Post(name, name, 1.0, "Kafka certificates rotate with a script") for name in bios]
    history = History(posts, [Person(name, bio=bio) for name, bio in bios.items()])
    (found,) = route(history, ["How do Kafka certificates rotate?"])
    assert [pick.person for pick in found.people] == ["cy"]


def test_a_reply_shows_knowledge_though_its_question_was_posted_outside_any_thread():
    def post(number, author, text, thread=None):
        return {
            "id": f"p{number}",
            "author": author,
            "created_at": 1.7e9 + 60 * number,
            "text": text,
            "thread": thread,
        }

    posts = [
        post(1, "ann", "Where can I hire a honey extractor?"),
        post(2, "priya", "The association lends one out for a fiver a day.", thread="p1"),
        post(3, "bob", "When is the show?"),
        post(4, "tom", "It is on the second Saturday in September.", thread="p3"),
    ]
    (routed,) = route(posts, ["Where can I hire a honey extractor?"], top=2)
    assert (routed.people[0].person, routed.people[0].posts) == ("priya", ("p2",))
