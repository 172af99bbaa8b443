"""What the watched folder and `cghflow inspect` learn about a file."""

import pytest

from cghflow.ingestion.scan import identify, read_barcode
from tests.ingestion import writers
from tests.ingestion.writers import as_text, save
from tests.support import cghflow

SCAN = as_text(writers.agilent().files["a.txt"])


def test_a_whole_scan(tmp_path):
    path = save(tmp_path, "a", SCAN).path
    scan = identify(path)
    assert (scan.barcode, scan.subarray, scan.is_whole) == ("251495000001_2_3", 7, True)
    assert (scan.features_promised, scan.features_found) == (60, 60)
    assert read_barcode(path) == scan.barcode


def test_a_scan_that_is_still_being_written_is_never_whole(tmp_path):
    for size in [*range(0, len(SCAN), 97), len(SCAN) - 2, SCAN.rindex("DATA")]:
        assert not identify(save(tmp_path, "a", SCAN[:size]).path).is_whole, size
    assert identify(tmp_path / "a").last_row_complete
    assert not identify(tmp_path / "absent").is_whole


@pytest.mark.parametrize("writer", writers.WRITERS)
def test_rows_are_counted_in_every_format(tmp_path, writer):
    array = writer()
    scan = identify(save(tmp_path, *next(iter(array.files.items()))).path)
    assert (scan.format, scan.features_found, scan.is_whole) == (array.format, 60, True)


def test_inspect_describes_good_files_and_explains_bad_ones(tmp_path):
    genepix = save(tmp_path, "b.gpr", writers.genepix().files["a.gpr"])
    done = cghflow("inspect", genepix.path, save(tmp_path, "a.txt", SCAN).path)
    assert done.returncode == 1
    for words in (
        "GenePix Results",
        "--probe-map",
        "60 of 60 rows",
        "hg19 (header)",
        "cy5 (default)",
    ):
        assert words in done.stdout
