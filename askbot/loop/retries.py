"""How long to wait before trying again."""

from askbot.contracts.errors import AccountUnusable, PlatformError, RetryLater
from askbot.contracts.time import MINUTE

from .context import digest

_AFTER_BAD_TOKEN = 5 * MINUTE


def retry_wait(error: PlatformError, failures: int, *about: object) -> float:
    if isinstance(error, AccountUnusable):
        return _AFTER_BAD_TOKEN
    if isinstance(error, RetryLater) and error.seconds is not None:
        return max(error.seconds, 0.1)
    return backoff(failures, *about)


def backoff(failures: int, *about: object) -> float:
    """Doubling from 2 seconds to 10 minutes, with jitter that depends on what failed."""
    jitter = int(digest(failures, *about)[:4], 16) / 0xFFFF
    return float(min(2.0 ** min(failures, 20), 10 * MINUTE) * (0.5 + jitter / 2))
