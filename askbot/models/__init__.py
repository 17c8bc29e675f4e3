"""Who will reply, and how soon."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from askbot.contracts.errors import InputError
from askbot.contracts.model import ResponseModel
from askbot.history import History

from . import files
from .response.default import Behaviour
from .response.model import Inputs, Model

if TYPE_CHECKING:
    from .soulier.collaboration import CollaborationModel

    AnyModel = ResponseModel | CollaborationModel

BUILT_IN = Path(__file__).with_name("built-in.npz")


def load_any_model(source: "str | Path | AnyModel | None") -> "AnyModel":
    """The model in a file, a model as it is, or for `None` the built-in response model."""
    if not isinstance(source, str | Path):
        return source or built_in()
    path = Path(source)
    about, arrays = files.load(path)
    if about.get("kind") == files.COLLABORATION:
        from .soulier.collaboration import CollaborationModel

        return CollaborationModel.restore(path, about, arrays)
    return _restore(path, about, arrays)


def load_model(source: str | Path | ResponseModel | None = None) -> ResponseModel:
    """The same, where only a response model will do."""
    if not isinstance(source, str | Path):
        return source or built_in()
    return _restore(Path(source), *files.load(Path(source)))


@cache
def built_in() -> Model:
    return _restore(BUILT_IN, *files.load(BUILT_IN))


def _restore(path: Path, about: dict[str, Any], arrays: files.Arrays) -> Model:
    if about.get("kind") == files.COLLABORATION:
        raise InputError(
            f"{path}: this collaboration model serves the craq strategy and predicts no replies; "
            "`askbot train` without --kind makes a response model"
        )
    try:
        inputs: Inputs
        if about["kind"] == Behaviour.kind:
            inputs = Behaviour(tuple(about["features"]))
        else:
            from .mahmud.classifiers import Scorer

            inputs = Scorer.restore(about, arrays)
        model = Model.restore(inputs, about, arrays)
        if all(np.isfinite(array).all() for array in arrays.values()) and _works(model):
            return model
    except (KeyError, ValueError, TypeError, IndexError):
        pass
    raise InputError(f"{path}: damaged, or from another version; `askbot train` makes a new one")


def _works(model: Model) -> bool:
    """One trial of each use finds wrong shapes and unknown features."""
    try:
        trial = model.forecast(History().everything(), [""], 0.0)
    except InputError:
        return False
    trial.reasons(0)
    model.held_out(1.0)
    scaled = len(model.spread) == len(model.network.direct) and model.spread.min() > 0
    return bool(scaled and np.isfinite(trial.within(1.0)).all())
