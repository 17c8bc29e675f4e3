"""How simulated people put things."""

import math
from random import Random

from askbot.contracts.answers import Value
from askbot.contracts.time import MINUTE

from .topics import Topic

ON_TOPIC = (
    "Just dealt with {}",
    "{} again today, third time this month",
    "Finally done with {}!",
    "Spent the morning on {}",
    "So much for {}. On to the next thing",
    "ugh, {}",
    "Wrote up my notes on {} in case they help",
    "Is it only me, or has {} changed lately?",
    "Back from {} and it went better than last time",
    "Right in the middle of {} now",
)
SMALL_TALK = (
    "Good morning all",
    "Coffee first, then everything else",
    "That meeting could have been an email",
    "Lunch was excellent today",
    "haha, yes",
    "Heading out for a run",
    "What a game last night!",
    "Anyone have a good podcast to recommend?",
    "Rain again. Of course",
    "Finished a great book this weekend, and now I don't know what to read next",
    "Nearly Friday",
    "My cat has opinions about this keyboard",
)
MEMBER_ASKS = ("got a minute?", "did you see my note?", "how did that go?", "what do you think?")
MEMBER_REPLIES = ("sure, give me a second", "yes, all good", "not yet, sorry", "I like it, thanks")
JOKES = (
    "about 900 years lol",
    "long enough to grow a beard",
    "42, obviously",
    "ask my cat",
    "a million, give or take",
    "beep boop, I am a robot too",
)
PASSES = ("no idea, sorry", "I don't know", "Sorry, can't help with that one", "not sure tbh")
NON_ANSWERS = (
    "Sure, let me check",
    "Good question! Will get back to you",
    "I'm out of office until Monday, with no access to messages",
    "on PTO this week",
    "Sorry, what do you mean exactly?",
    "who is this for?",
    "thanks for asking",
    "👀",
)
STOPS = ("stop", "Please stop asking me", "unsubscribe", "don't message me again", "STOP")

_FRAMES = ("{}", "{}", "{} I think", "{} for me", "I'd say {}", "Hi! {}. Hope that helps", "{} :)")
_MINUTES = ("{} minutes", "about {} min", "{} mins", "~{}m", "took {} minutes", "maybe {} minutes")
_ROUND_TIMES = {
    5: "five minutes",
    10: "ten minutes",
    15: "a quarter of an hour",
    20: "twenty minutes",
    30: "half an hour",
    45: "three quarters of an hour",
    60: "an hour",
}
_NUMBERS = ("{}", "about {}", "around {}", "{} or so", "it was {}")
_RATINGS = ("{}/5", "{} out of 5", "{} stars", "a solid {}")
_CHOICES = ("{}", "definitely {}", "I'd go with {}", "{}, no contest", "probably {}")
_ADVICE = ("You {}.", "What worked for me: {}.", "I'd {}.", "Best to {}, in my experience.")
_CATEGORIES = {
    "yes": ("yes", "Yep", "yeah, it is", "Absolutely", "sure is", "Yes, as of today"),
    "no": ("no", "Nope", "not really", "No, afraid not", "nah", "not when I looked"),
    "positive": ("Love it", "Really good, would recommend", "great so far", "no complaints at all"),
    "neutral": ("It's okay", "about average", "Some good, some bad", "does the job, nothing more"),
    "negative": ("Terrible", "Pretty disappointing", "I wouldn't recommend it", "slow and awful"),
}


def post_texts(topic: Topic, subject: str) -> list[str]:
    """Every way to post about one subject."""
    aliases = topic.interest.subjects.get(subject, ())
    places = [f" at {subject if alias == subject.lower() else alias}" for alias in aliases]
    places = places or [f" at {subject}" if subject else ""]
    terms = topic.terms
    if subject and not topic.interest.terms:  # the subject is all that there is to post about
        terms, places = aliases or (subject,), [""]
    required = "".join(f" {term}" for term in topic.interest.required)
    phrases = [term + required + place for term in terms for place in places]
    return [form.format(phrase) for form in ON_TOPIC for phrase in phrases]


def answer(topic: Topic, truth: Value, noise: float, luck: Random) -> str:
    """One person's imperfect view of the truth, in their own words."""
    kind = topic.interest.answer
    if isinstance(truth, str):
        seen = luck.choice(topic.choices) if luck.random() < noise else truth
        if kind in ("yes-no", "opinion"):
            return luck.choice(_CATEGORIES[seen])
        return luck.choice(_CHOICES if kind == "choice" else _ADVICE).format(seen)
    error = luck.gauss(0, noise)
    if kind == "rating":
        words = luck.choice(_RATINGS).format(min(5, max(1, round(truth + 3 * error))))
    elif kind == "number":
        words = luck.choice(_NUMBERS).format(round(truth * math.exp(error)))
    else:
        words = _duration(truth * math.exp(error) / MINUTE, luck)
    return luck.choice(_FRAMES).format(words)


def _duration(minutes: float, luck: Random) -> str:
    rounded = max(5, 5 * round(minutes / 5))
    style = luck.random()
    if style < 0.2 and rounded in _ROUND_TIMES:
        return _ROUND_TIMES[rounded]
    if style < 0.35:
        low = 5 * math.floor(minutes / 5)
        return f"{low}-{low + 5} minutes"
    return luck.choice(_MINUTES).format(rounded if style < 0.75 else max(1, round(minutes)))
