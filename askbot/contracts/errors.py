"""The few kinds of failure that askbot tells apart. No message may hold a secret."""

from collections.abc import Iterable
from difflib import get_close_matches


class AskbotError(Exception):
    """A failure whose message is written for the user."""


class InputError(AskbotError):
    """Bad input. The message names the file, the line or key, and the cure."""


class NotAllowed(AskbotError):
    """The desk turned a person down: not theirs to decide, over a limit, or too late."""


class NotFound(NotAllowed):
    """There is no such thing, or it is not theirs to know of."""


class OverLimit(NotAllowed):
    """It may be tried again after `seconds`."""

    def __init__(self, reason: str, seconds: float) -> None:
        super().__init__(reason)
        self.seconds = seconds


class PlatformError(AskbotError):
    """A platform did not do what an adapter asked of it."""


class RetryLater(PlatformError):
    """Nothing happened, for certain. Without `seconds` the loop backs off with jitter."""

    def __init__(self, reason: str, seconds: float | None = None) -> None:
        super().__init__(reason)
        self.seconds = seconds


class Refused(PlatformError):
    """This one person or message was turned down. The account still works."""


class AccountUnusable(PlatformError):
    """A bad token, a suspension or no credit: nothing works until the owner acts."""


class OutcomeUnknown(PlatformError):
    """A send may or may not have gone through. It is looked for, and never repeated."""


def suggest(word: str, known: Iterable[str]) -> str:
    """Finish an error message with the near miss, or else with all that is allowed."""
    names = sorted(known)
    if close := get_close_matches(word.lower(), names, n=1):
        return f"Did you mean '{close[0]}'?"
    return f"Choose from: {', '.join(names)}." if names else "There are none to choose from."


def no_such(noun: str, name: str, known: Iterable[str]) -> str:
    return f"there is no {noun} called '{name}'. {suggest(name, known)}"
