"""How often search finds the thread that answers a question, beside each half alone."""

import json

import numpy as np
from msgspec.structs import replace

from askbot.contracts.records import Post, Question
from askbot.history import History, retrieval
from askbot.history.archive.files import load_history, read_questions
from askbot.offline.searching import open_encoder, prepare, search_before

from .harness import data_folder, report


def lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def forum(data, until, titled):
    titles = json.loads((data / "earlier/titles.json").read_text("utf-8")) if titled else {}
    posts = load_history(data / "communities/forum-urho3d")
    return History(
        replace(post, text=f"{titles[post.id]}\n{post.text}") if post.id in titles else post
        for post in posts
        if post.created_at < until
    )


def bm25_on_openers(history, questions):
    openers = History(post for post in history if post.thread == post.id)
    views = (openers.as_of(question.created_at or np.inf) for question in questions)
    return [
        [post.id for post in view.posts(retrieval.search(view, question.text, 3)[0])]
        for view, question in zip(views, questions, strict=True)
    ]


def searched(history, questions, encoder):
    prepare(history, encoder)
    return [search_before(history, question) for question in questions]


def compare(name, history, questions, wanted, encoder):
    rivals = [bm25_on_openers(history, questions)] + [
        [[one.thread for one in found] for found in searched(history, questions, each)]
        for each in (None, encoder)
    ]
    shares = (
        np.mean([bool({*got} & {*right}) for got, right in zip(rival, wanted, strict=True)])
        for rival in rivals
    )
    return name, *(f"{share:.3f}" for share in shares)


def main():
    data, encoder = data_folder(__doc__), open_encoder("minilm")
    report([("Right thread in the first three", "BM25", "Words alone", "Meaning and words")])
    asked = read_questions(data / "earlier/asked-before.jsonl")
    linked = [row["answered_in"] for row in lines(data / "earlier/asked-before.jsonl")]
    for name, titled in (("Forum, with titles", True), ("Forum, without", False)):
        history = forum(data, max(question.created_at for question in asked), titled)
        report([compare(name, history, asked, linked, encoder)])

    rows = lines(data / "earlier/reworded.jsonl")
    history = History(
        Post(f"{key}{n}", key, 86400.0 * n + later, row[key], thread=f"question{n}")
        for n, row in enumerate(rows)
        for later, key in enumerate(("question", "answer"))
    )
    same = [Question("", text) for row in rows for text in row["same"]]
    right = [[f"question{n}"] for n, row in enumerate(rows) for _ in row["same"]]
    report([compare("Rewordings", history, same, right, encoder)])
    near = [Question("", row["different"]) for row in rows]
    for name, questions in (("rewordings", same), ("near misses", near)):
        sure = [any(f.sure for f in found) for found in searched(history, questions, encoder)]
        report([(f"Called answered already: {name}", f"{np.mean(sure):.3f}")])


if __name__ == "__main__":
    main()
