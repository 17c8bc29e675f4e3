"""Slack workspaces."""

from .adapter import SlackAdapter
from .options import SlackOptions

__all__ = ["SlackAdapter", "SlackOptions"]
