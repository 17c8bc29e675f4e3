"""What `evaluate` found, laid out for people: tables for the terminal, and one HTML page."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from askbot.offline.pages import write_page

from .charts import Series, line_chart, percent

Results = Mapping[str, Any]


@dataclass(frozen=True)
class Table:
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str
    headline: bool = False  # shown in the terminal too
    prose: bool = False


@dataclass(frozen=True)
class Section:
    title: str
    tables: Sequence[Table]
    charts: Sequence[tuple[str, str]] = ()


def tables(results: Results) -> list[Table]:
    return [table for section in _sections(results) for table in section.tables]


def verdict(results: Results) -> list[str]:
    """Which model and which strategy did best, and whether the lead is clear."""
    found = []
    models = results["comparison"]["models"] if "comparison" in results else {}
    if scored := {name: row for name, row in models.items() if row["auc"] is not None}:
        best = max(scored, key=lambda name: scored[name]["auc"])
        row = scored[best]
        found.append(
            f"The best model here is {best}, with an AUC of {row['auc']:.3f}. Of the fifth of asks "
            f"that it liked most, {row['top_fifth']:.0%} got a reply, against "
            f"{results['comparison']['replied']:.0%} of all."
        )
        low = row["auc_interval"][0] if row["auc_interval"] else 0
        if close := [name for name in scored if name != best and scored[name]["auc"] >= low]:
            found[-1] += f" Within its margin of error: {', '.join(close)}."
    if routed := {name: row for name, row in results.get("routing", {}).items() if row["mrr"]}:
        best = max(routed, key=lambda name: routed[name]["mrr"])
        found.append(f"{best} ranks real answerers highest: an MRR of {routed[best]['mrr']:.3f}.")
    return found


def write_report(results: Results, path: Path, name: str) -> None:
    """One file that loads nothing and names nobody."""
    shown = {"notes": results["notes"], "verdict": verdict(results), "sections": _sections(results)}
    write_page("evaluation.html", path, name=name, **shown)


def _table(
    title: str,
    rows: Mapping[str, Results] | Sequence[Results],
    columns: Mapping[str, str],
    note: str,
    headline: bool = False,
) -> Table:
    """`columns` maps each heading to a format string. A mapping's keys fill `{name}`."""
    if isinstance(rows, Mapping):
        rows = [{"name": name, **row} for name, row in rows.items()]
    cells = [[_cell(pattern, row) for pattern in columns.values()] for row in rows]
    return Table(title, list(columns), cells, note, headline)


def _cell(pattern: str, row: Results) -> str:
    try:
        return pattern.format_map(row)
    except TypeError:  # the measure is None: undefined for these asks
        return "–"


def _sections(results: Results) -> Iterator[Section]:
    if "comparison" in results:
        yield _comparison(results["comparison"])
    if "routing" in results:
        columns = {"Strategy": "{name}", "Precision": "{precision:.3f}", "Recall": "{recall:.3f}"}
        columns |= {"F-measure": "{f_measure:.3f}", "MRR": "{mrr:.3f}"}
        note = (
            "Against those who really answered: the first five people, and for MRR the first ten."
        )
        yield Section("Whom to ask", [_table("Routing", results["routing"], columns, note, True)])
    if "table_5" in results:
        yield Section("The paper's features", list(_features(results)))
        yield _prediction(results)
        yield Section("Response rate", list(_rate_tables(results)), _rate_charts(results))
        yield Section("Net benefit", list(_benefit(results)))


def _chart(
    caption: str, series: list[Series], x_label: str, y_label: str, y_span: Sequence[float] = ()
) -> tuple[str, str]:
    return caption, line_chart(caption, series, x_label, y_label, percent, percent, y_span)


def _comparison(found: Results) -> Section:
    overall = _table(
        "All models, on later asks",
        found["models"],
        {
            "Model": "{name}",
            "AUC": "{auc:.3f}",
            "95% confidence": "{auc_interval[0]:.3f}–{auc_interval[1]:.3f}",
            "Best fifth replied": "{top_fifth:.0%}",
            "Calibration error": "{calibration_error:.3f}",
        },
        f"Trained on {found['training_asks']:,} asks before {found['split_at'][:10]}; tested on "
        f"the {found['test_asks']:,} after, of which {_cell('{replied:.0%}', found)} got a reply. "
        "An AUC of 0.5 is chance. The built-in model is not trained here.",
        headline=True,
    )
    apart = _table(
        "Strangers, and people unseen in training",
        found["models"],
        {
            "Model": "{name}",
            "Strangers: AUC": "{strangers[auc]:.3f}",
            "Strangers: error": "{strangers[calibration_error]:.3f}",
            "Unseen: AUC": "{unseen[auc]:.3f}",
            "Unseen: error": "{unseen[calibration_error]:.3f}",
        },
        f"{found['strangers']:,} test asks were between people who had never addressed each other, "
        f"and {found['unseen']:,} went to people not asked in training. Error is in calibration.",
        headline=True,
    )
    lines = [
        Series(name, [(b["predicted"], b["observed"]) for b in row["calibration"] if b["asks"] > 9])
        for name, row in found["models"].items()
        if name in ("built-in", "default", "svm")
    ]
    lines.append(Series("perfect", [(0, 0), (1, 1)], reference=True))
    chart = _chart("Calibration, in bins of ten asks or more", lines, "Predicted chance", "Replied")
    return Section("Which model predicts best", [overall, apart], [chart])


def _features(results: Results) -> Iterator[Table]:
    tests = results["table_5"]
    yield _table(
        "Table 5. The ten most significant features",
        {name: {"p": p} for name, p in tests["top"].items()},
        {"Feature": "{name}", "p-value": "{p:.1e}"},
        f"{tests['significant']} of 119 pass a chi-square test with Bonferroni's correction; false "
        f"discovery rate {_cell('{false_discovery_rate:.1%}', tests)}.",
    )
    yield Table(
        "Table 6. Consistent features",
        ("Repliers score", "Features, most significant first"),
        [(side, ", ".join(names) or "none") for side, names in results["table_6"].items()],
        "The same way round in each third of the asks, and in the other community if there is one.",
        prose=True,
    )


def _prediction(results: Results) -> Section:
    columns = {"Model": "{name}", "Precision": "{precision:.3f}", "Recall": "{recall:.3f}"}
    columns |= {"F1": "{f1:.3f}", "AUC": "{auc:.3f}"}
    note = "Five random folds, all 119 features, B = 2 and C = 1."
    shown = [_table("Table 7. The paper's models", results["table_7"], columns, note, True)]
    if "cross_domain" in results:
        columns = {"Trained and tested": "{name}", "Replied, of all": "{baseline:.0%}"}
        columns |= {"Replied, of those chosen": "{rate:.0%}", "SVM: AUC": "{auc:.3f}"}
        columns |= {"Default: AUC": "{default_auc:.3f}"}
        note = (
            "The SVM has significant features and 500 asks a side; the default model has all asks."
        )
        title = "Section 8.2.5. Across communities"
        shown.append(_table(title, results["cross_domain"], columns, note, True))
    curves = {
        "figure_4": "Figure 4. By rank, in training",
        "figure_5": "Figure 5. By rank, in test",
    }
    everyone = Series(
        "everyone", [(0, results["replied"]), (1, results["replied"])], reference=True
    )
    rates = [rate for key in curves for _, rate in results[key]]
    charts = [
        _chart(
            caption,
            [Series("svm", results[key]), everyone],
            "Asking from this rank up",
            "Replied",
            rates,
        )
        for key, caption in curves.items()
    ]
    return Section("The paper's prediction", shown, charts)


def _rate_tables(results: Results) -> Iterator[Table]:
    interval = {"Size": "{size:.0%}", "Ranks asked": "{start:.0%}–{end:.0%}"}
    yield _table(
        "Table 8. The optimal interval, by its minimum size",
        results["table_8"],
        {"Minimum": "{minimum:.0%}", **interval}
        | {"Training rate": "{training_rate:.0%}", "Test rate": "{test_rate:.0%}"},
        "An interval is the run of ranks that is asked, from 0% for the least likely to reply to "
        "100% for the most. SVM, means over five folds; chosen on out-of-fold scores.",
    )
    yield _table(
        "Table 9. Ways of choosing",
        results["table_9"],
        {"Approach": "{name}", "Response rate": "{rate:.0%}", "Recall": "{recall:.0%}"},
        "The last two are means over sizes from 5% to 90%.",
    )
    yield _table(
        "Table 10. Intervals of a fixed size",
        results["table_10"],
        interval | {"Response rate": "{test_rate:.0%}", "Recall": "{recall:.0%}"},
        "Recall is the share of all repliers who are asked.",
    )
    yield _table(
        "Table 11. Feature sets",
        {name: {"rate": rate} for name, rate in results["table_11"].items()},
        {"Feature set": "{name}", "Response rate": "{rate:.0%}"},
        "SVM, with an interval of 5% or more. Significant features are chosen inside each fold.",
    )
    yield _table(
        "Table 12. Weighting by benefit and cost",
        results["table_12"],
        {"Benefit to cost": "{ratio}", "Response rate": "{test_rate:.0%}"},
        "SVM with significant features, and an interval of 5% or more. Once it pays to ask "
        "everyone, the SVM has little left to separate, and its ranking decays.",
    )


def _rate_charts(results: Results) -> list[tuple[str, str]]:
    base = results["figure_7"]["baseline"]
    everyone = Series("everyone", [(0, base), (1, base)], reference=True)
    learners = [Series(name, points) for name, points in results["figure_6"].items()]
    chosen = Series("svm, significant features", results["figure_7"]["significant"])
    labels = ("Least share to ask", "Replied, in test")
    return [
        _chart("Figure 6. By the least share to ask", learners, *labels),
        _chart("Figure 7. Against asking everyone", [chosen, everyone], *labels),
    ]


def _benefit(results: Results) -> Iterator[Table]:
    worth = {"With the interval": "{with:,.1f}", "Asking everyone": "{without:,.1f}"}
    yield _table(
        "Table 13. At a benefit of 10 and a cost of 1",
        [results["table_13"]],
        {"Size": "{size:.0%}", "Response rate": "{test_rate:.0%}", **worth},
        "Net benefit in a test fold: S(sB − C) for the interval, M(rB − C) for everyone.",
    )
    yield _table(
        "Table 14. By the ratio of benefit to cost",
        results["table_14"],
        {"Benefit to cost": "{ratio:,}", "Size": "{size:.0%}", **worth},
        "Where both are below zero, it is best to ask nobody.",
    )
