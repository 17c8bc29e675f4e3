"""Who is in a channel or a user group."""

from askbot.contracts.errors import Refused, suggest
from askbot.contracts.records import Person

from .api import MissingScope
from .workspace import Workspace


async def members(workspace: Workspace, name: str, group: bool) -> list[Person]:
    """A user group takes the scope `usergroups:read`, which the manifest leaves out."""
    try:
        if group:
            ids = await _in_group(workspace, name.removeprefix("@"))
        else:
            channel = await workspace.channel_id(name)
            ids = await workspace.api.every("conversations.members", "members", channel=channel)
    except MissingScope as error:  # the rest of the account works without it
        raise Refused(str(error)) from None
    await workspace.learn(ids)
    return [workspace.people[id] for id in ids if id in workspace.people]


async def _in_group(workspace: Workspace, name: str) -> list[str]:
    groups = (await workspace.api.call("usergroups.list", include_users=True))["usergroups"]
    for group in groups:
        if name.casefold() in (group[key].casefold() for key in ("id", "handle", "name")):
            return list(group.get("users", ()))
    hint = suggest(name, [group["handle"] for group in groups])
    raise Refused(f"there is no user group @{name}. {hint}")
