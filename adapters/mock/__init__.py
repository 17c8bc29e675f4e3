"""A simulated community, for demos, tests and comparing strategies."""

from .adapter import MockAdapter
from .options import MockOptions

__all__ = ["MockAdapter", "MockOptions"]
