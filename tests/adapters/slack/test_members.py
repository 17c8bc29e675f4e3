import pytest

from askbot.contracts.errors import Refused


async def test_a_channels_members_come_with_their_profiles(slack, core):
    slack.page_size = 2
    slack.rooms[slack.ops].members = [slack.ana, slack.ben, slack.cy]
    await core.start()
    assert [person.handle for person in await core.adapter.members("#ops")] == ["ana", "ben", "cy"]
    with pytest.raises(Refused, match="no channel called #nowhere"):
        await core.adapter.members("nowhere")


async def test_a_user_group_takes_a_scope_of_its_own(slack, core):
    slack.groups["design"] = [slack.ben]
    await core.start()
    with pytest.raises(Refused, match="needs usergroups:read"):
        await core.adapter.members("@design", group=True)
    slack.scopes.add("usergroups:read")
    assert [person.id for person in await core.adapter.members("@design", True)] == [slack.ben]
    with pytest.raises(Refused, match="design"):
        await core.adapter.members("desing", group=True)
