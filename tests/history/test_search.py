import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from askbot.contracts.records import Post
from askbot.history import History
from askbot.history.ranking import rank_threads
from askbot.history.sameness import same_question
from askbot.history.search import search
from askbot.history.threads import embed_to_store, threads_of
from tests.encoders import Thesaurus

QUESTION = "How do we rotate the Kafka certificates?"
ANSWER = "Run the script on the bastion, then restart each node."


def index(history, encoder=None):
    history.encoder = history.encoder or encoder or Thesaurus()
    threads = threads_of(history)
    waiting = threads.waiting(10_000)
    passages = [passage for thread in waiting for passage in threads.passages(thread)]
    threads.fill(waiting, embed_to_store(history.encoder, passages))
    return history


def thread(name, *texts, at=0, **fields):
    return [
        Post(f"{name}{n or ''}", "bo" if n else "ann", at + n, text, thread=name, **fields)
        for n, text in enumerate(texts)
    ]


def found(posts, question=QUESTION):
    results = search(History(posts).as_of(1e6), question)
    return [(one.thread, [post.id for post in one.answers], one.sure) for one in results]


def test_meaning_finds_a_thread_that_shares_no_word():
    history = History([*thread("q", QUESTION, ANSWER), *thread("r", "Who has my mug?", "I do")])
    assert search(history.everything(), "renew broker TLS") == []
    (one,) = search(index(history).everything(), "renew broker TLS")
    assert (one.thread, one.sure) == ("q", False)


def test_a_question_unlike_any_finds_nothing():
    history = index(History(thread("q", QUESTION, ANSWER)))
    for question in ("Where can I buy sourdough?", "", "?", "the"):
        assert search(history.everything(), question) == []
    assert search(History().everything(), QUESTION) == []


@pytest.mark.parametrize(
    "reply",
    [
        "I need this for the staging cluster too",
        "Sure, let me check",
        "on PTO this week",
        "No idea, sorry",
        "Which cluster?",
        "+1",
        "thanks!",
    ],
)
def test_a_thread_in_which_nobody_answered_is_left_out(reply):
    assert found(thread("q", QUESTION, reply)) == []
    assert found(thread("q", QUESTION, reply, ANSWER)) == [("q", ["q2"], True)]


def test_the_askers_own_solution_is_shown_but_is_not_sure():
    asked = Post("q", "ann", 0, QUESTION, thread="q")
    thanks = Post("t", "ann", 1, "Brilliant, worked perfectly", thread="q")
    assert found([asked, thanks]) == []
    assert found([asked, Post("a", "ann", 2, ANSWER, thread="q")]) == [("q", ["a"], False)]


@pytest.mark.parametrize("link", [{"mentions": ("ann",)}, {"reply_to": "q"}, {"thread": "q"}])
def test_an_answer_names_the_asker_replies_to_them_or_joins_their_thread(link):
    posts = [Post("q", "ann", 0, QUESTION), Post("other", "cy", 1, "Pizza arrived downstairs")]
    assert found([*posts, Post("a", "bo", 2, ANSWER, **link)]) == [("q", ["a"], True)]


def test_a_statement_is_related_but_never_sure():
    text = "To rotate the Kafka certificates, run renew.sh on the bastion."
    assert found([Post("a", "bo", 0, text)]) == [("a", ["a"], False)]
    assert found([Post("a", "bo", 0, text, audience="ops")]) == []


def test_small_talk_is_not_embedded_and_the_newest_thread_comes_first():
    chatter = [Post("hi", "cy", 50, "good morning all"), Post("lol", "cy", 51, "thanks!")]
    old, new = thread("q", QUESTION, ANSWER, "thanks!"), thread("r", "Is the VPN down?", at=9)
    encoder = Thesaurus()
    index(History([*old, *chatter, *new]), encoder)
    assert encoder.texts == ["Is the VPN down?", QUESTION, f"{QUESTION}\n{ANSWER}"]


def test_an_edited_question_is_not_found_by_what_it_used_to_mean():
    history = index(History(thread("q", QUESTION, ANSWER)))
    history.add([Post("q", "ann", 0, "Where is the printer?", thread="q")])
    assert search(history.everything(), "renew broker TLS") == []
    assert search(index(history).everything(), "renew broker TLS") == []


texts = st.lists(
    st.sampled_from(["kafka", "certs", "renew", "vpn", "printer", "tls", "disk"]), min_size=4
)
threads = st.lists(st.lists(texts.map(" ".join), min_size=1, max_size=4), min_size=1, max_size=6)


@given(threads, threads, st.integers(0, 5))
def test_the_future_and_the_private_change_no_score(public, private, now):
    posts = [p for n, said in enumerate(public) for p in thread(f"t{n}-", *said, at=n / 10)]
    hidden = [p for n, said in enumerate(private) for p in thread(f"s{n}-", *said, audience="ops")]
    rankings = []
    for stored in ([*hidden, *posts], [post for post in posts if post.created_at < now]):
        view = index(History(stored)).as_of(now)
        ranking = rank_threads(view, "renew the kafka certs")
        rankings.append(dict(zip(view.posts(ranking.openers), ranking.scores, strict=True)))
    assert rankings[0].keys() == rankings[1].keys()
    assert np.allclose([*map(rankings[0].get, rankings[1])], [*rankings[1].values()], atol=1e-3)


@pytest.mark.parametrize(
    ("new", "earlier"),
    [
        ("how do i rotate kafka certs?", QUESTION),
        ("kafka certificate rotation, how?", f"Hi all. {QUESTION} Thanks!"),
        ("where do I recieve parcels", "Where do we receive parcels?"),
        ("k8s ingress logs, where?", "Where are the Kubernetes ingress logs?"),
        ("swap an oncall shift, how", "How do I swap an on-call shift?"),
    ],
)
def test_a_light_rewording_is_the_same_question(new, earlier):
    assert same_question(new, earlier)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (QUESTION, "How do we rotate the Redis certificates?"),
        (QUESTION, "When do we rotate the Kafka certificates?"),
        (QUESTION, "Why do we rotate the Kafka certificates?"),
        (QUESTION, "How often do we rotate the Kafka certificates?"),
        (QUESTION, "Who rotates the Kafka certificates?"),
        (QUESTION, "Should we rotate the Kafka certificates?"),
        (QUESTION, "How do we rotate the Kafka certificates in staging?"),
        ("How do I enable dark mode?", "How do I disable dark mode?"),
        ("How do I turn dark mode on?", "How do I turn dark mode off?"),
        ("Can I deploy with a review?", "Can I deploy without a review?"),
        ("Do I lint before merging?", "Do I lint after merging?"),
        ("How do I convert CSV to JSON?", "How do I convert JSON to CSV?"),
        ("How do I copy from staging to prod?", "How do I copy to staging from prod?"),
        (
            "How do I install Python 3.11 on the runner?",
            "How do I install Python 3.12 on the runner?",
        ),
        ("How do I upgrade Python 2 to 3?", "How do I upgrade Python 3 to 2?"),
        ("Which Java linter do we use?", "Which JavaScript linter do we use?"),
        ("Which C++ compiler do we use?", "Which C# compiler do we use?"),
        ("How long do database backups take?", "How long do we keep database backups?"),
        ("How do I get the office VPN?", "How do I fix the office VPN?"),
        ("Why?", "Why?"),
    ],
)
def test_a_near_miss_is_another_question(one, other):
    assert not same_question(one, other)
    assert not same_question(other, one)


def test_a_reply_with_its_questions_time_is_not_taken_for_the_question():
    posts = [Post("a", "bo", 60, ANSWER, thread="q"), Post("q", "ann", 60, QUESTION, thread="q")]
    assert found(posts) == [("q", ["a"], True)]
