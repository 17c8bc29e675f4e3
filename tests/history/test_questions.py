from askbot.contracts.records import Post, Question
from askbot.contracts.time import DAY, WEEK
from askbot.history import History
from askbot.history.archive.files import load_history, read_answerers, read_questions
from askbot.history.questions import conversation_of, real_replies
from askbot.reading.requests import find_questions
from tests.support import shared

ASKED = "How do we rotate the certificates?"


def test_with_threads_only_joining_counts():
    history = History(
        [
            Post("q", "ann", 0, ASKED, "ops"),
            Post("1", "ann", 5, "And is there a script for it?", "ops", "q"),
            Post("2", "bo", 10, "Run renew", "ops", "q"),
            Post("3", "bo", 20, "Then restart", "ops", "q"),
            Post("4", "cy", 30, "@ann lunch", "ops", mentions=("ann",)),
            Post("5", "di", 2 * DAY, "Late, but yes", "ops", "q"),
        ]
    )
    [question] = find_questions(history)
    assert real_replies(history, question, DAY) == {"bo": history.get("2")}
    assert conversation_of(history, question) == ("q", "1", "2", "3", "5")


def test_without_threads_addressing_the_asker_there_soon_counts():
    history = History(
        [
            Post("q", "ann", 0, ASKED, "ops"),
            Post("1", "bo", 10, "Nice weather", "ops"),
            Post("2", "cy", 20, "@ann run renew", "ops", mentions=("ann",)),
            Post("3", "di", 30, "@ann lunch", "food", mentions=("ann",)),
            Post("4", "ed", 2 * DAY, "@ann hello", "ops", mentions=("ann",)),
            Post("5", "ed", 99 * DAY, "Threads are here", "ops", "5"),
        ]
    )
    [question] = find_questions(history)
    assert list(real_replies(history, question, WEEK)) == ["cy"]
    assert conversation_of(history, question) == ("q", "1", "2")


def test_a_slack_export_from_before_threads_has_answered_questions():
    history = load_history(shared("data/communities/slack-export.zip"))
    asked = [Question(post.id, post.text) for post in history if "?" in post.text]
    unaddressed = [question for question in asked if not history.get(question.id).mentions]
    assert sum(bool(real_replies(history, question, WEEK)) for question in unaddressed) >= 5


def test_a_real_forums_answerers_are_all_found():
    folder = shared("data/communities/forum-urho3d")
    history, answerers = load_history(folder), read_answerers(folder / "questions.jsonl.gz")
    for question in read_questions(folder / "questions.jsonl.gz"):
        assert set(answerers[question.id]) <= set(real_replies(history, question, WEEK))
