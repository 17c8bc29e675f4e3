import json
import os
import shutil
import socket

import pytest

import askbot as library
from askbot.contracts.errors import InputError
from tests.encoders import Thesaurus, minilm_folder
from tests.support import askbot, shared

POSTS = [
    ("q", "ann", "q", "How long do we keep Postgres backups?"),
    ("a", "bo", "q", "35 days of point-in-time recovery, \x1b[31mthen monthly snapshots."),
    ("r", "cy", "r", "Which printer does colour?"),
    ("b", "bo", "r", "The one on the third floor, beside the kitchen."),
]
QUESTIONS = [
    {"id": "same", "text": "how long are postgres backups kept"},
    {"id": "reworded", "text": "How far back can the database be restored?"},
    {"id": "unlike", "text": "My cat scratches the sofa, any tips?"},
    {"id": "too early", "text": "how long are postgres backups kept", "created_at": "2025-01-01"},
]
SURE = [{"thread": "q", "posts": ["a"], "sure": True}]


def write(path, rows):
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return path


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    posts = [
        {"id": id, "author": by, "thread": thread, "text": text, "created_at": f"2026-01-0{n + 1}"}
        for n, (id, by, thread, text) in enumerate(POSTS)
    ]
    return write(tmp_path / "posts.jsonl", posts), write(tmp_path / "questions.jsonl", QUESTIONS)


def run(files, *more, **options):
    return askbot("search", files[0], "--questions", files[1], *more, **options)


def found(result):
    return [json.loads(line)["found"] for line in result.stdout.splitlines()]


def test_the_real_model_finds_a_rewording(files):
    result = run(files, "--json", "--encoder", minilm_folder())
    assert found(result) == [SURE, [SURE[0] | {"sure": False}], [], []]


def test_without_the_hub_it_goes_by_words_and_says_how_to_mend_that(files):
    with socket.socket() as closed:  # bound and not listening, so connections are refused
        closed.bind(("127.0.0.1", 0))
        hub = {"HF_HUB_OFFLINE": "0", "HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}"}
        result = run(files, "--json", env=os.environ | hub)
    assert found(result) == [SURE, [], [], []]
    assert "words alone" in result.stderr and "tokenizer.json" in result.stderr


def test_people_see_who_answered_and_when_as_plain_text(files):
    printed = run(files, "--encoder", "none", env=os.environ | {"COLUMNS": "200"}).stdout
    assert "Answered already, in q" in printed and "bo, 2026-01-02: 35 days" in printed
    assert "No earlier thread is like it." in printed and "\x1b" not in printed


def test_a_wrong_encoder_or_folder_is_named(files, tmp_path):
    assert "minilm" in run(files, "--encoder", "minlm", expect=2).stderr
    with pytest.raises(InputError, match=r"holds no onnx/model_quantized\.onnx"):
        library.search(*files, encoder=tmp_path)
    (tmp_path / "model_quantized.onnx").write_text("<html>Sign in</html>")
    (tmp_path / "tokenizer.json").write_text("{}")
    with pytest.raises(InputError, match="damaged"):
        library.search(*files, encoder=tmp_path)


def test_a_second_run_embeds_only_its_questions_unless_the_model_differs(files, tmp_path):
    first, second, other = Thesaurus(), Thesaurus(), Thesaurus(name="other")
    copy = shutil.copy(files[0], tmp_path / "copy.jsonl")
    results = [
        library.search(posts, ["backups of postgres"], encoder=encoder)
        for posts, encoder in ((files[0], first), (copy, second), (copy, other))
    ]
    assert results[0] == results[1] and results[0][0].found[0].thread == "q"
    assert second.texts == ["backups of postgres"]
    assert len(first.texts) == len(other.texts) == 5


def test_rewordings_are_found_and_near_misses_are_not_called_answered(files):
    rows = list(map(json.loads, shared("data/earlier/reworded.jsonl").read_text().splitlines()))
    posts = [
        {"id": f"{key}{n}", "author": key, "thread": f"question{n}", "text": row[key]}
        | {"created_at": 1.7e9 + 3600 * n + later}
        for n, row in enumerate(rows)
        for later, key in enumerate(("question", "answer"))
    ]
    history, folder = library.load_history(posts), minilm_folder()
    same = library.search(history, [text for row in rows for text in row["same"]], encoder=folder)
    near = library.search(history, [row["different"] for row in rows], encoder=folder)
    right = [
        [f for f in one.found if f.thread == f"question{n // 2}"] for n, one in enumerate(same)
    ]
    assert sum(map(len, right)) >= 0.87 * len(same)
    assert sum(f.sure for hit in right for f in hit) >= 0.25 * len(same)
    assert sum(f.sure for one in near for f in one.found) <= 0.05 * len(near)
