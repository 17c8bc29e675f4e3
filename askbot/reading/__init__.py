"""What a reply is, and what it says."""

from .cleaning import as_shown
from .consent import is_stop_phrase, wants_to_start
from .corrections import voices
from .intent import Understood, classify, request_chance, understand
from .model import BUILT_IN

__all__ = [
    "BUILT_IN",
    "Understood",
    "as_shown",
    "classify",
    "is_stop_phrase",
    "request_chance",
    "understand",
    "voices",
    "wants_to_start",
]
