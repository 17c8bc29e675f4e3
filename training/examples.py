"""The reader's training examples: the files in `replies/`, varied, and two public sets.

The files are model-written and model-labelled. A block is one or more lines of
`? KIND | question | choice; choice`, then lines of `LABEL | reply`.

- KIND is an answer kind; `reversed` for a yes-no question under which the labels change places;
  `none` for messages that reply to nothing; or `any` and `any KIND` for every such question.
- LABEL is an intent; `yes`, `no` or `depends`; a stance; `=CHOICE`; or `not-stop`.
- In a reply, `{n}` is any number.
"""

import json
import random
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from askbot.reading.model import INTENTS, STANCES, about_choice

FILES = Path(__file__).with_name("replies")
_POLAR = {"yes": "yes", "no": "no", "depends": "neither", "unknown": "neither"}
_STOPS = ("stop", "maybe-stop")
# How often each is also put under another question. A pass often means something else there.
_MOVABLE = {"later": 0.2, "away": 0.2, "referral": 0.2, "request": 0.25, "stop": 0.1}
_REPEATS = {"stop": 0.6, "not-stop": 0.6, "chatter": 1.6, "pass": 1.4, "referral": 1.2}
_NO_REQUEST = ("answer", "later", "away", "pass", "referral", "chatter")
_OPENINGS = ("hey, ", "hi! ", "hmm ", "oh ", "ok so ", "sorry, ", "honestly ", "well, ", "ah ")
_ENDINGS = (".", "!", " 🙂", " 🙏", " tbh", "...", " 😅", " lol", " mate", ". thanks", " :)")
_GREETINGS = ("Hi, welcome!", "Good question.", "Sorry for the late reply.", "I had the same.")
_SIGN_OFFS = ("Hope that helps!", "Let me know if it works.", "Does that make sense?", "Good luck")
_POST_OPENINGS = (
    *("Hi all,", "Hello everyone!", "hey folks", "Morning team.", "Hi, first post here.", "Hey,"),
    *("Sorry if this is the wrong channel.", "I'm fairly new to all this.", "Quick one:", "So"),
    *("I've been working on a side project for a few weeks.", "Love this community."),
)
_REQUEST_ENDINGS = (
    *("Thanks in advance!", "Any help appreciated.", "Thanks", "Cheers, Sam", "Any ideas?", "TIA"),
    *("I searched but found nothing.", "Sorry for my English.", "Here is what I have: ```x = 1```"),
)
_ABOUT_ANYTHING = ("What do you think of it?", "What do you think?", "How do you feel about this?")


@dataclass(frozen=True)
class Example:
    """A label that is left empty is unknown, and teaches nothing."""

    question: str
    reply: str
    intents: tuple[str, ...] = ()  # it is one of these
    yes_no: str = ""
    stance: str = ""


@dataclass(frozen=True)
class Asked:
    kind: str
    text: str = ""
    choices: tuple[str, ...] = ()


@dataclass
class Block:
    questions: list[Asked] = field(default_factory=list)
    replies: list[tuple[str, str]] = field(default_factory=list)  # label and text


def blocks(held_out: bool) -> list[Block]:
    """One question in ten is held out with all its replies, to calibrate the model."""
    found: list[Block] = []
    for path in sorted(FILES.glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("? "):
                kind, text, choices, *_ = (*map(str.strip, line[2:].split("|")), "", "")
                if not found or found[-1].replies:
                    found.append(Block())
                listed = tuple(choices.split("; ")) if choices else ()
                found[-1].questions.append(Asked(kind, text, listed))
            elif line.strip() and not line.startswith("#"):
                label, text = line.split(" | ", 1)
                found[-1].replies.append((label, text.replace("\\n", "\n")))
    return [block for block in found if _is_held_out(block) == held_out]


def _is_held_out(block: Block) -> bool:
    first, *others = block.questions
    name = first.text or block.replies[0][1]
    return not (others or first.kind.startswith("any")) and zlib.crc32(name.encode()) % 10 == 0


def held_out(data: Path) -> list[Example]:
    luck = random.Random(0)
    written = [
        example
        for block in blocks(held_out=True)
        for label, text in block.replies
        for example in _labelled(block.questions[0], label, text, luck)
    ]
    return written + _tweets(data, luck, held_out=True)


def one_pass(data: Path, luck: random.Random) -> list[Example]:
    """Every written example, varied anew, with a sample of the tweets."""
    written = blocks(held_out=False)
    questions: dict[str, list[Asked]] = defaultdict(list)
    for asked in (asked for block in written for asked in block.questions if asked.text):
        questions["any"].append(asked)
        questions[f"any {asked.kind}"].append(asked)
    questions["any"] += [Asked("none")] * (len(questions["any"]) // 8)
    unprompted = (
        r for block in written if block.questions[0].kind == "none" for r in block.replies
    )
    questions["any text"] += [Asked("text", t) for label, t in unprompted if label == "request"]
    stops = [text for block in written for label, text in block.replies if label == "stop"]
    examples = [
        replace(example, reply=_restyled(example.reply, luck))
        for block in written
        for asked, label, text in _varied(block, questions, stops, luck)
        for example in _labelled(asked, label, text, luck)
    ]
    tweets = _tweets(data, luck, held_out=False)
    return examples + [e for e in tweets if luck.random() < (0.25 if e.stance else 0.5)]


def _varied(
    block: Block, questions: dict[str, list[Asked]], stops: list[str], luck: random.Random
) -> Iterator[tuple[Asked, str, str]]:
    first = block.questions[0]
    answers = [text for label, text in block.replies if label == "answer"]
    if first.kind == "text":  # an open question, posted in a room, is a request
        yield Asked("none"), "request", _wrapped(first.text, luck.choice(_REQUEST_ENDINGS), luck)
    for label, text in _sampled(block, luck):
        asked = luck.choice(questions.get(first.kind, block.questions))
        if first.kind == "any choice":
            for asked in luck.sample(questions[first.kind], 3):
                a, b = luck.sample(asked.choices, 2)
                yield asked, label.format(a=a), text.format(a=a, b=b)
            continue
        text = re.sub("{n}", lambda _: str(luck.randint(1, luck.choice((5, 10, 60)))), text)
        if asked.kind == "none" and first.kind == "any" and label not in (*_STOPS, "not-stop"):
            label = "not-stop"
        yield asked, label, text
        elsewhere = luck.choice(questions["any"])
        if elsewhere.text and luck.random() < _MOVABLE.get(label, 0):
            yield elsewhere, label, text
        if first.kind == "none" and label not in _STOPS and luck.random() < 0.5:
            ending = luck.choice(_REQUEST_ENDINGS if label == "request" else ("Thanks", "Cheers"))
            yield asked, label, _wrapped(text, ending, luck)
        if asked.text and _intents(label) == ("answer",) and luck.random() < 0.02:
            stop = luck.choice(stops)
            if len(stop.split()) > 3:
                yield asked, f"stop {label}", f"{text.rstrip('.')}. {stop}"
        if first.kind == "text" and label == "answer" and luck.random() < 0.15:
            parts = [luck.choice(_GREETINGS), *luck.sample(answers, min(3, len(answers)))]
            long = "\n".join([*parts, luck.choice(_SIGN_OFFS)][luck.randint(0, 1) :])
            yield luck.choice((asked, luck.choice(questions["any text"]))), label, long


def _wrapped(post: str, ending: str, luck: random.Random) -> str:
    """A post with a greeting, a sign-off, both or neither."""
    opening = luck.choice(_POST_OPENINGS)
    return f"{opening * (luck.random() < 0.7)} {post} {ending * (luck.random() < 0.6)}".strip()


def _sampled(block: Block, luck: random.Random) -> list[tuple[str, str]]:
    """Each reply as often as its share in life deserves: stops are thinned, and asides repeated."""
    times = 2 if len(block.questions) > 1 else 1
    return [
        (label, text)
        for label, text in block.replies
        for _ in range(int(_REPEATS.get(label, times) + luck.random()))
    ]


def _intents(label: str) -> tuple[str, ...]:
    if label == "not-stop":
        return tuple(intent for intent in INTENTS if intent not in _STOPS)
    return (label if label in INTENTS else "answer",)


def _labelled(asked: Asked, label: str, text: str, luck: random.Random) -> Iterator[Example]:
    intents = ("stop",) if label.startswith("stop ") else _intents(label)
    label = label.removeprefix("stop ")
    if label == "chatter" and not asked.text:  # with no question, these cannot be told apart
        intents = _NO_REQUEST
    if asked.kind == "reversed":
        label = {"yes": "no", "no": "yes"}.get(label, label)
    stance = label if label in STANCES else ""
    yield Example(asked.text, text, intents, _POLAR.get(label, ""), stance)
    if label.startswith("="):  # a vote is a yes to one choice and a no to each of the others
        others = [choice for choice in asked.choices if choice != label[1:]]
        named = [choice for choice in others if choice.lower() in text.lower()]
        yield Example(about_choice(asked.text, label[1:]), text, yes_no="yes")
        yield Example(about_choice(asked.text, luck.choice(named or others)), text, yes_no="no")
    elif label == "answer" and asked.choices:
        yield Example(about_choice(asked.text, luck.choice(asked.choices)), text, yes_no="neither")


def _restyled(text: str, luck: random.Random) -> str:
    """The same message as somebody else might type it."""
    if luck.random() < 0.15:
        text = re.sub(r"['’]|[.?!]+$", "", text) or text
    if luck.random() < 0.08:
        text = luck.choice(_OPENINGS) + text
    if luck.random() < 0.12:
        text += luck.choice(_ENDINGS)
    if luck.random() < 0.06 and len(text) > 20:
        place = luck.randrange(len(text))
        text = text[:place] + text[place + 1 :]
    return text


def _tweets(data: Path, luck: random.Random, held_out: bool) -> list[Example]:
    """The last tenth of each set is held out. The yes-no set's dev split is never read."""
    examples = []
    for name in ("sentiment", "yes-no-twitter-train"):
        lines = (data / "replies" / f"{name}.jsonl").read_bytes().splitlines()
        edge = len(lines) * 9 // 10
        for row in map(json.loads, lines[edge:] if held_out else lines[:edge]):
            text, label = row["reply"], row["label"]
            if label in STANCES:
                examples.append(Example(luck.choice(_ABOUT_ANYTHING), text, ("answer",), "", label))
            else:
                intents = _intents("not-stop" if label == "unknown" else "answer")
                examples.append(Example(row["question"], text, intents, _POLAR[label]))
    return examples
