"""Response models: train, predict and evaluate."""

from pathlib import Path
from typing import Annotated

import typer

from askbot.contracts.errors import InputError, suggest
from askbot.contracts.time import given_span, iso, parse_span, say_span

from .common import (
    AsJson,
    HistoryFile,
    ModelFile,
    Public,
    Renames,
    Seed,
    check_writable,
    print_json,
    print_table,
    progress,
    read_history,
    say,
)

commands = typer.Typer()

KINDS = ("default", "svm", "logistic", "collaboration")
FEW = 100  # asks
SHOWN = 50  # predictions in a table
_PAPER = "For svm and logistic:"
Asks = Annotated[
    Path | None,
    typer.Option(help="A CSV of asks and outcomes. Default: members' questions to each other."),
]
Within = Annotated[str, typer.Option(help="The deadline for a reply, such as 15m, 1h or 2d.")]
Liwc = Annotated[
    Path | None, typer.Option(help="Your own LIWC .dic file, in place of the open word lists.")
]


@commands.command()
def train(
    history: HistoryFile,
    out: Annotated[Path, typer.Option(help="Where to save the model.")],
    asks: Asks = None,
    kind: Annotated[str, typer.Option(help=f"One of: {', '.join(KINDS)}.")] = "default",
    features: Annotated[
        str | None, typer.Option(help=f"{_PAPER} a feature set, such as significant or top-4.")
    ] = None,
    quadratic: Annotated[
        bool, typer.Option("--quadratic", help=f"{_PAPER} add products of features.")
    ] = False,
    benefit: Annotated[float | None, typer.Option(help=f"{_PAPER} an answer's worth (2).")] = None,
    cost: Annotated[float | None, typer.Option(help=f"{_PAPER} a question's cost (1).")] = None,
    within: Annotated[
        str | None, typer.Option(help=f"{_PAPER} the deadline to rank for (1h).")
    ] = None,
    liwc: Liwc = None,
    seed: Seed = 0,
    renames: Renames = None,
    public: Public = None,
) -> None:
    """Fit a model of who will reply, and how soon."""
    from askbot.models.metrics import auc
    from askbot.offline import training

    if kind not in KINDS:
        raise InputError(f"--kind {kind}: there is no such kind. {suggest(kind, KINDS)}")
    check_writable(out, history, asks, liwc)
    if kind == "collaboration":
        from askbot.models.soulier.collaboration import train_collaboration

        if any((asks, features, quadratic, benefit, cost, within, liwc)):
            raise InputError("--kind collaboration learns from the history alone; give only --out")
        train_collaboration(read_history(history, renames, public)).save(out)
        say(f"Saved a collaboration model to {out}. Use it with --strategy craq --model {out}.")
        return
    with progress("Training"):
        model = training.train(
            read_history(history, renames, public),
            asks,
            kind,
            feature_set=features,
            quadratic=quadratic,
            benefit=benefit,
            cost=cost,
            within=within,
            liwc=liwc,
            seed=seed,
        )
    model.save(out)
    say(f"Trained on {model.asks:,} asks and saved to {out}. On asks left out of each fit:")
    rows = []
    for span in ("15m", "1h", "24h"):
        chances, replied = model.held_out(parse_span(span))
        if (area := auc(chances, replied)) is not None:
            rows.append((span, f"{replied.mean():.0%}", f"{area:.3f}"))
    print_table(("Deadline", "Replied", "AUC"), rows)
    if model.asks < FEW:
        say(
            "So few asks say little, and these figures are noisy. The built-in model may do better."
        )


@commands.command()
def predict(
    history: HistoryFile,
    asks: Annotated[Path, typer.Option(help="A CSV with the columns person and asked_at.")],
    model: ModelFile = None,
    within: Within = "1h",
    reasons: Annotated[
        bool, typer.Option("--reasons", help="With --json, add each prediction's reasons.")
    ] = False,
    as_json: AsJson = False,
    renames: Renames = None,
    public: Public = None,
) -> None:
    """Give the chance that each ask gets a reply in time."""
    from askbot.models import load_model
    from askbot.offline import training

    deadline = given_span(within, "--within")
    chosen, rows = load_model(model), training.load_asks(asks)
    posts = read_history(history, renames, public)
    found = training.predict(posts, rows, model=chosen, within=deadline)
    if unknown := sum(posts.authors.get(ask.person) < 0 for ask in rows):
        note = f"{unknown:,} of {len(rows):,} asks go to people who are not in the history"
        typer.echo(f"askbot: {note}; they are scored as newcomers.", err=True)
    lines = [
        (ask.person, iso(ask.asked_at), p) for ask, p in zip(rows, found.p.tolist(), strict=True)
    ]
    why = found.forecast.reasons
    if as_json:
        print_json(
            *(
                {"person": person, "asked_at": at, "p": p}
                | ({"reasons": why(i)} if reasons else {})
                for i, (person, at, p) in enumerate(lines)
            )
        )
        return
    print_table(
        ("Person", "Asked at (UTC)", f"In {say_span(deadline)}", "Why"),
        (
            (person, at[:16].replace("T", " "), f"{p:.0%}", "; ".join(why(i)))
            for i, (person, at, p) in enumerate(lines[:SHOWN])
        ),
    )
    if len(lines) > SHOWN:
        say(f"These are the first {SHOWN} of {len(lines):,}. --json prints them all.", "dim")


@commands.command()
def evaluate(
    history: HistoryFile,
    asks: Asks = None,
    questions: Annotated[
        Path | None, typer.Option(help="Questions on which to score each strategy's routing.")
    ] = None,
    test_on: Annotated[
        Path | None,
        typer.Option(metavar="HISTORY", help="Another community to test the models on."),
    ] = None,
    within: Within = "1h",
    liwc: Liwc = None,
    out: Annotated[
        Path | None, typer.Option(help="Write every table and plot to one HTML file.")
    ] = None,
    seed: Seed = 0,
    as_json: AsJson = False,
    renames: Renames = None,
    public: Public = None,
) -> None:
    """Run the papers' evaluations on your own data."""
    from askbot.history.archive.files import load_history
    from askbot.offline.evaluation import evaluate as run
    from askbot.offline.evaluation.report import tables, verdict, write_report

    if out:
        check_writable(out, history, asks, questions, test_on, liwc)
    with progress("Evaluating") as done:
        results = run(
            read_history(history, renames, public),
            asks,
            questions=questions,
            test_on=test_on and load_history(test_on),
            within=within,
            liwc=liwc,
            seed=seed,
            progress=done,
        )
    if out:
        write_report(results, out, history.name)
    if as_json:
        print_json(results)
        return
    for table in tables(results):
        if table.headline:
            say(table.title, "bold")
            print_table(table.headings, table.rows)
            say(table.note + "\n", "dim")
    for finding in verdict(results):
        say(finding + "\n", "bold")
    say(" ".join(results["notes"]))
    say(f"Wrote {out}." if out else "For every table and plot, add --out report.html or --json.")
