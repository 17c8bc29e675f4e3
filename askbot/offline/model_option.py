"""`--model` may name a response model or a collaboration model. Each goes where it belongs."""

from pathlib import Path

from askbot.config.plugins import load_strategy
from askbot.contracts.model import ResponseModel
from askbot.contracts.strategy import Strategy, StrategySpec
from askbot.models import load_any_model, load_model
from askbot.models.soulier.collaboration import CollaborationModel

ModelSource = str | Path | ResponseModel | CollaborationModel | None


def with_model(strategy: StrategySpec, source: ModelSource) -> tuple[Strategy, ResponseModel]:
    """A collaboration model goes to a strategy that takes one.

    Other strategies ignore it, so that one run can compare them with `craq`.
    """
    chosen, model = load_strategy(strategy), load_any_model(source)
    if not isinstance(model, CollaborationModel):
        return chosen, model
    if collaborates(chosen):
        chosen = chosen.model_copy(update={"model": model})
    return chosen, load_model(None)


def collaborates(strategy: Strategy) -> bool:
    return isinstance(getattr(strategy, "model", None), CollaborationModel)
