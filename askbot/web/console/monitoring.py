"""`/healthz` and `/metrics`. Both come from the ledger, so they cover every process on it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import get_args

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from askbot.contracts.views import InquiryState
from askbot.desk import overview
from askbot.desk.service import DeskService


async def healthz(desk: DeskService) -> web.Response:
    reports = await desk.account_reports()
    problems = {r.health.account: r.health.problem for r in reports if r.health.problem}
    body = {"status": "failing" if problems else "ok", "problems": problems}
    return web.json_response(body, status=503 if problems else 200)


async def metrics(desk: DeskService) -> web.Response:
    snapshot = _Snapshot(await desk.alerts(), await desk.totals(), await desk.account_reports())
    body = generate_latest(snapshot)
    return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_LATEST})


PROBES = {"/healthz": healthz, "/metrics": metrics}


@dataclass(eq=False)
class _Snapshot(Collector):
    alerts: overview.Alerts
    totals: overview.Totals
    reports: list[overview.AccountReport]

    def collect(self) -> Iterator[Metric]:
        alerts, reports = self.alerts, self.reports
        funnels, states = self.totals.funnels, self.totals.inquiries
        yield GaugeMetricFamily("askbot_sending_stopped", "1 if all is stopped.", alerts.stopped)
        yield GaugeMetricFamily("askbot_review_items", "Items held for review.", alerts.held)
        in_state = [(state, states.get(state, 0)) for state in get_args(InquiryState)]
        yield _family("inquiries", "Inquiries in each state.", "state", in_state)

        for name, about, stage in (
            ("asks_total", "Asks that went out.", "asked"),
            ("replies_total", "Asks that got a reply.", "replied"),
        ):
            counts = [(campaign, getattr(funnel, stage)) for campaign, funnel in funnels.items()]
            yield _family(name, f"{about} Requests have no campaign.", "campaign", counts)

        for name, about, values in (
            ("account_up", "1 if it has no problem.", [not r.health.problem for r in reports]),
            ("account_paused", "1 if it is paused.", [bool(r.health.paused) for r in reports]),
            (
                "caught_up_timestamp_seconds",
                "All that was said before this is stored; 0 while catching up.",
                [r.health.caught_up_at or 0 for r in reports],
            ),
            ("opt_outs", "People who have said to stop.", [r.opt_outs for r in reports]),
            (
                "spent_dollars_total",
                "What the platform charged.",
                [r.health.spent for r in reports],
            ),
        ):
            names = [report.health.account for report in reports]
            yield _family(name, about, "account", zip(names, values, strict=True))


def _family(name: str, about: str, label: str, samples: Iterable[tuple[str, float]]) -> Metric:
    kind = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
    family = kind(f"askbot_{name}", about, labels=[label])
    for value_of_label, value in samples:
        family.add_metric([value_of_label], float(value))
    return family
