import pytest

from askbot.contracts.errors import Refused


async def test_a_rooms_members_are_those_who_have_joined(home, rig, ana, ben):
    found = {person.id: person.handle for person in await rig.adapter.members(home.address)}
    assert {ana.id: ana.handle, ben.id: ben.handle}.items() <= found.items()
    assert home.bot.id not in found
    with pytest.raises(Refused, match="no room"):
        await rig.adapter.members("#nowhere")
