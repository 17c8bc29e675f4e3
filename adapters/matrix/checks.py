"""What `askbot check` proves about a homeserver, without joining or sending."""

from askbot.contracts.adapter import Finding
from askbot.contracts.errors import Refused

from .api import path
from .keys import TAKEN, Keys
from .rooms import Rooms, not_public


async def findings(rooms: Rooms, keys: Keys) -> list[Finding]:
    options, me = rooms.options, await rooms.api.me()
    found = [Finding(True, f"signed in to {options.url} as {me.user}")]
    found += [Finding(warning != TAKEN, warning) for warning in await keys.warnings()]
    joined = await rooms.joined()
    for name in (*options.channels, *options.private_channels):
        try:
            found.append(await _room(rooms, name, joined))
        except Refused as refusal:
            found.append(Finding(False, f"{name}: {refusal}"))
    if not (options.channels or options.private_channels):
        found.append(Finding(True, "`channels` is empty, so the bot will learn of nobody to ask"))
    return found


async def _room(rooms: Rooms, name: str, joined: list[str]) -> Finding:
    id, must_be_public = await rooms.resolve(name), name in rooms.options.channels
    if id in joined:
        if must_be_public and not (await rooms.get(id)).public:
            return Finding(False, not_public(name))
        return Finding(True, f"reads {name}")
    summary = await rooms.api.get(path("v1/room_summary", await rooms.address(name))) or {}
    is_open = summary.get("join_rule") == "public"
    if must_be_public and (not is_open or summary.get("encryption")):
        return Finding(False, not_public(name))
    if is_open or summary.get("membership") == "invite" or summary.get("join_rule") == "restricted":
        return Finding(True, f"will join {name} when it starts")
    return Finding(False, f"cannot join {name}; invite the bot")
