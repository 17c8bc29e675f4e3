"""Slack workspaces, and askbot as a plugin for a slack-bolt app."""

from typing import Any

from slack_bolt.async_app import AsyncApp

from askbot.contracts.errors import InputError, suggest

from .adapter import SlackAdapter
from .options import SlackOptions

__all__ = ["SlackAdapter", "SlackOptions", "attach"]


def attach(app: AsyncApp, bot: Any, command: str | None = None, account: str | None = None) -> None:
    """Serve an `askbot.Bot` on a program's own app and connection, beside its own listeners.

    `command` overrides the account's setting. `account` is needed only if several are Slack's.
    """
    if not isinstance(app, AsyncApp):
        raise InputError("attach needs an AsyncApp, from slack_bolt.async_app")
    adapters = {name: one for name, one in bot.adapters.items() if isinstance(one, SlackAdapter)}
    if not adapters:
        raise InputError('the bot has no account with adapter = "slack"; add one under [accounts]')
    if account is None and len(adapters) == 1:
        (account,) = adapters
    if account not in adapters:
        raise InputError(f"attach: name the app's `account`. {suggest(account or '', adapters)}")
    adapters[account].attach(app, bot.desk, command)
