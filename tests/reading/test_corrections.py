from msgspec.structs import replace

from askbot.config.plugins import load_answer_kind
from askbot.contracts.answers import Reading, Reply
from askbot.contracts.records import Question
from askbot.reading import understand, voices

QUESTION = Question("q", "How long was the wait?")
DURATION, TEXT = load_answer_kind("duration"), load_answer_kind("text")


def said(kind, *texts):
    question = Question("q", "How do I renew the certificates?") if kind is TEXT else QUESTION
    read = (understand(text, question, kind) for text in texts)
    return [
        Reply(id=f"r{n}", author="ann", at=n, text=r.text, intent=r.intent, reading=r.reading)
        for n, r in enumerate(read)
    ]


def heard(kind, replies):
    return [(voice.reading.value, voice.cites) for voice in voices(replies, QUESTION, kind)]


def test_the_latest_value_stands_whatever_order_replies_arrive_in():
    replies = said(DURATION, "10 min", "sorry, I meant 40", "thanks!")
    assert heard(DURATION, replies) == heard(DURATION, replies[::-1]) == [(2400, ("r1",))]


def test_a_retraction_removes_the_voice_until_they_answer_again():
    assert heard(DURATION, said(DURATION, "10 min", "oops, wrong airport")) == []
    assert heard(TEXT, said(TEXT, "Use Vault", "Sorry, ignore that")) == []
    assert heard(DURATION, said(DURATION, "10 min", "scratch that", "5 min")) == [(300, ("r2",))]


def test_advice_adds_up_unless_it_is_taken_back():
    both = said(TEXT, "Use Vault", "Ignore that warning it prints")
    assert heard(TEXT, both) == [("Use Vault\nIgnore that warning it prints", ("r0", "r1"))]
    corrected = said(TEXT, "Use Vault", "Actually, you also need to restart it")
    assert heard(TEXT, corrected) == [
        ("Use Vault\nActually, you also need to restart it", ("r0", "r1"))
    ]
    replaced = said(
        TEXT, "Use Vault", "Scratch that. Open the admin page and click Renew, then restart"
    )
    assert heard(TEXT, replaced) == [
        ("Scratch that. Open the admin page and click Renew, then restart", ("r1",))
    ]


def test_an_edit_replaces_its_original():
    original, edit = said(DURATION, "10 min", "no idea")
    assert heard(DURATION, [original, replace(edit, id=original.id)]) == []


def test_a_stored_reading_is_trusted():
    [reply] = said(DURATION, "scratch that")
    assert heard(DURATION, [replace(reply, reading=Reading(90.0))]) == [(90, ("r0",))]
