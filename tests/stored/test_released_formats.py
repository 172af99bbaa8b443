"""What a release stored still opens. Each archive is a server's folder with one simulated run."""

import tarfile
from pathlib import Path

import pytest

from cghflow.reporting.document import REVISIONS
from cghflow.reporting.folder import FolderFiles
from cghflow.reporting.stored import read_result
from tests.harness.processes import embedded
from tests.support import cghflow

ARCHIVES = sorted(Path(__file__).parent.glob("*.tar.xz"))


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.name)
def test_a_stored_run_opens_whole_and_can_be_analysed_again(archive, tmp_path):
    with tarfile.open(archive) as stored:
        stored.extractall(tmp_path, filter="data")
    with embedded(tmp_path) as server, server.client() as client:
        [run] = client.runs()
        results = list(client.results(client.get(run.run_id)))
        assert [list(result.calls.chromosome) for result in results] == [["1"], ["2"]]
        assert len(read_result(FolderFiles(results[0].write(tmp_path)), "s").analysis.calls) == 1
        assert list(client.audit(run.run_id))[-1].action == "submit"
        assert "peaks.tsv" in client.cohort([run.run_id])
        # CLAC reads the stored panel.
        assert all(result.ok for result in client.reanalyze(run.run_id, method="clac").wait())


def test_reproducing_a_result_of_an_earlier_analysis_says_why_it_differs(tmp_path):
    with tarfile.open(ARCHIVES[0]) as stored:
        stored.extractall(tmp_path, filter="data")
    with embedded(tmp_path) as server, server.client() as client:
        [run] = client.runs()
        done = cghflow("reproduce", run.run_id, "--server", server.address)
    assert done.returncode == 1 and f"revised: {REVISIONS[2]}" in done.stdout
