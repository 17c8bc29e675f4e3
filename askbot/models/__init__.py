"""Who will reply, and how soon."""

from functools import cache
from pathlib import Path

from askbot.contracts.model import ResponseModel

from . import files
from .default import DefaultModel

BUILT_IN = Path(__file__).with_name("built-in.npz")


def load_model(source: str | Path | ResponseModel | None = None) -> ResponseModel:
    """The model in a file, a model as it is, or for `None` the built-in one."""
    if source is None:
        return built_in()
    if not isinstance(source, str | Path):
        return source
    return DefaultModel(**files.load(Path(source))[1])


@cache
def built_in() -> DefaultModel:
    return DefaultModel(**files.load(BUILT_IN)[1])
