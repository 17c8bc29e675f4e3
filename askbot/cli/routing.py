"""Whom to ask: route."""

from pathlib import Path
from typing import Annotated

import typer

from .common import (
    AsJson,
    HistoryFile,
    ModelFile,
    Public,
    Renames,
    Seed,
    print_json,
    print_table,
    progress,
    read_history,
    say,
)
from .search import EncoderName

commands = typer.Typer()


@commands.command()
def route(
    history: HistoryFile,
    questions: Annotated[
        Path, typer.Option(help="JSON Lines or CSV: id, text, and perhaps author and created_at.")
    ],
    strategy: Annotated[str, typer.Option(help="How to choose, such as craq.")] = "coverage",
    top: Annotated[int, typer.Option(min=1, help="People for each question.")] = 10,
    model: ModelFile = None,
    seed: Seed = 0,
    encoder: EncoderName = "none",
    renames: Renames = None,
    public: Public = None,
    as_json: AsJson = False,
) -> None:
    """Say whom to ask about each question, and why."""
    from textwrap import shorten

    from askbot.history.archive.files import read_questions
    from askbot.offline.routing import Router
    from askbot.offline.searching import open_encoder, prepare

    router, asked = Router.of(strategy, top, model, seed), read_questions(questions)
    chosen, posts = open_encoder(encoder), read_history(history, renames, public)
    if chosen:
        with progress("Indexing") as done:
            prepare(posts, chosen, done)
    for question in asked:
        picks = router.rank(posts, question)
        if as_json:
            people = [{"id": p.person, "reason": p.reason, "posts": p.posts} for p in picks]
            print_json({"id": question.id, "people": people})
            continue
        say(f"{question.id}: {shorten(question.text[:1000], 200)}", "bold")
        if picks:
            named = [posts.everything().person(pick.person).label for pick in picks]
            rows = ((n, p.reason, " ".join(p.posts)) for n, p in zip(named, picks, strict=True))
            print_table(("Ask", "Why", "Their posts"), rows)
        else:
            say("Nobody fits: nothing posted before this question suggests that anyone knows.")
        say()
