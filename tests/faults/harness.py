"""Kill the real bot again and again in mid-campaign, then hold it to its promises.

Who was asked, and what was delivered, is judged by what the platform holds, not by the ledger.
"""

import asyncio
import math
import random
import time
from collections import Counter
from contextlib import AsyncExitStack
from dataclasses import dataclass, field

from askbot.contracts.messages import STOP_PHRASE
from askbot.ledger import due, inquiries, outbox
from tests.fakes.server import Fault
from tests.faults.communities import COMMUNITIES, QUESTION
from tests.faults.site import SUBJECTS, Site, happens, kill

PEOPLE, A_WEEK, A_DAY = 8, 2, 12  # the campaign wants 18 asks or more, so both limits bind
AT_SEND = ("claimed, not sent", "request on its way", "sent, no response", "response on its way")
MOMENTS = (*AT_SEND, "after a read", "at random")
ROLLBACKS = ("ledger", "ledger and journal")
# Beside a second socket, what went astray is swept up every few minutes. A trial cannot wait.
_SWEEP_OFTEN = "from askbot.adapters.slack import adapter; adapter._SWEEP_EVERY = 30"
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
        self.may_press = True  # Slack keeps no trace of a press that went to another socket
        self.pressed = set()  # who stopped without writing a message
        self.posters = {}  # subject -> who posted about it
        self.starts = []  # when each of the bot's lives began
        self._heard, self._tasks = set(), []
        self.community.after.append(self._notice)
        site.limits |= {"asks_per_person_per_week": A_WEEK, "asks_per_day": A_DAY}

    async def bring_up_a_subject(self):
        if self.subjects:
            text = f"Just landed in {(subject := self.subjects.pop(0))}"
            people = self.posters[subject] = self.dice.sample(self.people, PEOPLE - 2)
            await asyncio.gather(*(self.community.chat(person, text) for person in people))

    async def _notice(self, call):
        for ask in self.community.asks() if call.matches(self.community.SEND) else ():
            if ask not in self._heard:
                self._heard.add(ask)
                self._tasks.append(asyncio.create_task(self._respond(ask, len(self._heard))))

    async def _respond(self, ask, number):
        await asyncio.sleep(self.dice.choice((0, 0.3, 2)))  # at 0 it outruns the bot's record
        if number % 5 == 2:
            if self.may_press and self.dice.random() < 0.7 and await self.community.press_stop(ask):
                self.pressed |= {ask.person} - self.stops.keys()
                self.stops.setdefault(ask.person, time.time())
            else:
                self.pressed.discard(ask.person)
                self.stops.setdefault(ask.person, time.time())
                await self.community.answer(ask, STOP_PHRASE)
        else:
            self.replies[words := f"It took me {10 + number} minutes"] = ask
            await self.community.answer(ask, words)
        await self.community.repeat_events()

    def all_confirmed(self):
        """Until its confirmation is out, a press is recorded nowhere but on the bot's disk."""
        return all(self.community.texts_sent("notice-stop", person) for person in self.pressed)

    async def judge(self, grace=60):
        """Give a living bot time to finish, then count the promises that it broke."""
        await happens(self._is_quiet, 3 * grace)
        await happens(
            lambda: self._is_quiet() and not (self._unheard() or self._unfinished()), 2 * grace
        )
        asks = self.community.asks()
        each, each_subject = Counter(a.person for a in asks), Counter(a[:2] for a in asks)
        broken = self._unheard() + self._unfinished()
        broken += Counter(
            {
                "asked twice": sum(times - 1 for times in each_subject.values()),
                "asked after a stop": sum(map(self._follows_a_stop, asks)),
                "limit exceeded": sum(n > A_WEEK for n in each.values()) + (len(asks) > A_DAY),
                "traceback": self.site.log.count("Traceback"),
            }
        )
        seen = {"asks": len(asks), "replies": len(self.replies), "stops": len(self.stops)}
        seen["faults"] = sum(call.fault is not None for call in self.community.calls)
        seen["stops by command"] = len(self.pressed)
        seen["asks written off"] = sum(ask.state == "absent" for ask in self.site.asks())
        seen["answers"] = len(finished := self._finished())
        seen["answers repeated"] = sum(max(self._deliveries(one) - 1, 0) for one in finished)
        return Verdict(broken, seen=Counter(seen))

    def _is_quiet(self):
        soon = self.site.read(due.jobs, time.time() + 5)
        busy = any(job.kind in ("collect", "advance", "send") for job in soon)
        busy = busy or self.site.read(outbox.where, "state", "claimed")
        in_doubt = any(
            ask.inquiry and ask.state in ("claimed", "unknown") for ask in self.site.asks()
        )
        return not (busy or in_doubt) and all(task.done() for task in self._tasks)

    def _finished(self):
        if "deliver" not in self.site.campaign:
            return []
        return [*self.site.read(inquiries.in_state, "answered")]

    def _deliveries(self, inquiry):
        question = f"{QUESTION} {inquiry.subject}"
        return sum(question in text for text in self.community.texts_sent("answer"))

    def _unfinished(self):
        """Each answer is delivered, and no inquiry waits on an ask that was never posted."""
        posted, short = {ask[:2] for ask in self.community.asks()}, 0
        # After a rollback on X, any reply of the bot's that the ledger lacked counts as an ask.
        keyless = [ask for ask in self.site.asks() if ask.key.startswith("ask-x")]
        load = Counter(person for person, _ in posted) + Counter(a.who.person for a in keyless)
        for inquiry in self.site.read(inquiries.in_state, "open"):
            asks = self.site.read(inquiries.load, inquiry.id).asks
            never_posted = [a for a in asks if (a.who.person, inquiry.subject) not in posted]
            never_posted = [ask for ask in never_posted if ask not in keyless]
            spare = {p for p in self.posters.get(inquiry.subject, ()) if load[p] < A_WEEK}
            spare -= {*self.stops, *(ask.who.person for ask in (*asks, *keyless))}
            has_room = len(asks) - len(never_posted) < self.site.campaign["strategy"]["k"]
            could_replace = spare and has_room and load.total() < A_DAY
            short += any(
                ask.state in ("claimed", "sent", "unknown")
                or (ask.state == "absent" and could_replace)
                for ask in never_posted
            )
        undelivered = sum(not self._deliveries(inquiry) for inquiry in self._finished())
        return +Counter({"answer not delivered": undelivered, "short by an unposted ask": short})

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


async def trial(
    folder,
    platform,
    moments,
    seed,
    database=None,
    first="",
    patience=8,
    grace=60,
    rollback=None,
    second_socket=False,
):
    """One new community and ledger, and one kill for each of `moments`.

    `platform` is the name of a fake, or a function that makes a community.
    With `rollback`, the ledger is copied during one life and put back after that or a later one.
    """
    dice, verdict = random.Random(seed), Verdict()
    copy_in = dice.randrange(max(len(moments) - 1, 1))
    put_back_after = dice.randrange(copy_in, len(moments))
    async with AsyncExitStack() as stack:
        community = await stack.enter_async_context(COMMUNITIES.get(platform, platform)())
        if second_socket:
            await stack.enter_async_context(community.second_socket())
            community.choose_socket, first = dice.choice, f"{_SWEEP_OFTEN}\n{first}"
        site = await stack.enter_async_context(Site(folder, community, database))
        site.campaign |= {"want": 2, "strategy": {"name": "top-k", "k": 3}}
        site.campaign["deliver"] = [{"account": "main", "channel": community.CHANNEL}]
        crowd = Crowd(site, dice)
        crowd.may_press = not second_socket
        await kill(await site.start_listening(first=first))  # a first start reads no past
        spoil(community, seed)
        for life, moment in enumerate(moments):
            if moment in AT_SEND and sum(ask.state == "queued" for ask in site.asks()) < 3:
                await crowd.bring_up_a_subject()
            crowd.starts.append(time.time())
            calls, process = len(community.calls), await site.start(first=first)

            async def awake(calls=calls, life=life):
                await site.until(lambda: len(community.calls) > calls)
                if rollback and life == copy_in:
                    await asyncio.sleep(dice.uniform(0, 0.5))
                    site.copy_ledger()

            verdict.kills[await kill_at(moment, process, community, dice, patience, awake())] += 1
            if rollback and life == put_back_after:
                journal_too = rollback == ROLLBACKS[1] and crowd.all_confirmed()
                site.roll_back(journal_too)
                verdict.seen[f"rollbacks of the {ROLLBACKS[journal_too]}"] += 1
        community.heal()
        crowd.starts.append(time.time())
        await crowd.bring_up_a_subject()
        await site.start_listening(first=first)
        verdict.seen["trials with a second socket"] += second_socket
        return await crowd.judge(grace) + verdict
