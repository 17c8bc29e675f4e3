"""What the community posts: a function of the seed and the time, whatever the bot does."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import attrgetter

import numpy as np

from askbot.contracts.adapter import Interest
from askbot.contracts.model import Bools, Floats, Ints
from askbot.contracts.records import Post
from askbot.contracts.time import DAY, HOUR, MINUTE

from . import words
from .options import MockOptions
from .population import Population
from .topics import build_topics

# How often a visit begins in each hour of a person's own day.
_RHYTHM = np.array(
    [2, 1, 0.3, 0.2, 0.2, 0.5, 2, 5, 8, 10, 10, 9, 9, 9, 9, 9, 8, 8, 7, 7, 7, 6, 5, 3]
)
_POSTS_A_VISIT = 2.5
_EVERYDAY_SHARE = 0.3
_DECOY_SHARE = 0.1  # of a topic's posts: they hold its words and one that the campaign excludes
_ASKING_SHARE = 0.12  # of posts: a question to another member
_AMONG_FRIENDS = 0.5  # log odds of a reply, over those for an on-topic stranger
_REPLY_SHARE = 0.05  # roughly, of all posts


@dataclass(frozen=True)
class Day:
    """The posts that one day's visits lead to, in order. Some fall on the next day."""

    times: Floats
    authors: Ints
    posts: list[Post]


class World:
    def __init__(self, options: MockOptions, interests: Sequence[Interest]) -> None:
        self.options = options
        self.people = Population(options)
        self.topics, watched = build_topics(interests)
        self.knows = {topic.name: self.people.subjects(topic) for topic in self.topics}
        everyday = len(self.topics) - watched
        discussed = [not interest.audience for interest in interests]
        self._shares = [options.topic_share / sum(discussed) if one else 0 for one in discussed]
        rest = (1 - sum(self._shares)) * _EVERYDAY_SHARE
        self._shares += [max(rest, 0) / everyday for _ in range(everyday)]
        self._texts = {
            topic.name: [words.post_texts(topic, subject) for subject in topic.subjects]
            for topic in self.topics
        }
        self._day = lru_cache(maxsize=4)(self._generate)

    def _days(self, start: float, end: float) -> list[Day]:
        return [self._day(n) for n in range(int(start // DAY) - 1, int(end // DAY) + 1)]

    def posts(self, after: float, until: float) -> list[Post]:
        found: list[Post] = []
        for day in self._days(after, until):
            first, last = day.times.searchsorted((after, until), side="right")
            found += day.posts[first:last]
        return sorted(found, key=attrgetter("created_at"))

    def next_post(self, after: float) -> float:
        """When the next post comes, or else midnight, when there is a new day to look at."""
        if not self.options.posts_per_day:
            return math.inf
        soonest = (after // DAY + 1) * DAY
        for day in self._days(after, after):
            if (index := day.times.searchsorted(after, side="right")) < len(day.times):
                soonest = min(soonest, float(day.times[index]))
        return soonest

    def idle(self, person: int, at: float) -> float:
        """Seconds since this person's last post, or infinity if that is long ago."""
        times = np.concatenate([day.times[day.authors == person] for day in self._days(at, at)])
        return at - float(times[times <= at].max(initial=-math.inf))

    def _generate(self, day: int) -> Day:
        rng = np.random.default_rng([self.options.seed, 2, day % 2**32])
        times, authors, topics = self._visits(day, rng)
        if not len(times):
            return Day(times, authors, [])
        posts = self._write(day, times, authors, topics, rng)
        posts += self._converse(posts, times, authors, topics < 0, rng)
        posts.sort(key=attrgetter("created_at"))
        numbers = self.people.numbers
        times = np.array([post.created_at for post in posts])
        return Day(times, np.array([numbers[post.author] for post in posts]), posts)

    def _visits(self, day: int, rng: np.random.Generator) -> tuple[Floats, Ints, Ints]:
        """People drop in and post a few times, on one topic or (-1) on none."""
        people = self.people
        count = rng.poisson(self.options.posts_per_day * (1 - _REPLY_SHARE) / _POSTS_A_VISIT)
        topics = np.searchsorted(np.cumsum(self._shares), rng.random(count))
        visitors = rng.choice(len(people.ids), count, p=people.activity)
        for index, topic in enumerate(self.topics):
            weights = people.activity * (self.knows[topic.name] >= 0)
            chosen = np.flatnonzero(topics == index)
            visitors[chosen] = rng.choice(len(weights), len(chosen), p=weights / weights.sum())
        topics[topics == len(self.topics)] = -1
        hours = rng.choice(24, count, p=_RHYTHM / _RHYTHM.sum()) + rng.random(count)
        starts = day * DAY + (hours * HOUR - people.body_clock(visitors, day * DAY)) % DAY

        sizes = rng.geometric(1 / _POSTS_A_VISIT, count)
        visit = np.repeat(np.arange(count), sizes)
        elapsed = np.cumsum(rng.exponential(4 * MINUTE, len(visit)))
        times = (starts[visit] + elapsed - elapsed[np.cumsum(sizes) - sizes][visit]).round(3)
        order = np.argsort(times, kind="stable")
        return times[order], visitors[visit][order], topics[visit][order]

    def _write(
        self, day: int, times: Floats, authors: Ints, topics: Ints, rng: np.random.Generator
    ) -> list[Post]:
        posts = []
        picks, draws = rng.integers(2**30, size=len(times)), rng.random(len(times))
        columns = (column.tolist() for column in (times, authors, topics, picks, draws))
        for number, (at, author, index, pick, draw) in enumerate(zip(*columns, strict=True)):
            text, channel = _pick(words.SMALL_TALK, pick), "random"
            if index >= 0:
                topic = self.topics[index]
                text = _pick(self._texts[topic.name][self.knows[topic.name][author]], pick)
                channel = _pick(topic.interest.channels or ("general",), pick)
                if draw < _DECOY_SHARE and topic.interest.excluded:
                    text += f" ({_pick(topic.interest.excluded, pick)})"
            name, repost, media = self.people.ids[author], draw > 0.95, 0.87 < draw <= 0.95
            posts.append(
                Post(f"p{day}-{number}", name, at, text, channel, None, None, (), repost, media)
            )
        return posts

    def _converse(
        self, posts: list[Post], times: Floats, authors: Ints, free: Bools, rng: np.random.Generator
    ) -> list[Post]:
        """Turn some small talk into questions to a friend or a recent poster; give the replies."""
        people = self.people
        asks = np.flatnonzero(free & (rng.random(len(posts)) * free.mean() < _ASKING_SHARE))
        recent = authors[np.maximum(asks - rng.integers(1, 20, len(asks)), 0)]
        friend = people.friends[authors[asks], rng.integers(4, size=len(asks))]
        asked = np.where(rng.random(len(asks)) < 0.5, recent, friend)
        others = asked != authors[asks]
        asks, asked = asks[others], asked[others]
        if not len(asks):
            return []
        # One sorted key for author and time finds everyone's latest post at once.
        span, offsets = 4 * DAY, times - times[0]
        keys = np.concatenate(([-np.inf], np.sort(authors * span + offsets)))
        wanted = asked * span + offsets[asks]
        idle = wanted - keys[keys.searchsorted(wanted) - 1]
        delays = people.respond(asked, times[asks], idle, people.on_topic + _AMONG_FRIENDS, rng)

        replies = []
        for row, person, delay in zip(asks.tolist(), asked.tolist(), delays.tolist(), strict=True):
            post, name = posts[row], people.ids[person]
            text = f"@{name} {_pick(words.MEMBER_ASKS, row)}"
            posts[row] = Post(
                post.id, post.author, post.created_at, text, post.channel, post.id, None, (name,)
            )
            if delay < 18 * HOUR:  # so that nothing falls beyond the next day
                at = round(post.created_at + delay, 3)
                text = f"@{post.author} {_pick(words.MEMBER_REPLIES, row)}"
                where = (post.channel, post.id, post.id)
                replies.append(Post(f"{post.id}r", name, at, text, *where, (post.author,)))
        return replies


def _pick(choices: Sequence[str], number: int) -> str:
    return choices[number % len(choices)]
