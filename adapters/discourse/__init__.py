"""Discourse forums."""

from .adapter import DiscourseAdapter
from .options import DiscourseOptions

__all__ = ["DiscourseAdapter", "DiscourseOptions"]
