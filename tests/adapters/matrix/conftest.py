import pytest

from tests.adapters.matrix.rig import Rig
from tests.synapse import Homeserver, synapse


@pytest.fixture
async def home(synapse_url):
    async with Homeserver(synapse_url) as home:
        yield home


@pytest.fixture
async def rig(home):
    await (rig := Rig(home)).poll()
    return rig


@pytest.fixture
async def ana(home):
    return await home.member("ana")


@pytest.fixture
async def ben(home):
    return await home.member("ben")


@pytest.fixture(scope="session")
def synapse_url():
    with synapse() as url:
        yield url
