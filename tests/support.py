"""What tests in several folders need."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[1]
SHARED = REPOSITORY.parent / "shared"


def unavailable(reason):
    """Skip on a developer's machine; in CI no program may be missing."""
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)


def shared(relative):
    """A real array or reference output. They are other people's, so not in the project."""
    if not SHARED.is_dir():
        pytest.skip("../shared is absent")
    path = SHARED / relative
    if not path.exists():
        unavailable(f"../shared/{relative} is absent")
    return path


def program(name):
    return shutil.which(name) or unavailable(f"{name} is not installed")


def cghflow(*arguments, **options):
    """Run the command as a user does."""
    command = [sys.executable, "-m", "cghflow", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)
