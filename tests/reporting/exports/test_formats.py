"""Each format is read back by a program that we did not write, where there is one."""

import io
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from tests.harness.arrays import write_arrays
from tests.harness.tools import cnvkit_program
from tests.support import cghflow, program

NAME = 'Pt "1"/a'
FOLDER = "Pt _1__a"
IDS = ["Pt__1__a", "plain"]
EVENTS = [(1, 0, 9e6, -1), (7, 54e6, 57e6, 2.5), (10, 0, 140e6, -1)]
# These tests count the planted events; this noise also holds three probes at q = 0.04.
SURE = ("--max-q-value", 0.001)


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    root = tmp_path_factory.mktemp("exports")
    table = write_arrays(root / "arrays.tsv", {NAME: EVENTS, "plain": []})
    done = cghflow(
        "run", table, *SURE, "--genome", "hg19", "--export", "all", "--out", root / "batch"
    )
    assert done.returncode == 0, done.stderr
    return root / "batch"


@pytest.fixture(scope="module")
def exported(batch):
    done = cghflow("export", batch, "--study", "gbm", "--out", batch.parent / "out")
    assert (done.returncode, done.stderr) == (0, "")
    return batch.parent / "out"


@pytest.fixture
def calls(batch):
    return read(batch / FOLDER / "calls.tsv").sort_values(["chromosome", "start"])


def read(source, **options):
    return pd.read_csv(source, sep="\t", **options)


def output(name, *arguments):
    done = subprocess.run([program(name), *arguments], capture_output=True, text=True, check=True)
    assert done.stderr == ""
    return done.stdout


def test_stored_results_give_the_same_bytes(batch, exported):
    own = [path for path in (batch / FOLDER / "exports").iterdir() if path.is_file()]
    assert len(own) == 6
    for path in own:
        assert (exported / f"{FOLDER}.{path.name}").read_bytes() == path.read_bytes(), path.name


def test_bcftools_reads_and_indexes_the_vcf(exported, calls, tmp_path):
    bcf = tmp_path / "calls.bcf"
    output("bcftools", "view", "-Ob", "-o", bcf, exported / f"{FOLDER}.calls.vcf")
    output("bcftools", "index", bcf)
    assert output("bcftools", "query", "-l", bcf) == f"{NAME}\n"
    fields = "%POS\t%END\t%SVLEN\t%CIPOS{0}\t%CIEND{1}\t[%CN]\n"
    rows = np.loadtxt(io.StringIO(output("bcftools", "query", "-f", fields, bcf)))
    expected = calls.eval(
        "pos = start - 1 \n before = outer_start - start \n after = outer_end - end"
    )[["pos", "end", "size", "before", "after", "copy_number"]]
    assert len(rows) == 3
    np.testing.assert_allclose(rows, expected, rtol=0, atol=0.011)
    found = output("bcftools", "query", "-r", "chr7:55100000", "-f", "%CALL %CANCER_GENES", bcf)
    assert found.startswith("amplification EGFR")
    assert output("bcftools", "view", "-H", exported / "plain.calls.vcf") == ""


def test_bedtools_agrees_with_the_calls(exported, calls):
    bed, probes = exported / f"{FOLDER}.calls.bed", exported / f"{FOLDER}.probes.bedgraph"
    text = output("bedtools", "intersect", "-c", "-a", bed, "-b", probes)
    rows = read(io.StringIO(text), header=None)
    assert (rows[2] - rows[1]).tolist() == calls["size"].tolist()
    assert rows[3].tolist() == calls.call.tolist()
    assert rows[4].between(0, 1000).all()
    assert rows[9].tolist() == calls.probes.tolist()


@pytest.mark.parametrize("kind", ["probes", "segments"])
def test_bedgraph_intervals_never_overlap(exported, kind):
    path = exported / f"{FOLDER}.{kind}.bedgraph"
    merged = output("bedtools", "merge", "-d", "-1", "-i", path)
    assert merged.count("\n") == path.read_text().count("\n") > 20


def test_gistic_segments_tile_its_markers(exported):
    markers = read(exported / "gistic/markers.txt", names=["name", "chrom", "position"])
    segments = read(exported / "gistic/segments.seg")
    assert segments.ID.unique().tolist() == IDS
    index = pd.MultiIndex.from_frame(markers[["chrom", "position"]])
    for _, own in segments.groupby("ID"):
        first, last = (
            index.get_indexer(pd.MultiIndex.from_frame(own[["chrom", end]]))
            for end in ("loc.start", "loc.end")
        )
        assert [*first, len(markers)] == [0, *(last + 1)]
        assert (last - first + 1).tolist() == own["num.mark"].tolist()


@pytest.mark.parametrize("seg", ["gistic/segments.seg", "cbioportal/data_cna_hg19.seg"])
def test_cnvkit_imports_the_segments(exported, seg, tmp_path):
    cnvkit = cnvkit_program()
    subprocess.run([cnvkit, "import-seg", exported / seg, "-d", tmp_path], check=True)
    for name, own in read(exported / seg).groupby("ID"):
        imported = read(tmp_path / f"{name}.cns")
        assert imported[["start", "end", "probes"]].values.tolist() == [
            [start - 1, end, probes] for start, end, probes in own.iloc[:, 2:5].values.tolist()
        ]
        assert imported.log2.tolist() == pytest.approx(own["seg.mean"].tolist())


def test_cbioportal_study(exported):
    folder = exported / "cbioportal"
    metas = {
        path.name: dict(line.split(": ", 1) for line in path.read_text().splitlines())
        for path in (*folder.glob("meta_*"), folder / "case_lists/cases_cna.txt")
    }
    assert {meta["cancer_study_identifier"] for meta in metas.values()} == {"gbm"}
    assert metas["cases_cna.txt"]["case_list_ids"].split("\t") == IDS
    segments = read(folder / metas["meta_cna_hg19_seg.txt"]["data_filename"])
    assert " ".join(segments) == "ID chrom loc.start loc.end num.mark seg.mean"
    assert (segments["loc.start"] < segments["loc.end"]).all()
    matrix = read(folder / metas["meta_cna.txt"]["data_filename"], index_col="Hugo_Symbol")
    assert matrix.index.is_unique
    assert matrix.loc[["EGFR", "PTEN"], ["Entrez_Gene_Id", *IDS]].values.tolist() == [
        [1956, 2, 0],
        [5728, -1, 0],
    ]


def test_formats_that_need_a_build_say_so_and_the_rest_are_written(batch, tmp_path):
    table = write_arrays(tmp_path / "arrays.tsv", {"loose": EVENTS})
    assert cghflow("run", table, *SURE, "--export", "all", "--out", tmp_path / "r").returncode == 0
    folder = tmp_path / "r/loose"
    assert (folder / "exports/not_written.txt").read_text().count("needs a genome build") == 2
    assert output("bcftools", "view", "-H", folder / "exports/calls.vcf").count("\n") == 3
    done = cghflow("export", folder, batch, "--format", "gistic", "--out", tmp_path / "mixed")
    assert done.returncode == 1
    assert "Export each build by itself" in done.stderr
    assert not (tmp_path / "mixed/gistic").exists()


def test_nothing_is_replaced_or_merged(batch, exported, tmp_path):
    done = cghflow("export", batch / "plain", "--format", "gistic", "--out", exported)
    assert (done.returncode, "exists and differs" in done.stderr) == (2, True)
    copy = shutil.copytree(batch / "plain", tmp_path / "copy")
    done = cghflow("export", batch, copy, "--format", "bed", "--out", tmp_path / "out")
    assert (done.returncode, "would both be exported as plain" in done.stderr) == (2, True)
