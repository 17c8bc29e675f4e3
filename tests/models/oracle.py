"""The default model's formulas, transcribed plainly for one person at a time."""

from bisect import bisect_left
from collections import defaultdict
from math import cos, exp, inf, log, log1p, pi, prod, sin

import numpy as np

HOUR, DAY = 3600, 86400
YEAR = 365 * DAY
SPANS = {"2m": 120, "10m": 600, "1h": HOUR, "6h": 6 * HOUR, "1d": DAY, "1w": 7 * DAY}
SPANS["30d"] = 30 * DAY
BELLS = {"now": (0.5, 1), "around": (0.5, 2.5), "soon": (3, 2), "later": (8, 3), "before": (-3, 2)}
ENDS = [60, 240, 900, HOUR, 4 * HOUR, 12 * HOUR, DAY, 2 * DAY]


def span(seconds):
    return log(min(seconds, YEAR) + 10)


def odds(hits, tries, prior=0.5, weight=2):
    return log((hits + prior * weight) / (tries - hits + (1 - prior) * weight))


def ago(posts, now, back=1):
    return now - posts[-back].created_at if len(posts) >= back else YEAR


def decayed(posts, now, scale):
    return log1p(sum(exp(-(now - post.created_at) / scale) for post in posts))


def is_reply(post):
    return bool(post.reply_to) or post.thread not in (None, post.id)


def asks(post):
    return "?" in post.text


class Oracle:
    def __init__(self, posts):
        self.by_id = {post.id: post for post in posts}
        self.lists = defaultdict(list)
        for post in sorted(posts, key=lambda post: post.created_at):
            keys = ["all", ("by", post.author), ("in", post.channel), ("thread", post.thread)]
            for key in keys + [("to", person) for person in self.addressees(post)]:
                self.lists[key].append(post)
        self.lists["thread", None] = []

    def addressees(self, post):
        parent = self.by_id.get(post.reply_to)
        names = [parent.author] if parent and parent.created_at <= post.created_at else []
        names = [name for name in dict.fromkeys([*names, *post.mentions]) if name != post.author]
        return [] if post.repost else names

    def before(self, key, now, limit):
        end = bisect_left(self.lists[key], now, key=lambda post: post.created_at)
        return self.lists[key][max(end - limit, 0) : end]

    def features(self, person, now, channel=None):
        own = self.before(("by", person), now, 200)
        times = [post.created_at for post in own]
        gaps = [b - a for a, b in zip([-inf, *times], times, strict=False)]
        return {
            **self.presence(own, gaps, now),
            **self.rhythm(own, gaps, now),
            **self.manner(own),
            **self.replies(own, self.before(("to", person), now, 60), now),
            **self.surroundings(own, person, now, channel),
        }

    def presence(self, own, gaps, now):
        idle = ago(own, now)
        visits = [post for post, gap in zip(own, gaps, strict=True) if gap > HOUR]
        f = {"idle": span(idle), "posts": log1p(len(own))}
        f["idle_fortnights"] = log1p(min(idle, YEAR) / (14 * DAY))
        f["idle_second"], f["idle_fifth"] = span(ago(own, now, 2)), span(ago(own, now, 5))
        for name in ("2m", "10m", "1h", "6h", "1d", "1w"):
            f[f"seen_{name}"] = exp(-idle / SPANS[name])
        for name in ("10m", "1h", "6h", "1d", "1w", "30d"):
            f[f"posts_{name}"] = decayed(own, now, SPANS[name])
        for name in ("1d", "1w", "30d"):
            f[f"visits_{name}"] = decayed(visits, now, SPANS[name])
        f["visit_length"] = span(ago(visits, now) - idle)
        f["posts_a_visit"] = log((len(own) + 2) / (len(visits) + 1))
        f["tenure"] = span(now - own[0].created_at if own else 0)
        return f

    def rhythm(self, own, gaps, now):
        f = {"clock_sine": sin(2 * pi * now / DAY), "clock_cosine": cos(2 * pi * now / DAY)}
        f["clock_weekend"] = ((now + 6 * HOUR) // DAY + 3) % 7 >= 5
        day = [0.15] * 24
        for post, gap in zip(own, gaps, strict=True):
            if (age := now - post.created_at) > 12 * HOUR:
                weight = min(gap / HOUR + 0.1, 1) * (0.2 + exp(-age / (60 * DAY)))
                day[23 - int(age / HOUR) % 24] += weight
        for name, (middle, width) in BELLS.items():
            angles = [(hour + 0.5 - middle) * pi / 12 for hour in range(24)]
            bell = [exp((cos(angle) - 1) / (width * pi / 12) ** 2) for angle in angles]
            overlap = sum(a * b for a, b in zip(day, bell, strict=True))
            f[f"usual_{name}"] = log(24 * overlap / sum(day) / sum(bell))
        idle = ago(own, now)
        beyond = [gap - idle for gap in gaps if idle < gap < inf]
        for name in ("10m", "1h", "1d"):
            f[f"returns_{name}"] = odds(sum(b < SPANS[name] for b in beyond), len(beyond), 0.3)
        return f

    def manner(self, own):
        f, weights = {}, [exp(-back / 8) for back in reversed(range(len(own)))]
        habits = {"addressing": self.addressees, "asking": asks, "replying": is_reply}
        for name, test in habits.items():
            habit = [bool(test(post)) for post in own]
            lately = sum(w for w, did in zip(weights, habit, strict=True) if did)
            f[f"last_{name}"] = habit[-1] if own else 0
            f[f"lately_{name}"] = (lately + 0.3) / (sum(weights) + 1)
            f[f"share_{name}"] = (sum(habit) + 0.6) / (len(own) + 2)
        f["last_length"] = log1p(len(own[-1].text)) if own else 4
        f["usual_length"] = (sum(log1p(len(post.text)) for post in own) + 4) / (len(own) + 1)
        f["last_media"] = own[-1].media if own else 0
        f["share_reposts"] = sum(post.repost for post in own) / (len(own) + 1)
        return f

    def fate(self, heard, own, now):
        """What came of one post that addressed the person."""
        earlier = [post for post in own if post.created_at <= heard.created_at]
        later = own[len(earlier) :]

        def wait(test):
            return next((p.created_at - heard.created_at for p in later if test(p)), inf)

        direct = wait(lambda post: self.addressees(post)[:1] == [heard.author])
        threaded = wait(lambda post: post.thread == heard.thread) if heard.thread else inf
        judged, age = bool(earlier) or len(own) < 200, now - heard.created_at
        unlike = (span(ago(earlier, heard.created_at)) - span(ago(own, now))) ** 2
        return {
            "age": age,
            "asks": asks(heard),
            "direct": direct,
            "delay": min(direct, threaded),
            "back": wait(lambda post: True),
            "mentions": judged,
            "questions": judged and asks(heard),
            "lately": judged * exp(-age / DAY),
            "alike": judged * exp(-unlike / 6),
        }

    def replies(self, own, heard, now):
        f, fates = {}, [self.fate(post, own, now) for post in heard]
        for name in ("10m", "1h", "1d"):
            limit = SPANS[name]
            for kind in ("mentions", "questions", "lately", "alike"):
                hits = sum(x[kind] for x in fates if x["delay"] <= limit)
                misses = (x for x in fates if x["delay"] > limit)
                tries = hits + sum(x[kind] * min(x["age"] / limit, 1) ** 0.25 for x in misses)
                f[f"answers_{kind}_{name}"] = odds(hits, tries)
            f[f"heard_{name}"] = decayed(heard, now, limit)
        for name, key, other in (("appears", "back", "alike"), ("names", "direct", "questions")):
            for kind in ("mentions", other):
                hits = sum(x[kind] for x in fates if x[key] <= HOUR)
                f[f"{name}_{kind}"] = odds(hits, sum(x[kind] for x in fates))
        said = [post for post in own if self.addressees(post)]
        for name in ("1h", "1w"):
            given, taken = (decayed(posts, now, SPANS[name]) for posts in (said, heard))
            f[f"gives_back_{name}"] = given - taken
        replied = [x for x in fates if x["delay"] < inf]
        judged = [x for x in replied if x["mentions"]]
        pending = [x["age"] for x in fates if x["back"] == inf]
        f["reply_time"] = (sum(span(x["delay"]) for x in judged) + log(1200)) / (len(judged) + 1)
        f["questions_heard"] = log1p(sum(x["questions"] for x in fates))
        f["questions_answered"] = log1p(sum(x["asks"] for x in judged))
        f["heard"], f["heard_ago"] = log1p(len(heard)), span(ago(heard, now))
        f["last_answered"] = fates[-1]["delay"] < inf if fates else 0.5
        f["last_delay"] = span(min(fates[-1]["delay"], fates[-1]["age"]) if fates else HOUR)
        f["pending"] = log1p(len(pending))
        f["pending_for"] = span(sum(pending) / max(len(pending), 1))
        f["answered_ago"] = span(replied[-1]["age"] if replied else YEAR)
        return f

    def surroundings(self, own, person, now, channel):
        if not self.before(("in", channel), now, 1):
            channel = own[-1].channel if own else None
        room, anyone = self.before(("in", channel), now, 30), self.before("all", now, 30)
        here = [post for post in own if post.channel == channel]
        thread = self.before(("thread", here[-1].thread if here else None), now, 30)
        f = {"idle_here": span(ago(here, now)), "posts_here": decayed(here, now, HOUR)}
        f["share_here"] = (len(here) + 1) / (len(own) + 2)
        f["last_here_asking"] = asks(here[-1]) if here else 0
        for name, place in (("channel", room), ("thread", thread)):
            f[f"{name}_idle"] = span(ago(place, now))
            f[f"{name}_share"] = sum(post.author == person for post in place) / (len(place) + 1)
            f[f"{name}_since"] = log1p(sum(now - p.created_at < ago(here, now) for p in place))
            f[f"{name}_spoke_last"] = place[-1].author == person if place else 0
            f[f"{name}_busy"] = decayed(place, now, HOUR)
        f["thread_size"] = log1p(len(thread))
        f["thread_opener"] = sum(p.author == person and not is_reply(p) for p in thread)
        f["thread_posts"] = log1p(sum(p.thread == own[-1].thread for p in own if p.thread))
        f["thread_starts"] = decayed([p for p in own if p.thread and not is_reply(p)], now, DAY)
        f["community_idle"], f["community_pace"] = (
            span(ago(anyone, now)),
            span(ago(anyone, now, 30)),
        )
        f["community_since"] = log1p(sum(now - p.created_at < ago(own, now) for p in anyone))
        f["channel_pace"] = span(ago(room, now, 10))
        f["channel_addressing"] = sum(bool(self.addressees(p)) for p in room) / (len(room) + 1)
        return f

    def chance_in_an_hour(self, model, person, now, channel=None):
        features, net = self.features(person, now, channel), model.network
        x = np.array([features[name] for name in model.inputs.names], dtype=float)
        hazards = x @ net.direct + net.intercepts + (x @ net.inner + net.biases).clip(0) @ net.outer
        return 1 - prod(1 / (1 + exp(hazard)) for hazard in hazards[: ENDS.index(HOUR) + 1])
