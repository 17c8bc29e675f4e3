"""X."""

from .adapter import TwitterAdapter
from .options import TwitterOptions

__all__ = ["TwitterAdapter", "TwitterOptions"]
