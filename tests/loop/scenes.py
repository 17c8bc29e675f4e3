"""Settings and small scenes that the loop's tests share."""

from askbot.contracts.desk import Place, Request
from askbot.contracts.records import Who


def campaign(k=3, **changes):
    return {
        "account": "chat",
        "question": "How long was the wait at {{ subject }}?",
        "answer": "duration",
        "want": 2,
        "within": "1h",
        "strategy": {"name": "top-k", "k": k},
        "watch": {"any": ["airport"], "subjects": {"JFK": ["jfk"], "SFO": ["sfo"]}},
    } | changes


def waits(limits=None, **changes):
    return {"campaigns": {"wait": campaign(**changes)}, "limits": limits or {}}


def at_the_airport(platform, *people, subject="JFK"):
    return [platform.post(person, f"At the airport, {subject} again") for person in people]


def chatting(platform, *people):
    for person in people:
        platform.post(person, f"Lunch was good, says {person}")


def requests(**changes):
    return {"requests": {"want": 1, "strategy": {"name": "top-k", "k": 2}} | changes}


def request(person="rae", question="How do we rotate the Kafka certificates?", key="1", **place):
    where = Place(**{"channel": "general", "thread": f"t{key}"} | place)
    return Request(key=key, question=question, requester=Who("chat", person), place=where)


def card(platform):
    """The progress message as it now reads."""
    return platform.sent_as("progress")[-1]


async def press(stage, person, message, name):
    (action,) = [action for action in message.actions if action.name == name]
    result = await stage.desk.press(Who("chat", person), name, action.value)
    await stage.wait("1s")
    return result


async def later(stage, span):
    """A long wait, without a poll for each minute of it."""
    await stage.wait()
    stage.skip(span)
    await stage.wait()
