"""The docs' `sh` and `python` examples run, each page's as one script, and their links hold."""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from cghflow.runtime.metrics import Metrics
from tests.harness.arrays import simulate
from tests.harness.processes import embedded, free_port
from tests.support import REPOSITORY, program

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]


def examples(page, language):
    text = (REPOSITORY / "docs" / page).read_text()
    return "\n".join(re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE))


def run_script(command, script, folder, ports):
    """With free ports in place of the usual ones. Whatever the script leaves running is ended."""
    assert script
    for usual, port in ports.items():
        script = script.replace(f"localhost:{usual}", f"localhost:{port}")
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "CGHFLOW_PORT": str(ports[50051]),
        "CGHFLOW_HTTP_PORT": str(ports[8080]),
        "CGHFLOW_METRICS_PORT": "0",
        "CGHFLOW_MIN_FREE_MB": "10",
        "CGHFLOW_REFERENCE_DIR": str(folder / "references"),
    }
    log = folder / "script.log"
    with log.open("w") as output:
        options = {"stdout": output, "stderr": output, "cwd": folder, "env": environment}
        process = subprocess.Popen([*command, script], start_new_session=True, **options)
    try:
        status = process.wait(250)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    assert status == 0, log.read_text()[-3000:]


def run_shell(page, folder):
    ports = {usual: free_port() for usual in (50051, 8080, 9000)}
    run_script(["bash", "-exo", "pipefail", "-c"], examples(page, "sh"), folder, ports)


@pytest.mark.parametrize("page", ["quick-start.md", "lims.md", "operations.md"])
def test_the_guides_run_from_an_empty_folder(page, tmp_path):
    for name in ("curl", "jq", "openssl"):
        program(name)
    run_shell(page, tmp_path)


def test_the_api_examples_run(tmp_path):
    simulate(tmp_path / "arrays", 1)
    with embedded(tmp_path) as server:
        ports = {50051: server.port, 8080: server.http_port}
        run_script([sys.executable, "-c"], examples("api.md", "python"), tmp_path, ports)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            slugs = [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
            assert anchor in slugs, f"{target}#{anchor}"


def test_the_documented_metrics_are_those_exported():
    metrics = Metrics()
    for name in dir(metrics):
        if name.startswith("observe_"):
            getattr(metrics, name)(dict)
    exported = {
        family.name + "_total" * (family.type == "counter")
        for family in metrics.registry.collect()
        if family.name.startswith("cghflow_")
    }
    text = (REPOSITORY / "docs/operations.md").read_text()
    assert set(re.findall(r"^\| `(cghflow_\w+)`", text, re.MULTILINE)) == exported
