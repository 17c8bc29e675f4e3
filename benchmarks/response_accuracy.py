"""Train on each community's earlier asks and test on its later ones."""

import argparse
from pathlib import Path

import numpy as np

from askbot.contracts.time import DAY, HOUR, say_span
from askbot.history.archive.files import load_history, read_asks
from askbot.models import built_in, metrics
from askbot.models.response.survival import Waits
from askbot.offline.evaluation import score_models
from askbot.offline.training import forecast_asks, train

COMMUNITIES = ("chat-gitter", "forum-urho3d", "twitter-charliehebdo")
SMALL = 400


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    folder = parser.parse_args().data / "communities"
    print(
        "| Corpus | Deadline | Model | AUC | 95% | Best fifth | ECE | Strangers | Unseen | Idle |"
    )
    print("|---" * 10 + "|")
    for name in COMMUNITIES:
        history = load_history(folder / name)
        earlier, later = (read_asks(folder / name / f"asks-{s}.csv") for s in ("train", "test"))
        view = history.everything()
        idle = forecast_asks(built_in(), view, later).features["idle"] > np.log(DAY)
        models = {
            "default": train(history, earlier),
            f"default, first {SMALL} asks": train(history, earlier[:SMALL]),
            f"default, last {SMALL} asks": train(history, earlier[-SMALL:]),
            "built-in": built_in(),
        }
        for within in (HOUR, DAY):
            models["paper's SVM"] = train(history, earlier, "svm", within=within)
            replied = Waits.of(later).by(within)[0]
            for kind, row in score_models(models, view, earlier, later, within, 0)[
                "models"
            ].items():
                chances = forecast_asks(models[kind], view, later).within(within)
                cells = (
                    "{auc:.3f} | {auc_interval[0]:.2f}–{auc_interval[1]:.2f} | {top_fifth:.3f} | "
                    "{calibration_error:.3f} | {strangers[auc]:.3f} | {unseen[auc]:.3f}"
                ).format_map(row)
                cold = metrics.auc(chances[idle], replied[idle])
                cells += " | –" if cold is None else f" | {cold:.3f}"
                print(f"| {name} | {say_span(within)} | {kind} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
