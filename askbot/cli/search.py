"""Find the answer that already exists: search."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .common import (
    AsJson,
    HistoryFile,
    Public,
    Renames,
    print_json,
    print_table,
    progress,
    read_history,
    say,
)

if TYPE_CHECKING:
    from askbot.contracts.records import Post
    from askbot.history import History
    from askbot.history.search import Found

commands = typer.Typer()

EncoderName = Annotated[
    str,
    typer.Option(
        "--encoder", help="An encoder's name, a folder that holds MiniLM, or none for words alone."
    ),
]


@commands.command()
def search(
    history: HistoryFile,
    questions: Annotated[
        Path, typer.Option(help="JSON Lines or CSV: id, text, and perhaps created_at.")
    ],
    top: Annotated[int, typer.Option(min=1, max=100, help="Threads for each question.")] = 3,
    encoder: EncoderName = "minilm",
    renames: Renames = None,
    public: Public = None,
    as_json: AsJson = False,
) -> None:
    """Find the earlier threads that may answer each question."""
    from askbot.offline.searching import as_questions, open_encoder, prepare, search_before

    asked, chosen = as_questions(questions), open_encoder(encoder)
    posts = read_history(history, renames, public)
    with progress("Indexing") as done:
        prepare(posts, chosen, done)
    for question in asked:
        found = search_before(posts, question, top)
        if as_json:
            rows = [
                {"thread": f.thread, "posts": [post.id for post in f.answers], "sure": f.sure}
                for f in found
            ]
            print_json({"id": question.id, "found": rows})
            continue
        say(f"{question.id}: {_cut(question.text)}", "bold")
        if found:
            print_table(("Thread", "Asked", "Answers"), (_row(posts, thread) for thread in found))
        else:
            say("No earlier thread is like it.")
        say()


def _row(history: "History", found: "Found") -> tuple[str, str, str]:
    verdict = "answered already" if found.sure else "related"
    answers = "\n".join(_said(history, post) for post in found.answers)
    asked = "" if found.opener in found.answers else _cut(found.opener.text)
    return f"{found.thread}\n{verdict}", asked, answers


def _said(history: "History", post: "Post") -> str:
    from askbot.contracts.time import iso

    name = history.everything().person(post.author).label
    return f"{name}, {iso(post.created_at)[:10]}: {_cut(post.text)}"


def _cut(text: str, most: int = 160) -> str:
    line = " ".join(text[: 10 * most].split())
    return line if len(line) <= most else f"{line[: most - 1]}…"
