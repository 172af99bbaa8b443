"""The docs' `sh` and `python` examples run, each page's as one script, and their links hold.

A `console` block needs what a test lacks, such as a container engine or the internet.
"""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

import cghflow
from cghflow.runtime.metrics import Metrics
from tests.harness.arrays import ratio_table, simulate
from tests.harness.processes import embedded, free_port
from tests.support import REPOSITORY, program

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
GUIDES = ("quick-start.md", "lims.md", "operations.md")


def examples(page, language):
    text = (REPOSITORY / "docs" / page).read_text()
    return "\n".join(re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE))


REFERENCE_PAGES = [
    page.name
    for page in PAGES[1:]
    if page.name not in (*GUIDES, "api.md") and examples(page.name, "(?:sh|python)")
]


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


def run_shell(script, folder):
    ports = {usual: free_port() for usual in (50051, 8080, 9000)}
    run_script(["bash", "-exo", "pipefail", "-c"], script, folder, ports)


@pytest.mark.parametrize("page", GUIDES)
def test_the_guides_run_from_an_empty_folder(page, tmp_path):
    for name in ("curl", "jq", "openssl"):
        program(name)
    run_shell(examples(page, "sh"), tmp_path)


@pytest.fixture(scope="module")
def lab_folder(tmp_path_factory, arrays):
    """The files that the reference pages' examples name."""
    folder = tmp_path_factory.mktemp("lab")
    normals = simulate(tmp_path_factory.mktemp("normals"), 2, model="flat", seed=9)
    names = ("array", "tumour", "new", "normal-1", "normal-2")
    for name, array in zip(names, [*arrays[:3], *normals], strict=True):
        shutil.copy(array, folder / f"{name}.txt")
    table = ratio_table(folder / "tumour.tsv", ["T1"])
    cghflow.run(table, out=folder / "out", genome="hg19", methods=["strata", "cbs"])
    results = cghflow.run(arrays[:6], out=folder / "results")
    segments = [each.files["segments.seg"].partition(b"\n") for each in results]
    (folder / "tumours.seg").write_bytes(segments[0][0] + b"\n" + b"".join(s[2] for s in segments))
    groups = "".join(f"{each.name},{'AB'[n % 2]}\n" for n, each in enumerate(results))
    (folder / "subtypes.csv").write_text(f"sample,group\n{groups}")
    for name in ("germline.bed", "common_cnv_hg19.bed", "clingen_regions_hg19.tsv"):
        (folder / name).write_text("chr1\t1000000\t2000000\tregion\n")
    return folder


@pytest.mark.parametrize("page", REFERENCE_PAGES)
def test_the_reference_pages_run_in_a_labs_folder(page, lab_folder, tmp_path):
    shutil.copytree(lab_folder, tmp_path, dirs_exist_ok=True)
    # Neighbouring examples are alternatives, and may name one output.
    shell = re.sub(r"(?m)^.* --out (\S+).*$", r"rm -rf \1; \g<0>", examples(page, "sh"))
    if shell:
        run_shell(shell, tmp_path)
    if python := examples(page, "python"):
        run_script([sys.executable, "-c"], python, tmp_path, dict.fromkeys((50051, 8080), 0))


def test_the_api_examples_run(tmp_path):
    simulate(tmp_path / "arrays", 4)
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
