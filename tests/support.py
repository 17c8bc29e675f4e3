"""What tests need from outside the checkout, and a way to call the real command."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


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
        [sys.executable, "-m", "askbot", *map(str, arguments)],
        capture_output=True,
        text=True,
        check=False,
        **options,
    )
    assert result.returncode == expect, result.stderr
    return result
