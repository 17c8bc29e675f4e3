"""What tests need from outside the checkout, and a way to call the real command."""

import asyncio
import os
import subprocess
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
ASKBOT = (sys.executable, "-m", "askbot")
OFFLINE = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": os.devnull}
ONLINE = {name: value for name, value in os.environ.items() if OFFLINE.get(name) != value}
"""The environment without what `conftest` adds to close the model hub, for a download."""


def missing(reason):
    """Skip on a developer's machine; fail in CI, where everything must be there."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def shared(relative):
    path = ROOT.parent / "shared" / relative
    if not path.exists():
        missing(f"needs ../shared/{relative}")
    return path


def askbot(*arguments, expect=0, **options):
    result = subprocess.run(
        [*ASKBOT, *map(str, arguments)],
        capture_output=True,
        text=True,
        check=False,
        **options,
    )
    assert result.returncode == expect, result.stderr
    return result


def python(code, *arguments, **environment):
    """What a new interpreter prints, with those variables added to its environment."""
    command = [sys.executable, "-c", code, *arguments]
    return subprocess.check_output(command, env=os.environ | environment, text=True)


@asynccontextmanager
async def in_background(*arguments, **options):
    """The real command's process, which is told to stop when the block ends."""
    process = await asyncio.create_subprocess_exec(*ASKBOT, *arguments, **options)
    try:
        yield process
    finally:
        if process.returncode is None:
            process.terminate()
        await process.communicate()
