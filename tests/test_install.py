"""Installed outside the checkout, from a wheel and from a git URL."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.cli.test_run import check_agilent_calls
from tests.support import REPOSITORY, shared


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.mark.timeout(600)
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_analyses_the_agilent_file(tmp_path, source):
    array = shared("data/agilent-180k-rcgh/Agilent4x180K.txt.bz2")
    uv = [Path(sys.executable).with_name("uv"), "--system-certs", "-q"]
    package = f"git+{REPOSITORY.as_uri()}"
    if source == "wheel":
        run(*uv, "build", "--wheel", "--out-dir", tmp_path, REPOSITORY)
        [package] = tmp_path.glob("*.whl")
    run(*uv, "venv", "--python", sys.executable, tmp_path / "env")
    constraints = ("-c", REPOSITORY / "requirements.lock")
    run(*uv, "pip", "install", "--python", tmp_path / "env", *constraints, package)
    command = tmp_path / "env/bin/cghflow"
    done = run(command, "run", array, "--out", "out", cwd=tmp_path)
    assert "Compiling" in done.stderr
    check_agilent_calls(tmp_path / "out/Agilent4x180K")
    assert "cgh_" in run(command, "tokens", "add", "first", cwd=tmp_path).stdout  # migrations ship
