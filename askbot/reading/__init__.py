"""What a reply is, and what it says."""

from .consent import wants_to_start, wants_to_stop
from .corrections import voices
from .intent import Understood, classify, understand

__all__ = ["Understood", "classify", "understand", "voices", "wants_to_start", "wants_to_stop"]
