"""Standing campaigns on the mock platform: `python benchmarks/campaigns.py weeks|polls`."""

import asyncio
import sys
from collections import Counter, defaultdict

from askbot.config.settings import Settings
from askbot.contracts.desk import Request
from askbot.contracts.time import DAY, WEEK
from askbot.offline.trials.common import all_inquiries, rehearsal
from askbot.offline.trials.simulation import START

PULSE = {
    "account": "chat",
    "question": "How was your week, from 1 to 5?",
    "answer": "rating",
    "repeat": "0 15 * * mon",
    "audience": {"channel": "team", "sample": 30},
}


def settings(campaigns, **mock):
    chat = {"adapter": "mock", "people": 200, "group_size": 200, "history": "3d", **mock}
    return Settings.model_validate(
        {"operator": "the team", "accounts": {"chat": chat}, "campaigns": campaigns}
    )


async def weeks():
    """Twelve weeks of three campaigns and a request each working day."""
    watching = {"account": "chat", "within": "8h", "fresh": "3d", "repeat": "0 15 * * mon"}
    campaigns = {
        "pulse": PULSE | {"anonymous": True},
        "vpn": watching | {"question": "Is the VPN working?", "answer": "yes-no"},
        "builds": watching | {"question": "How long did it take?", "answer": "duration"},
    }
    for name, campaign in campaigns.items():
        campaign["deliver"] = [{"account": "chat", "channel": name}]
        campaign |= {} if name == "pulse" else {"watch": {"channels": ["general"]}}
    async with rehearsal(settings(campaigns, posts_per_day=60), START, 0, None) as bot:
        for day in range(84):
            if day % 7 < 5:
                topic = ("Kafka", "Postgres", "a rollback", "payroll", "the dashboard")[day % 7]
                question = f"Who can help with {topic}, case {day}?"
                await bot.desk.request(Request(key=str(day), question=question, look_first=False))
            await bot.simulation.run_until(START + (day + 1) * DAY)
        views, sent = await all_inquiries(bot), bot.loop.accounts["chat"].adapter.sent
    times = defaultdict(list)
    for ask in (ask for view in views for ask in view.asked):
        times[ask.who].append(ask.asked_at)

    def most(moments, span):
        return max(sum(at - span < other <= at for other in moments) for at in moments)

    for name in (*campaigns, None):
        asks = [len(view.asked) for view in views if view.campaign == name]
        print(name or "requests", f"{sum(map(bool, asks))} of {len(asks)} asked someone:", asks)
    print("most asks in a week for one person:", max(most(t, WEEK) for t in times.values()))
    print("most asks in a day:", most([at for t in times.values() for at in t], DAY))
    equal = Counter()
    for view in (view for view in views if view.campaign and view.answer.voices):
        theirs = [m for m in sent if (m.purpose, m.channel) == ("answer", view.campaign)]
        last = [m for m in theirs if view.opened_at <= m.created_at < view.opened_at + WEEK][-1]
        equal[view.answer.summary in last.plain] += 1
    print(f"published results equal to the ledger's: {equal[True]} of {equal.total()}")


async def polls(runs, rate):
    """Weekly samples of 30 from 200, where the keenest rate a point higher for each deviation."""
    held = warned = total = 0
    for seed in range(runs):
        mock = {"seed": seed, "posts_per_day": 0, "keen_bias": 1, "poll_rate": rate}
        async with rehearsal(settings({"pulse": PULSE}, **mock), START, seed, None) as bot:
            await bot.simulation.run_until(START + 10 * WEEK - DAY)
            adapter = bot.loop.accounts["chat"].adapter
            for view in await all_inquiries(bot):
                low, high = view.answer.interval or (0, 0)
                held += low <= adapter.truth("pulse", "", view.opened_at) <= high
                warned += "biased" in view.answer.summary
                total += 1
        print(f"reply rate {rate}: of {total}, {held} held the mean, {warned} warned", flush=True)


if __name__ == "__main__":
    if sys.argv[1] == "weeks":
        asyncio.run(weeks())
    else:
        asyncio.run(polls(2, 0.4))
        asyncio.run(polls(20, 1.0))
