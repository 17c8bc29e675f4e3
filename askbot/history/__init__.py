"""Archives, timelines and retrieval: what people wrote, as of a time and for a viewer.

Names load on first use, so that streaming a file does not import numpy.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .store import History, HistoryView
    from .timelines import Runs

__all__ = ["History", "HistoryView", "Runs"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(".timelines" if name == "Runs" else ".store", __name__), name)
