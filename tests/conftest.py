import os

import pytest
from hypothesis import settings

from tests.postgres import new_database
from tests.support import OFFLINE

# A bot under test fetches no model, and uses none that happens to be on the machine.
os.environ |= OFFLINE

settings.register_profile("askbot", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("askbot")


@pytest.fixture
def postgres_url():
    with new_database() as url:
        yield url


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request, tmp_path):
    """An empty database of each kind in turn."""
    if request.param == "postgres":
        return request.getfixturevalue("postgres_url")
    return f"sqlite:///{tmp_path / 'askbot.db'}"


def pytest_make_parametrize_id(val, argname):
    """A gzip or zip file holds the time, and parallel workers must agree on every test's name."""
    return argname if isinstance(val, bytes) else None
