import pytest

from tests.faults.communities import COMMUNITIES, Forum
from tests.faults.site import Site


@pytest.fixture
async def forum():
    async with Forum() as forum:
        yield forum


@pytest.fixture(params=["discourse", "slack"])
async def community(request):
    async with COMMUNITIES[request.param]() as community:
        yield community


@pytest.fixture
async def site(forum, tmp_path):
    async with Site(tmp_path, forum) as site:
        yield site
