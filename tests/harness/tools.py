"""Programs that tests need, fetched once into .cache."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

from tests.support import REPOSITORY, program, unavailable

CACHE = REPOSITORY / ".cache"

_CONDA_PROGRAMS = ("seaweedfs", "grpcurl", "kustomize", "docker-compose")


def _once(name, fetch):
    folder = CACHE / name
    with FileLock(CACHE / f"{name}.lock"):
        if not (folder / ".whole").exists():
            shutil.rmtree(folder, ignore_errors=True)
            done = subprocess.run(fetch(folder), capture_output=True, text=True, check=False)
            if done.returncode:
                unavailable(f"cannot fetch {name}: {(done.stdout + done.stderr)[-1000:]}")
            (folder / ".whole").touch()
    return folder


def kafka_jars():
    pom = Path(__file__).with_name("kafka-pom.xml")
    command = [program("mvn"), "-q", "-B", "-f", pom, "dependency:copy-dependencies"]
    return _once("kafka", lambda folder: [*command, f"-DoutputDirectory={folder}"])


def conda_program(name):
    """From the PATH, else from conda-forge."""
    if found := shutil.which(name):
        return Path(found)
    create = [program("micromamba"), "create", "-q", "-y", "-c", "conda-forge", *_CONDA_PROGRAMS]
    return _once("programs", lambda folder: [*create, "-p", folder]) / "bin" / name


def postgres_program(name):
    debian = os.pathsep.join(map(str, Path("/usr/lib/postgresql").glob("*/bin")))
    return shutil.which(name, path=debian) or program(name)


def prometheus_program(name):
    """From the PATH, else unpacked from Debian's package: conda-forge's has no promtool."""
    if found := shutil.which(name):
        return found
    program("apt-get")
    unpack = 'mkdir "$0" && cd "$0" && apt-get download prometheus && dpkg -x *.deb . && rm *.deb'
    return _once("prometheus", lambda folder: ["sh", "-c", unpack, folder]) / "usr/bin" / name


def cnvkit_program():
    """In an environment of its own, so that its libraries cannot move ours."""
    install = '"$1" venv -q "$0" && "$1" pip install -q --system-certs -p "$0" cnvkit==0.9.14'
    uv = Path(sys.executable).with_name("uv")
    return _once("cnvkit", lambda folder: ["sh", "-c", install, folder, uv]) / "bin/cnvkit.py"
