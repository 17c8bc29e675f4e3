"""What people do when the bot writes to them."""

import math
from collections.abc import Iterator
from random import Random
from typing import NamedTuple, Self

import numpy as np

from askbot.contracts.messages import Receipt
from askbot.contracts.records import Post
from askbot.contracts.time import HOUR, MINUTE

from . import words
from .groups import own_view
from .topics import KINDS, Topic
from .world import World

_PREFIX = "ask_"
_FATIGUE = 0.4  # log odds lost for each earlier ask that week
_PASS_SHARE = {True: 0.08, False: 0.7}  # of replies, from those who know and those who don't
_CALL_REACH = 100  # a public call is seen by this many people who know
_ON_TOPIC_FLAGS = 1 / 30


class Approach(NamedTuple):
    """All that decides the reactions to an ask or a call.

    It is spelled out in the message's id, so a restarted platform works them out again.
    """

    milliseconds: int
    person: int  # -1 for a call to everyone
    topic: int  # -1 for one that nobody here knows about
    subject: int  # -1 for any
    earlier: int  # asks to this person in the week before
    serial: int
    kind: int = -1  # of answer, in `KINDS`; -1 for the topic's own
    options: int = 0  # how many it offers

    @property
    def post_id(self) -> str:
        return _PREFIX + "_".join(map(str, self))

    @classmethod
    def from_id(cls, post_id: str | None) -> Self | None:
        if not post_id or not post_id.startswith(_PREFIX):
            return None
        return cls(*map(int, post_id.removeprefix(_PREFIX).split("_")))


class Reaction(NamedTuple):
    at: float
    post: Post | None  # None is a report of spam


def react(
    world: World, approach: Approach, receipt: Receipt, choices: tuple[str, ...] = ()
) -> Iterator[Reaction]:
    """One person asked in the same hour has the same luck, whichever strategy chose them.

    Without `choices`, as after a restart, an option is given by its number.
    """
    options, people, person = world.options, world.people, approach.person
    if person >= len(people.ids) or approach.topic >= len(world.topics):
        return  # sent before the configuration changed
    at = approach.milliseconds / 1000
    seed = [options.seed, 3, person + 1, approach.topic + 1, int(at // HOUR) % 2**32]
    rng, luck = np.random.default_rng(seed), Random(str(seed))
    topic = world.topics[approach.topic] if approach.topic >= 0 else None
    if topic and approach.kind >= 0:
        numbers = tuple(str(n + 1) for n in range(approach.options))
        same = KINDS[approach.kind] == topic.interest.answer and not choices
        topic = topic.asked_as(
            KINDS[approach.kind], choices or (topic.interest.choices if same else ()) or numbers
        )
    polled = bool(topic and topic.interest.audience)
    subjects = world.knows[topic.name] if topic else np.full(len(people.ids), -1)
    knowing = subjects >= 0 if approach.subject < 0 else subjects == approach.subject

    def answer(topic: Topic, author: int) -> str:
        if luck.random() < options.joke_share:
            return luck.choice(words.JOKES)
        if polled:
            return words.answer(topic, own_view(people, topic, author, at), 0, luck)
        subject = topic.subjects[subjects[author] if approach.subject < 0 else approach.subject]
        noise = options.noise * (1 if knowing[author] else 3)
        return words.answer(topic, topic.truth(options.seed, subject, at), noise, luck)

    def say(author: int, delay: float, text: str) -> Reaction:
        direct = author == person and bool(receipt.audience)
        public = "general" if receipt.audience else receipt.channel
        post = Post(
            id=f"re{author}_{approach.post_id}",
            author=people.ids[author],
            created_at=round(at + delay, 3),
            text=text,
            channel=receipt.channel if direct else public,
            thread=receipt.thread,
            reply_to=receipt.post,
            audience=receipt.audience if direct else "",
            to_bot=True,
            direct=direct,
        )
        return Reaction(post.created_at, post)

    if person >= 0:
        knows = bool(knowing[person])
        annoyance = people.touchiness[person] * (1 + approach.earlier)
        base = people.polled if polled else people.on_topic if knows else people.off_topic
        base -= _FATIGUE * approach.earlier
        idle = np.array([world.idle(person, at)])
        delay = float(people.respond(np.array([person]), np.array([at]), idle, base, rng)[0])
        noticed = 5 + luck.expovariate(1 / (30 * MINUTE))
        if luck.random() < annoyance * options.flag_rate * (_ON_TOPIC_FLAGS if knows else 1):
            yield Reaction(at + noticed, None)
        elif luck.random() < annoyance * options.opt_out_rate:
            yield say(person, noticed, luck.choice(words.STOPS))
        elif math.isfinite(delay):
            if (evasion := Random(f"{seed}/evades")).random() < options.non_answer_share:
                yield say(person, delay, evasion.choice(words.NON_ANSWERS))
            elif topic and luck.random() > _PASS_SHARE[knows]:
                yield say(person, delay, answer(topic, person))
            else:
                yield say(person, delay, luck.choice(words.PASSES))

    offers = rng.binomial(1 if person >= 0 else _CALL_REACH, options.volunteer_rate)
    if topic and offers and not polled:
        able = np.flatnonzero(knowing & (people.barrier == ""))
        for volunteer in rng.permutation(able[able != person])[:offers].tolist():
            delay = 5 + luck.expovariate(1 / (40 * MINUTE))
            yield say(volunteer, delay, answer(topic, volunteer))
