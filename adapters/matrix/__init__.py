"""Matrix, through a homeserver's client API."""

from .adapter import MatrixAdapter
from .options import MatrixOptions

__all__ = ["MatrixAdapter", "MatrixOptions"]
