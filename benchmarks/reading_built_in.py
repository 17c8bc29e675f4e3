"""Rebuild the shipped classifiers: `python -m benchmarks.reading_built_in`.

Sentiment: TweetEval (Barbieri et al. 2020), from SemEval-2017 Task 4 and its crowd annotators.
Yes or no: the training split of Mathur, Park, Chinnappa, Kotamraju and Blanco (2023), MIT licence.
"""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from askbot.reading import polar, sentiment
from askbot.reading.classifier import Features

from .harness import data_folder

Rows = Sequence[Mapping[str, str]]


def train_sentiment(rows: Rows, out: Path) -> None:
    _fit([sentiment.features(row["reply"]) for row in rows], rows, out, strength=0.25, least=5)


def train_yes_no(rows: Rows, out: Path) -> None:
    """On the replies that the rules leave open. It uses the sentiment classifier's chances."""
    rows = [row for row in rows if not polar.said_plainly(row["reply"], row["question"])]
    examples = [polar.features(row["reply"], row["question"]) for row in rows]
    _fit(examples, rows, out, strength=0.15, least=2)


def read_rows(path: Path) -> list[dict[str, str]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def _fit(examples: Sequence[Features], rows: Rows, out: Path, strength: float, least: int) -> None:
    """Logistic regression with the classes weighed equally, on features seen `least` times."""
    seen = Counter(name for features in examples for name in features)
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform(
        {name: float(value) for name, value in features.items() if seen[name] >= least}
        for features in examples
    )
    model = LogisticRegression(
        C=strength, class_weight="balanced", fit_intercept=False, max_iter=500
    )
    model.fit(csr_matrix(matrix), [row["label"] for row in rows])
    np.savez_compressed(
        out,
        labels=model.classes_,
        names=np.frombuffer("\n".join(vectorizer.feature_names_).encode(), np.uint8),
        weights=model.coef_.T.astype(np.float16),
    )


def main(data: Path) -> None:
    folder = data / "replies"
    train_sentiment(read_rows(folder / "sentiment.jsonl"), sentiment.SHIPPED)
    train_yes_no(read_rows(folder / "yes-no-twitter-train.jsonl"), polar.SHIPPED)


if __name__ == "__main__":
    main(data_folder(__doc__))
