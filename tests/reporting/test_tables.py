import csv
import io
import json
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from cghflow.model import codec
from cghflow.model.findings import Finding
from cghflow.model.fit import Segments
from cghflow.model.profile import Profile
from cghflow.reporting import tsv
from cghflow.reporting.seg import seg_rows
from tests.reporting.samples import EVENTS, HOSTILE_NAMES, analyse, result_files, rows, tumour
from tests.support import REPOSITORY

SIX = {"probes.tsv", "segments.seg", "calls.tsv", "genes.tsv", "result.json", "report.html"}


@pytest.fixture(scope="module")
def sample():
    return tumour()


@pytest.fixture(scope="module")
def files(sample):
    return result_files(sample, sheet_columns={"Accession": "007"}, parameters={"seed": 3})


def test_probes_hold_every_value_to_four_decimals(sample, files):
    table = rows(files["probes.tsv"])
    assert list(table[0]) == ["probe", "chromosome", "position", "log2", "fitted"]
    assert [row["probe"] for row in table] == sample.probe.to_pylist()
    assert [int(row["position"]) for row in table] == sample.profile.position.tolist()
    assert list(dict.fromkeys(row["chromosome"] for row in table)) == [*map(str, range(1, 23)), "X"]
    for name, values in (("log2", sample.profile.log2), ("fitted", analyse(sample).fit.fitted)):
        np.testing.assert_allclose([float(row[name]) for row in table], values, atol=5.01e-5)
    assert b"-0.0000" not in files["probes.tsv"]


def test_segments_cover_all_probes(files):
    table = rows(files["segments.seg"])
    assert list(table[0]) == ["ID", "chrom", "loc.start", "loc.end", "num.mark", "seg.mean"]
    assert {row["ID"] for row in table} == {"T1"}
    assert sum(int(row["num.mark"]) for row in table) == 20_000
    (lost,) = (row for row in table if row["chrom"] == "10")
    assert float(lost["seg.mean"]) == pytest.approx(-0.7, abs=0.03)


def test_segments_have_width_and_never_overlap():
    chromosome = np.array([1, 1, 1, 1, 1, 2], np.int32)
    profile = Profile(chromosome, np.array([10, 10, 10, 50, 90, 5]), np.zeros(6))
    found = seg_rows(profile, Segments(np.array([0, 1, 2, 5, 6]), np.zeros(4)))
    assert [(row.start, row.end) for row in found] == [(10, 11), (12, 13), (14, 90), (5, 6)]


def test_calls_are_ranked_with_their_genes(files):
    table = rows(files["calls.tsv"])
    fixed = "chromosome start end call probes log2 q_value cytoband cancer_genes"
    assert " ".join(list(table[0])[:9]) == fixed
    assert [row["rank"] for row in table] == ["1", "2", "3", "4"]
    by_kind = {row["call"]: row for row in table}
    assert by_kind["amplification"]["cytoband"] == "7p11.2"
    assert by_kind["amplification"]["driver_genes"] == "EGFR"
    assert float(by_kind["amplification"]["q_value"]) == 1e-12
    assert "PTEN" in by_kind["loss"]["cancer_genes"].split(",")
    assert by_kind["loss"]["extent"] == "chromosome"
    assert int(by_kind["loss"]["gene_count"]) == len(by_kind["loss"]["genes"].split(","))


def test_genes_give_their_segment_and_their_own_probes(files):
    table = {row["gene"]: row for row in rows(files["genes.tsv"])}
    assert (table["EGFR"]["role"], table["EGFR"]["call"]) == ("oncogene", "amplification")
    assert float(table["EGFR"]["probe_mean"]) == pytest.approx(2.4, abs=0.5)
    assert (table["TP53"]["call"], table["TP53"]["breakpoint"]) == ("neutral", "false")
    assert (table["SRY"]["log2"], table["SRY"]["probes"]) == ("", "0")


def test_result_has_a_flat_summary_and_provenance(files):
    result = json.loads(files["result.json"])
    summary = result["summary"]
    assert result["format_version"] == 2
    assert not any(isinstance(value, list | dict) for value in summary.values())
    expected = {"sample": "T1", "qc_verdict": "pass", "method": "strata", "genome": "hg19"}
    expected |= {"probes": 20_000, "calls": 4, "calls_amplification": 1, "probes_dropped": 12}
    expected |= {"barcode": "252206042390_1_1", "test_dye": "cy5", "test_dye_source": "header"}
    assert summary.items() >= expected.items()
    assert summary["top_driver_genes"].startswith("EGFR,CDKN2A")
    assert summary["top_findings"] == "EGFR amplification; CDKN2A deep deletion; -10; +12p"
    assert summary["dlrs"] == pytest.approx(0.15, abs=0.01)
    assert result["dropped_probes"] == {"control": 9, "flagged_saturated": 3}
    assert result["centring"]["alternatives"] == [-0.6]
    assert result["sheet_columns"] == {"Accession": "007"}
    provenance = result["provenance"]
    assert provenance["inputs"] == [{"name": "scan.txt", "sha256": "ab" * 32}]
    assert (provenance["source_sample"], provenance["parameters"]) == ("scan", {"seed": 3})


def test_a_bare_sample_has_all_files_and_the_same_summary_keys(files):
    bare = replace(tumour(300, (), None), sources=(), normalizations=(), centring=None)
    found = result_files(bare, [analyse(bare, ())])
    assert found.keys() >= SIX
    assert rows(found["calls.tsv"]) == rows(found["genes.tsv"]) == []
    summaries = [json.loads(each["result.json"])["summary"] for each in (files, found)]
    assert list(summaries[0]) == list(summaries[1])


def test_json_is_strict_and_keeps_notes_apart_from_warnings(sample):
    findings = (Finding("a", "note", "Assumed."), Finding("b", "review", "Odd."))
    analysis = analyse(replace(sample, findings=findings))
    analysis = replace(analysis, fit=replace(analysis.fit, statistics={"fdr": float("nan")}))
    result = json.loads(result_files(sample, [analysis])["result.json"], parse_constant=pytest.fail)
    assert result["statistics"] == {"fdr": None}
    assert [each["code"] for each in result["warnings"]] == ["b"]
    assert "a" in [each["code"] for each in result["notes"]]


def test_only_the_run_and_its_time_change_the_bytes(sample):
    analysis = analyse(sample)
    direct = result_files(sample, [analysis])
    sent, received = (codec.decode(codec.encode(each), type(each)) for each in (sample, analysis))
    assert result_files(sent, [received]) == direct
    later = result_files(sample, [analysis], run_id="r2", created="2030-01-01T00:00:00Z")
    assert {name for name in direct if direct[name] != later[name]} == {
        "result.json",
        "report.html",
    }


def test_further_methods_get_whole_folders_and_a_consensus(sample, files):
    found = result_files(sample, [analyse(sample), analyse(sample, EVENTS[:1], "cbs")], ("bed",))
    assert found["calls.tsv"] == files["calls.tsv"]
    assert found.keys() >= {f"methods/cbs/{name}" for name in SIX}
    assert len(rows(found["methods/cbs/calls.tsv"])) == 1
    assert len([name for name in found if name.endswith(".bed")]) >= 2
    support = {row["chromosome"]: row["methods"] for row in rows(found["consensus.tsv"])}
    assert support == {"7": "strata,cbs", "9": "strata", "10": "strata", "12": "strata"}
    assert "consensus.tsv" not in files


def test_names_stay_text_in_every_table(sample):
    names = pa.array([*HOSTILE_NAMES, *sample.probe.to_pylist()[len(HOSTILE_NAMES) :]])
    found = result_files(replace(sample, probe=names), sample='=HYPERLINK("x")')
    assert [row["probe"] for row in rows(found["probes.tsv"])[:5]] == [
        *("../x", "'=1+1", "</script><img src=x>", 'a "b" <!--', "Проба 样本")
    ]
    assert {row["ID"] for row in rows(found["segments.seg"])} == {'\'=HYPERLINK("x")'}
    assert json.loads(found["result.json"])["summary"]["sample"] == '=HYPERLINK("x")'


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.text("=+-@＝ \t\r\n\0\x85\u2028\"'a1é"), min_size=1, max_size=3))
def test_short_and_long_tables_escape_alike(texts):
    column = tsv.text_column(pa.array(texts))
    written = tsv.columns_tsv({"a": column, "b": column})
    assert written == tsv.rows_tsv("ab", [(text, text) for text in texts])
    assert len(written.decode().splitlines()) == len(texts) + 1
    for first, second in list(csv.reader(io.StringIO(written.decode()), delimiter="\t"))[1:]:
        assert first == second
        assert not first.lstrip().startswith(("=", "+", "-", "@", "＝"))


def test_a_report_loads_no_heavy_library():
    script = """
import sys
import numpy as np
from cghflow.references.builds import load_genome
from cghflow.model.profile import Profile
from cghflow.model.sample import Sample
from tests.reporting.samples import analyse, result_files

names = load_genome("hg19").genes.symbol[:9]  # `pa.array` would load pandas
profile = Profile(np.ones(9, np.int32), np.arange(1, 10), np.zeros(9))
sample = Sample(name="a", genome="hg19", probe=names, profile=profile)
result_files(sample, [analyse(sample, ())])
print(sorted({"pandas", "matplotlib", "scipy.stats"} & set(sys.modules)))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, cwd=REPOSITORY)
    assert done.stdout.strip() == b"[]", done.stderr.decode()
