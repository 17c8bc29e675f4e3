"""pytest fixtures. Use them with `pytest_plugins = ["askbot.testing.fixtures"]`."""

from collections.abc import AsyncIterator
from pathlib import Path

import pytest
import pytest_asyncio

from .stage import Stage


@pytest.fixture
def database_url(tmp_path: Path) -> str:
    return f"sqlite:///{tmp_path / 'askbot.db'}"


@pytest_asyncio.fixture
async def stage(database_url: str) -> AsyncIterator[Stage]:
    stage = Stage(database_url)
    yield stage
    await stage.stop()
