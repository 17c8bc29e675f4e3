import json
import re

import numpy as np
import pytest

import askbot as api
from askbot.contracts.errors import InputError
from askbot.history.archive.files import write_posts
from askbot.offline.evaluation.paper import Trials, net_benefit
from askbot.offline.evaluation.report import write_report
from tests.models.community import made_up_posts
from tests.support import askbot


@pytest.fixture(scope="module")
def results():
    return api.evaluate(made_up_posts(), test_on=made_up_posts(200, seed=1))


def test_every_table_is_there_and_finds_the_planted_signal(results):
    wanted = [f"table_{n}" for n in range(5, 15)] + [f"figure_{n}" for n in range(4, 8)]
    assert set(wanted) <= json.loads(json.dumps(results, allow_nan=False)).keys()
    assert "response_rate" in results["table_5"]["top"]
    assert "response_rate" in results["table_6"]["higher"]
    assert results["table_9"]["Optimal interval"]["rate"] > results["replied"] + 0.15
    assert results["table_10"][-1]["recall"] == 1
    assert results["cross_domain"]["here to there"]["default_auc"] > 0.75
    default = results["comparison"]["models"]["default"]
    assert 0.7 < default["auc_interval"][0] < default["auc"] < default["auc_interval"][1]
    assert default["unseen"]["auc"] is None  # everyone was asked in training


@pytest.mark.parametrize(("size", "rate", "published"), [(118, 0.42, 377.6), (308, 0.31, 646.8)])
def test_asking_everyone_gives_table_13s_last_column(size, rate, published):
    rows = np.arange(size * 5)
    trials = Trials(-rows * 1.0, rows < round(rate * size * 5), rows % 5)
    found = net_benefit(trials, 10)
    assert found["without"] == pytest.approx(published, abs=1)  # people come whole
    assert found["with"] == pytest.approx(9 * rate * size, rel=0.02)  # a perfect ranking


def test_the_report_stands_alone_and_names_nobody(results, tmp_path):
    write_report(results, tmp_path / "r.html", "<script>forum")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert page.count("<svg") == 5
    assert "not public" in page
    assert not re.search(r"<script|src=|href=|style=|keen\d|\bnan\b|None", page)


def test_the_report_names_the_best_model_and_draws_figures_4_and_5_to_one_scale(results, tmp_path):
    write_report(results | {"figure_4": [(0, 0.0), (1, 0.1)]}, tmp_path / "r.html", "forum")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    aucs = {name: row["auc"] for name, row in results["comparison"]["models"].items()}
    assert aucs[re.search(r"best model here is (.+?), with", page)[1]] == max(aucs.values())
    figures = re.findall(r"<figcaption>Figure [45].*?</svg>", page)
    training, test = (re.findall(r'"tick end"[^>]*>(.*?)<', figure) for figure in figures)
    assert training == test != []
    assert not re.search(r"<th[^>]*>[^<]*[Ii]nterval</th>", page.replace("With the interval", ""))


def test_too_little_to_evaluate():
    with pytest.raises(InputError, match="5 of each"):
        api.evaluate(made_up_posts(8))


def test_routing_is_scored_even_where_replies_cannot_be(tmp_path):
    write_posts(tmp_path / "posts.jsonl", made_up_posts(3)[:1])
    question = {"id": "x", "text": "lunch?", "answerers": [made_up_posts(3)[0].author]}
    (tmp_path / "q.jsonl").write_text(json.dumps(question))
    printed = askbot("evaluate", "posts.jsonl", "--questions", "q.jsonl", cwd=tmp_path).stdout
    assert re.search(r"random +1\.000", printed)
    assert "left out" in printed
