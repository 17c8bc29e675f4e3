"""`askbot check`: the tokens, the scopes and the channels."""

import json
from collections.abc import AsyncIterator
from importlib.resources import files

from askbot.contracts.adapter import Finding
from askbot.contracts.errors import PlatformError

from .files import SCOPES as FILE_SCOPES
from .options import SlackOptions
from .socket_mode import count_sockets, other_sockets
from .workspace import Workspace


def needed_scopes(options: SlackOptions) -> set[str]:
    manifest = json.loads(files(__package__).joinpath("manifest.json").read_bytes())
    scopes = set(manifest["oauth_config"]["scopes"]["bot"]) - FILE_SCOPES
    if not options.channels:
        scopes.remove("channels:join")
    if options.private_channels:
        scopes |= {"groups:history", "groups:read"}
    if options.link_by_email:
        scopes.add("users:read.email")
    return scopes


async def findings(workspace: Workspace) -> AsyncIterator[Finding]:
    for check in (_bot_token, _app_token):
        try:
            async for finding in check(workspace):
                yield finding
        except PlatformError as error:
            yield Finding(False, str(error))


async def _bot_token(workspace: Workspace) -> AsyncIterator[Finding]:
    auth = await workspace.api.respond("auth.test")
    if not auth.get("bot_id"):
        yield Finding(
            False, "bot_token is a person's token: use the app's, which starts with xoxb-"
        )
        return
    yield Finding(True, f"signed in to {auth['team']} as @{auth['user']}")
    granted = workspace.api.granted or set()
    if lacking := ", ".join(sorted(needed_scopes(workspace.options) - granted)):
        cure = "add them under OAuth & Permissions, then reinstall the app"
        yield Finding(False, f"missing scopes {lacking}: {cure}")
        return
    yield Finding(True, "the app has every scope that it needs")
    if lacking := " and ".join(sorted(FILE_SCOPES - granted)):
        yield Finding(True, f"files are not passed on: for that, add {lacking} and reinstall")
    absent = await workspace.absent()
    for name, room in absent.items():
        if room:
            yield Finding(True, f"will join #{name}")
        elif name in workspace.options.private_channels:
            yield Finding(False, f"not in #{name}: type /invite @{auth['user']} there")
        else:
            cure = "correct it, or move a private or shared one to private_channels"
            yield Finding(False, f"there is no public channel #{name}: {cure}")
    if channels := (await workspace.joined())[0]:
        yield Finding(True, "reads " + ", ".join(f"#{channel.name}" for channel in channels))
    elif not absent:
        yield Finding(False, "the bot is in no channel: list some under `channels`, or invite it")


async def _app_token(workspace: Workspace) -> AsyncIterator[Finding]:
    if token := workspace.options.app_token:
        others = await count_sockets(workspace.api, token)
        yield Finding(True, "Socket Mode is ready")
        if others:  # not a failure: it may be this bot, running while it is checked
            yield Finding(True, other_sockets(others))
    else:
        yield Finding(
            True, "no app_token: the bot polls, and its command and buttons need `attach`"
        )
