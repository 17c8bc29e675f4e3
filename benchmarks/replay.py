"""Real data: what each strategy gets for its asks in `askbot replay`, and who gets a shortlist."""

from pathlib import Path

from askbot.cli.common import print_table
from askbot.contracts.records import Question
from askbot.history import History
from askbot.history.archive.files import load_history, read_questions
from askbot.models.routing.refitting import as_question, open_questions
from askbot.offline.routing import route
from askbot.offline.trials.replaying import replay

from .harness import parser_with_data

COMMUNITIES = ("chat-busy", "forum-urho3d")
STRATEGIES = ("coverage", "most-active", "top-k", "classifier", "craq", "random")


def questions_of(folder: Path, history: History, earlier: bool) -> list[Question]:
    """The archive's listed questions, or else its latest 360; or as many from before those."""
    own = [as_question(p) for p in history.as_of(1e12).posts(open_questions(history.as_of(1e12)))]
    listed = folder / "questions.jsonl.gz"
    latest = read_questions(listed) if listed.exists() else own[:360][::-1]
    start = latest[0].created_at or 0.0
    return [q for q in own if (q.created_at or 0.0) < start][:360][::-1] if earlier else latest


def main() -> None:
    parser = parser_with_data(__doc__)
    parser.add_argument("--community", action="append")
    parser.add_argument("--strategy", action="append")
    parser.add_argument("--earlier", action="store_true", help="the questions to tune on")
    parser.add_argument("--shortlists", action="store_true", help="in place of the replays")
    parser.add_argument("--encoder", default="none", help="for the shortlists")
    arguments = parser.parse_args()
    for name in arguments.community or COMMUNITIES:
        folder = arguments.data / "communities" / name
        history = load_history(folder)
        questions = questions_of(folder, history, arguments.earlier)
        print(f"\n{name}: {len(questions)} questions")
        if arguments.shortlists:
            foreign = read_questions(arguments.data / "routing/questions.jsonl")
            for kind, asked in (("own", questions), ("foreign", foreign)):
                routes = route(history, asked, top=1, encoder=arguments.encoder)
                print(f"{kind}: {sum(bool(r.people) for r in routes) / len(routes):.1%}")
            continue
        trials = replay(history, questions, arguments.strategy or STRATEGIES)
        rows = (
            (strategy, t.replied, sum(t.answered), t.asks, f"{sum(t.answered) / (t.asks or 1):.3f}")
            for strategy, t in trials.items()
        )
        print_table(("Strategy", "Replied", "Answered", "Asks", "Answers per ask"), rows)


if __name__ == "__main__":
    main()
