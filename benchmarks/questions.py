"""How well requests for help are told from other posts, on 300 model-labelled ones."""

import csv
from functools import cache
from pathlib import Path

from askbot.history.archive.files import load_history
from askbot.reading.requests import is_request

from .harness import data_folder, report

LABELS = Path(__file__).with_name("questions_labels.csv")


def main() -> None:
    folder, load = data_folder(__doc__) / "communities", cache(load_history)
    judged: dict[str, list[tuple[bool, bool]]] = {}
    with LABELS.open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            history = load(folder / row["community"])
            pair = row["request"] == "1", is_request(history.get(row["post"]), history)
            for group in (row["community"], "all"):
                judged.setdefault(group, []).append(pair)
    judged["all"] = judged.pop("all")  # last
    report([("Community", "Posts", "Requests", "Found", "Precision", "Recall")])
    for group, pairs in judged.items():
        real, found = map(sum, zip(*pairs, strict=True))
        right = pairs.count((True, True))
        shares = (f"{right / whole:.2f}" if whole else "-" for whole in (found, real))
        report([(group, len(pairs), real, found, *shares)])


if __name__ == "__main__":
    main()
