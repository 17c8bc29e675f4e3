"""Archives, timelines and retrieval: what people wrote, as of a time and for a viewer."""

from .store import History, HistoryView
from .timelines import Runs

__all__ = ["History", "HistoryView", "Runs"]
