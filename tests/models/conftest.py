import pytest

from askbot.history import History
from askbot.models.response.labels import members_asks
from tests.models.community import made_up_posts


@pytest.fixture(scope="session")
def view():
    return History(made_up_posts()).everything()


@pytest.fixture(scope="session")
def asks(view):
    return members_asks(view)
