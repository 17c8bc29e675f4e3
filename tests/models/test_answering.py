import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from askbot.contracts.records import Post, Question
from askbot.contracts.time import DAY
from askbot.history import History
from askbot.models.routing.answering import likely_answerers, logistic

TOPICS = ["kafka", "payroll", "printer"]


def community(days, answerer, threads=True):
    """Every day someone asks, one person answers, and `loud` talks to nobody."""
    for day in range(days):
        at, asker, thread = day * DAY, f"new{day % 7}", f"q{day}" if threads else None
        yield Post(f"q{day}", asker, at, f"Why is {TOPICS[day % 3]} broken?", thread=thread)
        yield Post(
            f"a{day}", answerer(day), at + 60, "Restart it", thread=thread, mentions=(asker,)
        )
        yield Post(f"l{day}", "loud", at + 90, "You can use my kafka, payroll and printer blog")


def chances(history, day, text, people):
    question = Question("q", text, created_at=day * DAY)
    return likely_answerers(history.as_of(day * DAY), question, people).chance


def test_it_learns_that_each_topic_has_its_person():
    history = History(community(90, lambda day: TOPICS[day % 3]))
    for topic in TOPICS:
        assert TOPICS[chances(history, 90, f"{topic} is down?", TOPICS).argmax()] == topic


@pytest.mark.parametrize("threads", [True, False])
def test_it_learns_that_talking_about_a_topic_is_not_answering(threads):
    history = History(community(90, lambda day: "helper", threads))
    helper, loud, unknown = chances(history, 90, "kafka blog?", ["helper", "loud", "stranger"])
    assert helper > 0.5 > 0.1 > max(loud, unknown)


def test_later_posts_and_later_questions_change_nothing():
    posts = list(community(150, lambda day: "early" if day < 70 else "late"))
    whole, past = History(posts), History(p for p in posts if p.created_at < 70 * DAY)
    ask = (70, "kafka?", ["early", "late", "loud"])
    chances(whole, 150, "kafka?", ["late"])
    assert chances(whole, *ask) == pytest.approx(chances(past, *ask))


def test_the_regression_matches_scikit_learn():
    rng = np.random.default_rng(0)
    features, counts = rng.normal(size=(500, 3)), rng.uniform(0.5, 2, 500)
    labels = features @ [2, -1, 0] + rng.logistic(size=500) > 1
    theirs = LogisticRegression(C=0.5, tol=1e-8).fit(features, labels, counts)
    expected = [*theirs.coef_[0], *theirs.intercept_]
    assert logistic(features, labels, np.zeros(4), counts) == pytest.approx(expected, abs=1e-3)


def test_a_post_with_a_wrong_date_does_not_stop_the_learning():
    stray = Post("stray", "loud", -20_000 * DAY, "hello")
    history = History([stray, *community(90, lambda day: "helper")])
    assert chances(history, 90, "kafka blog?", ["helper", "loud"]).argmax() == 0
    assert chances(history, 90, "kafka blog?", ["loud"])[0] < 0.1
