import pytest

from askbot.testing.fixtures import stage  # noqa: F401


@pytest.fixture
def chat(stage):  # noqa: F811
    return stage.platform("chat")


@pytest.fixture
def slack(stage):  # noqa: F811
    """A platform with buttons and messages that can be edited."""
    platform = stage.platform("chat", buttons=True, editable=True)
    for requester in ("rae", "sam"):
        platform.join(requester)
    return platform
