"""Kill the real bot again and again in mid-campaign, then hold it to its promises.

Who was asked is judged by what the platform holds, never by the ledger's word for it.
"""

import asyncio
import math
import random
import time
from collections import Counter
from dataclasses import dataclass, field

from askbot.contracts.messages import STOP_PHRASE
from askbot.ledger import due, inquiries
from tests.fakes.server import Fault
from tests.faults.communities import COMMUNITIES
from tests.faults.site import SUBJECTS, Site, happens, kill

PEOPLE, A_WEEK, A_DAY = 8, 2, 12  # the campaign wants 24 asks, so both limits bind
AT_SEND = ("claimed, not sent", "request on its way", "sent, no response", "response on its way")
MOMENTS = (*AT_SEND, "after a read", "at random")
_REFUSALS = (Fault.THROTTLE, Fault.BARE_THROTTLE, Fault.HTML_503, Fault.DROP)


@dataclass
class Verdict:
    broken: Counter = field(default_factory=Counter)  # promise -> times
    kills: Counter = field(default_factory=Counter)  # moment -> times
    seen: Counter = field(default_factory=Counter)  # asks, replies, stops and faults

    def __add__(self, other):
        return Verdict(self.broken + other.broken, self.kills + other.kills, self.seen + other.seen)


class Crowd:
    """People who post about each subject, and answer every ask or say to stop."""

    def __init__(self, site, dice):
        self.site, self.community, self.dice = site, site.community, dice
        self.people = [self.community.join(f"member{chr(97 + n)}") for n in range(PEOPLE)]
        self.subjects = list(SUBJECTS)
        self.replies, self.stops = {}, {}  # words -> their ask; person -> when
        self.starts = []  # when each of the bot's lives began
        self._heard, self._tasks = set(), []
        self.community.after.append(self._notice)
        site.limits |= {"asks_per_person_per_week": A_WEEK, "asks_per_day": A_DAY}

    async def bring_up_a_subject(self):
        if self.subjects:
            text = f"Just landed in {self.subjects.pop(0)}"
            people = self.dice.sample(self.people, PEOPLE - 2)
            await asyncio.gather(*(self.community.chat(person, text) for person in people))

    async def _notice(self, call):
        for ask in self.community.asks() if call.matches(self.community.SEND) else ():
            if ask not in self._heard:
                self._heard.add(ask)
                self._tasks.append(asyncio.create_task(self._respond(ask, len(self._heard))))

    async def _respond(self, ask, number):
        await asyncio.sleep(self.dice.choice((0, 0.3, 2)))  # at 0 it outruns the bot's record
        if number % 5 == 2:
            self.stops.setdefault(ask.person, time.time())
            await self.community.answer(ask, STOP_PHRASE)
        else:
            self.replies[words := f"It took me {10 + number} minutes"] = ask
            await self.community.answer(ask, words)
        await self.community.repeat_events()

    async def judge(self, grace=60):
        """Give a living bot time to finish, then count the promises that it broke."""
        await happens(self._is_quiet, 90)
        await happens(lambda: not self._unheard(), grace)
        asks = self.community.asks()
        each, each_subject = Counter(a.person for a in asks), Counter(a[:2] for a in asks)
        broken = self._unheard() + Counter(
            {
                "asked twice": sum(times - 1 for times in each_subject.values()),
                "asked after a stop": sum(map(self._follows_a_stop, asks)),
                "limit exceeded": sum(n > A_WEEK for n in each.values()) + (len(asks) > A_DAY),
                "traceback": self.site.log.count("Traceback"),
            }
        )
        seen = {"asks": len(asks), "replies": len(self.replies), "stops": len(self.stops)}
        seen["faults"] = sum(call.fault is not None for call in self.community.calls)
        seen["claimed, never sent"] = sum(bool(a.claimed_at) for a in self.site.asks()) - len(asks)
        return Verdict(broken, seen=Counter(seen))

    def _is_quiet(self):
        soon = self.site.read(due.due, time.time() + 5)
        busy = any(step.kind in ("collect", "send") for step in soon)
        return not busy and all(task.done() for task in self._tasks)

    def _unheard(self):
        """A reply must be filed exactly once, with its value, under the inquiry that it answers."""

        def filed(db):
            cases = (inquiries.load(db, inquiry.id) for inquiry in inquiries.latest(db, None))
            return [
                (reply.post.text, case.inquiry.subject)
                for case in cases
                for reply in case.replies
                if reply.reading
            ]

        found = Counter(self.site.read(filed))
        lost = sum(found[words, ask.subject] != 1 for words, ask in self.replies.items())
        forgotten = sum(not self.site.stopped(person) for person in self.stops)
        return +Counter({"reply lost": lost, "opt-out forgotten": forgotten})

    def _follows_a_stop(self, ask):
        """A bot that started after the stop was written has no excuse: it catches up first."""
        return any(self.stops.get(ask.person, math.inf) < start < ask.at for start in self.starts)


def spoil(community, seed, rate=0.02):
    community.retry_after = 1
    accepted = (Fault.ACCEPT_THEN_DROP, Fault.ACCEPT_THEN_500)
    for number, fault in enumerate((*_REFUSALS, *accepted)):
        community.fail(community.SEND, fault, rate=2 * rate, seed=f"{seed}/{number}")
        if fault in _REFUSALS:
            community.fail(community.READ, fault, rate=rate / 2, seed=f"{seed}/read/{number}")


async def kill_at(moment, process, community, dice, patience, under_way):
    """Returns the moment at which it died: "at random" if the one wanted never came.

    `under_way` is awaited once the trap is set, since a bot can send all it has in moments.
    """
    pattern = community.SEND if moment in AT_SEND else community.READ
    hooks = community.before if moment in AT_SEND[:2] else community.after
    skip = dice.randrange(2 if moment in AT_SEND else 6)
    struck = asyncio.Event()

    async def strike(call):
        nonlocal skip
        if call.matches(pattern) and not call.fault and (skip := skip - 1) == -1:
            if moment == "claimed, not sent":
                call.fault = Fault.DROP
            if moment in ("response on its way", "after a read"):
                asyncio.get_running_loop().call_later(dice.uniform(0, 0.01), struck.set)
            else:
                await kill(process)
                struck.set()

    if moment == "at random":
        patience = dice.uniform(0, 2)
    else:
        hooks.append(strike)
    await under_way
    try:
        await asyncio.wait_for(struck.wait(), patience)
    except TimeoutError:
        moment = "at random"
    finally:
        hooks[:] = [hook for hook in hooks if hook is not strike]
    await kill(process)
    return moment


async def trial(folder, platform, moments, seed, database=None, first="", patience=8, grace=60):
    """One new community and ledger, and one kill for each of `moments`."""
    dice, kills = random.Random(seed), Counter()
    async with COMMUNITIES[platform]() as community, Site(folder, community, database) as site:
        crowd = Crowd(site, dice)
        await kill(await site.start_listening(first=first))  # a first start reads no past
        spoil(community, seed)
        for moment in moments:
            if moment in AT_SEND and sum(ask.state == "queued" for ask in site.asks()) < 3:
                await crowd.bring_up_a_subject()
            crowd.starts.append(time.time())
            calls, process = len(community.calls), await site.start(first=first)
            awake = site.until(lambda calls=calls: len(community.calls) > calls)
            kills[await kill_at(moment, process, community, dice, patience, awake)] += 1
        community.heal()
        crowd.starts.append(time.time())
        await crowd.bring_up_a_subject()
        await site.start_listening(first=first)
        return await crowd.judge(grace) + Verdict(kills=kills)
