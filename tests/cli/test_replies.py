import json

import pytest

from benchmarks import reading
from tests.support import askbot, shared


def write(folder, *inquiries):
    path = folder / "replies.jsonl"
    path.write_text("".join(json.dumps(inquiry) + "\n" for inquiry in inquiries))
    return path


def inquiry(name, *said):
    replies = [{"author": author, "text": text} for author, text in said]
    return {"id": name, "question": "How long was the wait?", "replies": replies}


def test_a_line_for_each_inquiry_and_a_value_for_each_reply(tmp_path):
    said = ("ann", "5 min"), ("bo", "no idea"), ("ann", "I meant 15"), ("cy", "25 min")
    path = write(tmp_path, inquiry("jfk", *said), inquiry("sfo"))
    output = askbot("synthesize", path, "--kind", "duration", "--json").stdout
    jfk, sfo = map(json.loads, output.splitlines())
    assert (jfk["id"], jfk["value"], jfk["voices"]) == ("jfk", 1200, 2)
    assert [reply["value"] for reply in jfk["replies"]] == [300, None, 900, 1500]
    assert (sfo["id"], sfo["value"], sfo["replies"]) == ("sfo", None, [])


def test_peoples_words_are_shown_as_plain_text(tmp_path):
    path = write(
        tmp_path, inquiry("jfk", ("ann", "Use [bold]north[/bold] \x1b[2J"), ("bo", "谢谢你"))
    )
    output = askbot("synthesize", path, "--kind", "text").stdout
    assert "[bold]north[/bold]" in output
    assert "谢谢你" in output
    assert "\x1b" not in output


@pytest.mark.parametrize(
    ("kind", "replies", "cause"),
    [("duratoin", [], "Did you mean 'duration'"), ("text", [{"body": "hi"}], "line 1")],
)
def test_bad_input_names_its_cause(tmp_path, kind, replies, cause):
    path = write(tmp_path, {"id": "q", "question": "Why?", "replies": replies})
    assert cause in askbot("synthesize", path, "--kind", kind, expect=2).stderr


def test_public_durations_and_wait_times():
    folder = shared("data/replies")
    assert int(reading.durations(folder).split()[0]) >= 80
    assert int(reading.wait_times(folder).split()[0]) >= 29


def test_answers_are_told_from_the_rest():
    counts = reading.role_counts(shared("data/replies"))
    assert counts["non-answers given a value"] <= 0.06 * counts["non-answers"]
    assert counts["right"] >= 0.85 * counts["answers"]
    assert counts["wrong"] <= 0.04 * counts["answers"]
    assert counts["stops missed"] + counts["false stops"] <= 1
