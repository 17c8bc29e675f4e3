"""Real data: how well `coverage`, `craq` and the baselines find the people who can answer."""

import json
import random
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import get_args

import numpy as np
from sklearn.metrics import roc_auc_score

from askbot.cli.common import print_table
from askbot.config.plugins import load_strategy
from askbot.contracts.records import Question
from askbot.contracts.strategy import Situation
from askbot.contracts.time import WEEK
from askbot.history import History
from askbot.history.archive.files import load_history, read_answerers, read_questions
from askbot.history.questions import real_replies
from askbot.models import load_model
from askbot.models.soulier.collaboration import built_in, fit_collaboration, mention_pairs
from askbot.offline.evaluation.routing import GROUP, RANKED, mean_scores, score_ranking
from askbot.offline.routing import situation_for
from askbot.plugins.strategies.craq import Craq
from askbot.plugins.strategies.craq_elimination import Prior
from askbot.reading.requests import find_questions

from .harness import data_folder
from .routing_baselines import Baselines

Case = tuple[History, Question, Collection[str]]
ANONYMOUS = "u8"  # a shared account


def judged_pools(data: Path) -> Iterator[Case]:
    """Each question with its own pool, shuffled and unlabelled, and the authors of good posts."""
    pools = defaultdict(list)
    for line in (data / "routing/posts.jsonl").read_text(encoding="utf-8").splitlines():
        if (post := json.loads(line))["author"] != ANONYMOUS:
            pools[post.pop("judged_for")].append(post)
    for question in read_questions(data / "routing/questions.jsonl"):
        pool = pools[question.id]
        random.Random(0).shuffle(pool)
        if good := {post["author"] for post in pool if post.pop("label") == "Good"}:
            yield load_history(pool), question, good


def forum(data: Path) -> Iterator[Case]:
    folder = data / "communities/forum-urho3d"
    history, answerers = load_history(folder), read_answerers(folder / "questions.jsonl.gz")
    for question in read_questions(folder / "questions.jsonl.gz"):
        yield history, question, answerers[question.id]


def chat(data: Path) -> Iterator[Case]:
    history = load_history(data / "communities/chat-gitter")
    found = ((history, q, real_replies(history, q, WEEK)) for q in find_questions(history)[-800:])
    yield from [case for case in found if case[2]][-300:]


def rankings(situation: Situation) -> Iterator[tuple[str, Sequence[str], int]]:
    """Each method's people, and how many of them it would recommend as a group."""
    size = Craq().group(situation)[1]
    for name in ("coverage", "most-active", "top-k", "random"):
        yield name, [pick.person for pick in load_strategy(name).rank(situation, RANKED)], size
    for prior in get_args(Prior):
        picks, own_size = Craq(prior=prior).group(situation)
        yield f"craq, {prior}", [pick.person for pick in picks], own_size
    other = Baselines(situation)
    community = other.sm()
    yield "MMR", other.mmr(), size
    yield "U", other.u(), 1
    yield "CRAQ-TR", other.craq_tr(), size
    yield "SM", community, len(community)
    yield "STM", other.stm(), size
    yield "BM25 votes", other.bm25_votes(), size


def report(title: str, cases: Iterator[Case]) -> None:
    scores = defaultdict(list)
    for history, question, right in cases:
        situation = situation_for(history, question, load_model(None), RANKED)
        for name, people, size in rankings(situation):
            group = [person in right for person in people[:size]]
            scores[name].append(
                {
                    "first five": sum(person in right for person in people[:GROUP]) / GROUP,
                    "MRR@10": score_ranking(people, right)["mrr"],
                    "group size": len(group),
                    "group precision": sum(group) / max(len(group), 1),
                    "group F": 2 * sum(group) / (len(group) + len(right)),
                }
            )
    ours = scores["coverage"]
    print(f"\n{title}: {len(ours)} questions")
    rows = ([name, *(f"{v:.3f}" for v in mean_scores(s).values())] for name, s in scores.items())
    print_table(["Method", *ours[0]], rows)
    for metric in ("first five", "MRR@10"):
        values = np.array([each[metric] for each in ours])
        halves = f"{values[::2].mean():.3f} and {values[1::2].mean():.3f}"
        error = values.std() / len(values) ** 0.5
        print(f"coverage, {metric}: standard error {error:.3f}; odd and even questions {halves}")


def collaboration(data: Path) -> None:
    """Each community's last 30% of mentions. The built-in model saw the chat's, so is left out."""
    rows = []
    for name in ("chat-gitter", "forum-urho3d", "twitter-charliehebdo"):
        features, answered = mention_pairs(load_history(data / "communities" / name))
        split = len(answered) * 7 // 10
        models = [fit_collaboration(features[:split], answered[:split]), built_in()]
        own, shipped = (roc_auc_score(answered[split:], m.chance(features[split:])) for m in models)
        rows.append((name, f"{own:.3f}", "" if name == "chat-gitter" else f"{shipped:.3f}"))
    print("\nIs a mention answered? AUC of the collaboration model")
    print_table(("Community", "Trained there", "Built in"), rows)


def main(data: Path) -> None:
    report("Qatar Living", judged_pools(data))
    report("Urho3D forum", forum(data))
    report("freeCodeCamp chat", chat(data))
    collaboration(data)


if __name__ == "__main__":
    main(data_folder(__doc__))
