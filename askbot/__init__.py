"""askbot gets answers that are in people's heads.

Names load on first use, so that the command line starts at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from askbot.contracts.errors import AskbotError as AskbotError
    from askbot.contracts.errors import InputError as InputError
    from askbot.history.archive import load_history as load_history
    from askbot.runners.bot import Bot as Bot
    from askbot.runners.evaluation import evaluate as evaluate
    from askbot.runners.routing import route as route
    from askbot.runners.scanning import scan as scan
    from askbot.runners.synthesis import synthesize as synthesize
    from askbot.runners.training import features as features
    from askbot.runners.training import predict as predict
    from askbot.runners.training import train as train
    from askbot.runners.trials.replaying import replay as replay
    from askbot.runners.trials.simulation import simulate as simulate

_HOMES = {
    "AskbotError": "contracts.errors",
    "Bot": "runners.bot",
    "InputError": "contracts.errors",
    "evaluate": "runners.evaluation",
    "features": "runners.training",
    "load_history": "history.archive",
    "predict": "runners.training",
    "replay": "runners.trials.replaying",
    "route": "runners.routing",
    "scan": "runners.scanning",
    "simulate": "runners.trials.simulation",
    "synthesize": "runners.synthesis",
    "train": "runners.training",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'askbot' has no attribute {name!r}")
    return getattr(import_module(f"askbot.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
