import pytest

from askbot.reading import polar, sentiment
from askbot.reading.classifier import Classifier
from benchmarks.reading_built_in import read_rows, train_sentiment, train_yes_no
from tests.support import shared


def test_the_shipped_yes_no_weights_are_what_the_rebuild_gives(tmp_path):
    """It fails when a feature, or the sentiment classifier under it, changes without a rebuild."""
    rows = read_rows(shared("data/replies/yes-no-twitter-train.jsonl"))
    train_yes_no(rows, tmp_path / "rebuilt.npz")
    rebuilt, shipped = Classifier(tmp_path / "rebuilt.npz"), Classifier(polar.SHIPPED)
    for row in rows[:100]:
        features = polar.features(row["reply"], row["question"])
        assert rebuilt.chances(features) == pytest.approx(shipped.chances(features), abs=0.01)


def test_a_trained_classifier_learns_words_that_no_lexicon_has(tmp_path):
    words = {"positive": "zorp", "neutral": "quux", "negative": "blick"}
    rows = [{"reply": f"so {word}", "label": label} for label, word in words.items()] * 10
    train_sentiment(rows, tmp_path / "tiny.npz")
    for label, word in words.items():
        assert sentiment.sentiment(word, tmp_path / "tiny.npz") == label
