"""`--model` may name a response model or a collaboration model. Each goes where it belongs."""

from pathlib import Path

from askbot.config.plugins import load_strategy
from askbot.contracts.model import ResponseModel
from askbot.contracts.strategy import Strategy, StrategySpec
from askbot.models import files, load_model
from askbot.models.soulier import collaboration
from askbot.models.soulier.collaboration import CollaborationModel

ModelSource = str | Path | ResponseModel | CollaborationModel | None


def with_model(strategy: StrategySpec, model_source: ModelSource) -> tuple[Strategy, ResponseModel]:
    """Put a `--model` where it belongs: a collaboration model goes to a strategy that takes one.

    Other strategies ignore it, so that one run can compare them with `craq`.
    """
    chosen, model = load_strategy(strategy), load_either(model_source)
    if not isinstance(model, CollaborationModel):
        return chosen, model
    if collaborates(chosen):
        chosen = chosen.model_copy(update={"model": model})
    return chosen, load_model(None)


def load_either(source: ModelSource) -> ResponseModel | CollaborationModel:
    if isinstance(source, CollaborationModel):
        return source
    if (
        isinstance(source, str | Path)
        and files.load(Path(source))[0].get("kind") == collaboration.KIND
    ):
        return collaboration.load_collaboration(Path(source))
    return load_model(source)


def collaborates(strategy: Strategy) -> bool:
    return isinstance(getattr(strategy, "model", None), CollaborationModel)
