"""`coverage` on a community that is large enough to learn from."""

import random
import zlib
from dataclasses import replace

import numpy as np
import pytest

from askbot.contracts.encoder import Encoder
from askbot.contracts.records import Post, Question
from askbot.contracts.time import DAY, HOUR
from askbot.history import History
from askbot.models import load_model
from askbot.offline.routing import route, situation_for
from askbot.offline.trials.replaying import replay
from askbot.plugins.strategies.coverage import Coverage

WORDS = {topic: [f"{topic}{n}x" for n in range(60)] for topic in ("kafka", "payroll")}
DAYS = 160
DENTIST = "Which dentist nearby is gentle with children?"


def about(topic, luck):
    return f"Why is {' '.join(luck.sample(WORDS[topic], 12))} broken?"


def posts(days=DAYS):
    """Kim answers on Kafka. Pat answers on payroll, and so does Kim, one time in four."""
    luck = random.Random(0)
    for day in range(days):
        topic, at, thread = ("kafka", "payroll")[day % 2], day * DAY, f"q{day}"
        helper = "kim" if topic == "kafka" or day % 8 == 1 else "pat"
        yield Post(thread, f"asker{day % 9}", at, about(topic, luck), thread=thread)
        yield Post(f"a{day}", helper, at + HOUR, "Restart it, then check the log.", thread=thread)
        yield Post(f"c{day}", f"chatter{day % 5}", at + 2 * HOUR, "Lunch has arrived")


@pytest.fixture(scope="module")
def history():
    return History(posts())


def question(topic, number=0):
    text = about(topic, random.Random(1000 + number))
    return Question(f"{topic}{number}", text, "rae", DAYS * DAY - number * HOUR)


def asking(history, asked, among=None, **changes):
    whole = situation_for(history, asked, load_model(None), 3)
    keep = [n for n, person in enumerate(whole.candidates.people) if among is None or among(person)]
    arrays = {k: v[keep] for k, v in vars(whole.candidates).items() if isinstance(v, np.ndarray)}
    left = replace(whole.candidates, people=[whole.candidates.people[n] for n in keep], **arrays)
    return replace(whole, candidates=left, **changes)


def people(plan):
    return [pick.person for pick in plan.picks]


def test_an_expert_is_saved_for_the_questions_that_suit_them_best(history):
    rush = {"requests": [question("kafka", n) for n in range(1, 16)]}
    without_pat = {"among": lambda person: person != "pat"}
    assert people(Coverage().plan(asking(history, question("payroll"), **without_pat))) == ["kim"]
    spared = asking(history, question("payroll"), **without_pat, **rush)
    plan = Coverage().plan(spared)
    assert (people(plan), plan.nobody_fits) == ([], "busy")
    assert spared.now < plan.look_again < spared.deadline
    assert Coverage().rank(spared, 1)[0].person == "kim"
    assert people(Coverage().plan(replace(spared, own_limits={"kim": 30}))) == ["kim"]
    assert people(Coverage().plan(asking(history, question("kafka"), **rush))) == ["kim"]


def test_nobody_is_asked_in_place_of_the_experts_just_for_being_free(history):
    others = asking(history, question("kafka"), lambda person: person not in ("kim", "pat"))
    assert Coverage().plan(others).nobody_fits == "busy"
    referred = np.array([person == "chatter1" for person in others.candidates.people])
    suggested = replace(others, candidates=replace(others.candidates, referred=referred))
    assert people(Coverage().plan(suggested)) == ["chatter1"]


def test_a_foreign_question_gets_only_a_volunteer(history):
    foreign = asking(history, Question("q", DENTIST, "rae", DAYS * DAY))
    plan = Coverage().plan(foreign)
    assert (people(plan), plan.nobody_fits) == ([], "topic")
    assert route(history, [DENTIST])[0].people == []
    (pick,) = Coverage().plan(replace(foreign, volunteers={"asker3": "looks after teeth"})).picks
    assert (pick.person, pick.grounds) == ("asker3", "looks after teeth")


def test_one_post_on_a_rare_topic_is_enough():
    tip = Post("tip", "dee", (DAYS - 1) * DAY, "My dentist is gentle with children.")
    assert route(History([*posts(), tip]), [DENTIST])[0].people


def test_a_small_community_always_gets_a_shortlist():
    assert route(History(posts(days=30)), [DENTIST])[0].people


class Synonyms(Encoder):
    """Knows that `broker` words mean Kafka."""

    def load(self):
        return "synonyms"

    def encode(self, texts):
        vectors = np.zeros((len(texts), 512), np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            for word in text.replace("broker", "kafka").split():
                vector[zlib.crc32(word.encode()) % 512] += 1
        return vectors


def test_an_encoder_knows_a_topic_in_other_words(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    asked = [question("kafka").text.replace("kafka", "broker"), DENTIST]
    assert [bool(r.people) for r in route(History(posts()), asked)] == [False, False]
    by_meaning = route(History(posts()), asked, encoder=Synonyms())
    assert [bool(r.people) for r in by_meaning] == [True, False]


def test_most_active_counts_threads_joined_and_not_posts():
    talk = [Post(f"t{n}", "loud", DAYS * DAY - n, "Hello", thread="q159") for n in range(1, 99)]
    (found,) = route(History([*posts(), *talk]), [DENTIST], strategy="most-active", top=3)
    assert [(pick.person, pick.reason) for pick in found.people] == [
        ("kim", "joined 18 conversations in 30 days"),
        ("pat", "joined 12 conversations in 30 days"),
        ("loud", "joined 1 conversation in 30 days"),
    ]


@pytest.mark.parametrize(
    "name", ["most-active", "random", "top-k", "craq", "optimal-interval", "net-benefit"]
)
def test_in_a_replay_every_rival_asks_in_waves(name):
    silent = Post("q", "rae", 20 * DAY, question("kafka").text, thread="q")
    trial = replay(History([*posts(days=20), silent]), [Question("q", silent.text)], [name])[name]
    days = [(ask.asked_at - silent.created_at) / DAY for ask in trial.inquiries[0].asked]
    assert days == pytest.approx([0, 1.75, 3.06], abs=0.01)


@pytest.mark.parametrize(
    ("reply", "answered"),
    [("No idea, sorry", 0), ("Run renew.sh on each broker, then restart.", 1)],
)
def test_a_replay_tells_an_answer_from_any_reply(reply, answered):
    asked = Post("q", "rae", DAY, "How do I rotate the certificates?", thread="q")
    said = [Post("0", "kim", 0, "Hello"), asked, Post("a", "kim", DAY + 60, reply, thread="q")]
    totals = replay(History(said), [Question("q", asked.text)], ["coverage"])["coverage"].totals()
    assert (totals["replied"], totals["answered"]) == (1, answered)


def test_a_reply_mistaken_for_a_possible_stop_does_not_silence_its_author_in_a_replay():
    said = [Post("0", "kim", 0, "Hello")]
    for day, reply in ((1, "Déjame en paz, por favor, no quiero más"), (9, "Run renew.sh on it.")):
        said.append(Post(f"q{day}", "rae", day * DAY, f"How do I fix job {day}?", thread=f"q{day}"))
        said.append(Post(f"a{day}", "kim", day * DAY + 60, reply, thread=f"q{day}"))
    asked = [Question(post.id, post.text) for post in said if post.author == "rae"]
    first, second = replay(History(said), asked, ["coverage"])["coverage"].inquiries
    assert first.replies[0].withheld == "private"
    assert [ask.who.person for ask in second.asked] == ["kim"]
