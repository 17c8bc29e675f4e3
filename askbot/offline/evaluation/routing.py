"""How well each strategy guesses who really answered."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from askbot.config.plugins import installed
from askbot.contracts.errors import InputError
from askbot.contracts.time import WEEK
from askbot.history.archive.files import HistorySource, load_history, read_answerers, read_questions
from askbot.history.questions import real_replies
from askbot.models import load_any_model
from askbot.offline.model_option import ModelSource, with_model
from askbot.offline.routing import situation_for

GROUP, RANKED = 5, 10  # precision and recall count the first five people, and MRR the first ten


def score_routing(
    history: HistorySource,
    questions_path: str | Path,
    *,
    strategies: Iterable[str] | None = None,
    model: ModelSource = None,
    seed: int = 0,
) -> dict[str, dict[str, float]]:
    """Each strategy's mean `precision`, `recall`, `f_measure` and `mrr`.

    The right people are a question's `answerers`, or else those who really replied within a week.
    Questions that nobody answered are left out.
    """
    questions, answerers = read_questions(questions_path), read_answerers(questions_path)
    posts, either = load_history(history), load_any_model(model)
    chosen = {
        name: with_model(name, either) for name in strategies or sorted(installed("strategies"))
    }
    scores: dict[str, list[dict[str, float]]] = {name: [] for name in chosen}
    response_model = next(iter(chosen.values()))[1]
    for question in questions:
        if right := answerers.get(question.id) or real_replies(posts, question, WEEK):
            situation = situation_for(posts, question, response_model, RANKED, seed)
            for name, (strategy, _) in chosen.items():
                picks = strategy.rank(situation, RANKED)
                scores[name].append(score_ranking([pick.person for pick in picks], right))
    if not all(scores.values()):
        raise InputError(
            f"{questions_path}: no question has a known answerer; list them in `answerers`,"
            " or use the ids of the questions' posts"
        )
    return {name: mean_scores(each) for name, each in scores.items()}


def score_ranking(ranked: Sequence[str], right: Collection[str]) -> dict[str, float]:
    hits = [person in right for person in ranked[:RANKED]]
    found, offered, wanted = sum(hits[:GROUP]), len(hits[:GROUP]), len(set(right))
    return {
        "precision": found / max(offered, 1),
        "recall": found / wanted,
        "f_measure": 2 * found / (offered + wanted),
        "mrr": 1 / (hits.index(True) + 1) if any(hits) else 0.0,
    }


def mean_scores(scores: Sequence[Mapping[str, float]]) -> dict[str, float]:
    return {metric: sum(each[metric] for each in scores) / len(scores) for metric in scores[0]}
