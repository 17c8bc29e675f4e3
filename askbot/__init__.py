"""askbot gets answers that are in people's heads.

Names load on first use, so that the command line starts at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from askbot.bot import Bot as Bot
    from askbot.contracts.errors import AskbotError as AskbotError
    from askbot.contracts.errors import InputError as InputError
    from askbot.history.archive.files import load_history as load_history
    from askbot.offline.evaluation import evaluate as evaluate
    from askbot.offline.routing import route as route
    from askbot.offline.scanning import scan as scan
    from askbot.offline.searching import search as search
    from askbot.offline.synthesis import synthesize as synthesize
    from askbot.offline.training import features as features
    from askbot.offline.training import predict as predict
    from askbot.offline.training import train as train
    from askbot.offline.trials.replaying import replay as replay
    from askbot.offline.trials.simulation import simulate as simulate

_HOMES = {
    "AskbotError": "contracts.errors",
    "Bot": "bot",
    "InputError": "contracts.errors",
    "evaluate": "offline.evaluation",
    "features": "offline.training",
    "load_history": "history.archive.files",
    "predict": "offline.training",
    "replay": "offline.trials.replaying",
    "route": "offline.routing",
    "scan": "offline.scanning",
    "search": "offline.searching",
    "simulate": "offline.trials.simulation",
    "synthesize": "offline.synthesis",
    "train": "offline.training",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'askbot' has no attribute {name!r}")
    return getattr(import_module(f"askbot.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
