"""Clients that share no code with the server."""

import os
import secrets
import shutil
import subprocess

import pytest

import cghflow
from tests.deploy.files import output
from tests.harness.arrays import ratio_table, simulate
from tests.harness.processes import embedded
from tests.harness.tools import conda_program
from tests.support import REPOSITORY, program

TOKEN = secrets.token_hex(16)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with embedded(tmp_path_factory.mktemp("server"), CGHFLOW_ADMIN_TOKEN=TOKEN) as service:
        yield service


@pytest.fixture(scope="module")
def java(tmp_path_factory):
    """Built beside a copy of the protos, with nothing else of the project."""
    root = tmp_path_factory.mktemp("java")
    for part in ("protos", "examples/java"):
        shutil.copytree(REPOSITORY / part, root / part, ignore=shutil.ignore_patterns("target"))
    project = root / "examples/java"
    output(program("mvn"), "-q", "-B", "compile", "dependency:copy-dependencies", cwd=project)
    classes = os.pathsep.join(f"{project}/target/{part}" for part in ("classes", "dependency/*"))
    return [program("java"), "-cp", classes, "SubmitArray"]


@pytest.fixture(params=["grpcurl", "java"])
def example(request, server):
    path = os.environ["PATH"]
    if request.param == "java":
        command = request.getfixturevalue("java")
    else:
        program("jq")
        command = [REPOSITORY / "examples/grpcurl.sh"]
        path += f"{os.pathsep}{conda_program('grpcurl').parent}"

    def run(*arguments, token=TOKEN):
        environment = os.environ | {"PATH": path, "CGHFLOW_TOKEN": token}
        whole = [*command, server.address, *arguments]
        return subprocess.run(whole, env=environment, capture_output=True, encoding="utf-8")

    return run


@pytest.fixture(scope="module")
def array(tmp_path_factory):
    """Too large for one message."""
    [path] = simulate(tmp_path_factory.mktemp("array"), 1, probes=40_000)
    assert path.stat().st_size > 4 << 20
    return path.rename(path.with_name('an "odd" name.txt'))


def calls(*arguments, **options):
    results = cghflow.run(*arguments, **options)
    return "".join(result.files["calls.tsv"].decode() for result in results)


def test_an_array_gives_the_calls_of_a_direct_run(example, array):
    done = example(array)
    assert done.returncode == 0, done.stderr
    assert done.stdout == calls(array) and "gain" in done.stdout
    assert "QC: " in done.stderr


def test_a_table_gives_the_calls_of_each_sample(example, tmp_path):
    table = ratio_table(tmp_path / "ratios.tsv", ["first", "second"])
    assert example(table, "hg19").stdout == calls(table, genome="hg19")


def test_a_failed_run_and_a_wrong_token_print_no_calls(example, tmp_path):
    junk = tmp_path / "notes.txt"
    junk.write_text("no array\n")
    for token, cause in ((TOKEN, "notes.txt"), ("wrong", "valid token")):
        done = example(junk, token=token)
        assert done.returncode and not done.stdout and cause in done.stderr, done.stderr
