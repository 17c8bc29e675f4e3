"""The papers' methods and `random`, on the same terms as `coverage`: waves and refitting."""

from contextlib import suppress

from askbot.config.plugins import plugin_name
from askbot.contracts.errors import InputError
from askbot.contracts.model import ResponseModel
from askbot.contracts.strategy import Strategy
from askbot.history import History, HistoryView
from askbot.models import load_model
from askbot.models.mahmud.classifiers import Recipe
from askbot.models.routing.pacing import Paced
from askbot.models.routing.refitting import fitted
from askbot.models.soulier import collaboration
from askbot.offline import training
from askbot.offline.model_option import collaborates


def paced(strategy: Strategy) -> Strategy:
    return Paced(strategy=strategy) if strategy.asks_at_once else strategy


def refitted(strategy: Strategy, archive: History, now: float) -> tuple[Strategy, ResponseModel]:
    """With the model that it ranks by fitted to the archive's past, where that is long enough."""
    response = None
    if collaborates(strategy):
        built_in = vars(strategy)["model"] is collaboration.built_in()
        if built_in and (pairs := fitted(archive, now, _fit_collaboration)):
            strategy = strategy.model_copy(update={"model": pairs})
    elif strategy.asks_at_once and plugin_name("strategies", strategy) != "random":
        response = fitted(archive, now, _fit_response)
    return strategy, response or load_model(None)


def _fit_response(view: HistoryView) -> ResponseModel | None:
    with suppress(InputError):  # too few asks between members
        return training.fit(Recipe("default"), view, training.training_asks(view, None), seed=0)
    return None


def _fit_collaboration(view: HistoryView) -> collaboration.CollaborationModel | None:
    with suppress(InputError):  # too few mentions
        return collaboration.train_collaboration(view.source, before=view.now)
    return None
