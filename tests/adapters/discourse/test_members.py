import pytest

from askbot.contracts.errors import Refused
from tests.fakes.discourse_forum import BOT


async def test_a_groups_members_are_read_to_the_last_page(forum, start):
    forum.groups["team"] = [BOT, *(forum.add_user(f"User{n}").name for n in range(230))]
    adapter = (await start()).adapter
    found = await adapter.members("team", group=True)
    assert [person.id for person in found] == [f"user{n}" for n in range(230)]
    with pytest.raises(Refused, match="no group 'nobody'"):
        await adapter.members("nobody", group=True)
    with pytest.raises(Refused, match="name a `group`"):
        await adapter.members("general")
