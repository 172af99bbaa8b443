"""A SNP array through the embedded server and the stage services."""

import grpc
import numpy as np
import pytest
from msgspec.structs import replace

import cghflow
from cghflow.model.fit import Fit
from cghflow.model.sample import Sample
from cghflow.pipeline.stages import SAMPLE_STAGES, Values
from cghflow.runtime.rpc.protobuf import joined_chunks
from cghflow.runtime.rpc.sample_data import write_values
from cghflow.v1.sample_pb2 import SampleData
from tests.harness.arrays import comparable
from tests.harness.stages import call, merged, probe_parts
from tests.reporting.samples import result_files
from tests.snp_samples import analysed, snp_case, write_snp_table

OPTIONS = {"genome": "hg19", "exports": ["all"]}


@pytest.fixture
def channel(server):
    with grpc.insecure_channel(server.address) as channel:
        yield channel


def reported(channel, parts, options):
    return joined_chunks(answer.file for answer in call(channel, "Report", parts, options))


def test_every_driver_gives_the_same_result(channel, client, tmp_path):
    path = write_snp_table(tmp_path / "snps.tsv")
    [direct] = cghflow.run(path, **OPTIONS)
    assert "17p LOH" in direct.summary["top_findings"]
    assert comparable(client.submit(path, **OPTIONS).wait(200)[0]) == comparable(direct)

    answers = call(channel, "Ingest", [], OPTIONS, {path.name: path.read_bytes()})
    for stage in SAMPLE_STAGES[:-1]:
        answers = call(channel, stage.rpc, [answer.sample for answer in answers], OPTIONS)
    files = reported(channel, [answer.sample for answer in answers], OPTIONS)
    # A message's maps have no order, which shows in the bytes of analysis.bin.
    chained = comparable(cghflow.SampleResult(direct.name, files)) | {"analysis.bin": None}
    assert chained == comparable(direct) | {"analysis.bin": None}


def test_annotation_and_reporting_take_a_fit_with_alleles(channel):
    facts = {"contamination": 0.0, "doubled": False, "homozygous_share": 0.0, "disomies": (13,)}
    sample, fit = snp_case(matched_normal=True, triploid=True, **facts)
    fit.alleles.bands.mean[:2] = np.nan, 0
    sample = replace(sample, profile=replace(sample.profile, normal_baf=sample.profile.baf[::-1]))
    parts = write_values(Values({Sample: sample, Fit: fit}))
    annotated = [answer.sample for answer in call(channel, "Annotate", parts)]
    answer = merged(annotated)
    np.testing.assert_array_equal(answer.probes.normal_baf, sample.profile.normal_baf)
    np.testing.assert_array_equal(
        [b.mean for b in answer.fit.alleles.bands], fit.alleles.bands.mean
    )
    files = reported(channel, annotated, OPTIONS)
    direct = result_files(sample, [analysed(sample, fit)], ("all",), sample="scan")
    assert files.keys() == direct.keys()
    for path in direct.keys() - {"result.json", "report.html", "analysis.bin"}:
        assert files[path] == direct[path], path
    assert cghflow.SampleResult("", files).summary == cghflow.SampleResult("", direct).summary


def test_a_clients_own_loh_and_bands(channel):
    place = {"chromosome": 17, "start": 5_000_000, "end": 9_000_000}
    loh = place | {"call": "loh"}
    answers = call(channel, "Annotate", [SampleData(calls=[loh])], {"genome": "hg19"})
    [bare] = merged(answer.sample for answer in answers).calls
    assert bare.HasField("minor_copies") and bare.cancer_genes[0].symbol == "TP53"

    position = np.arange(1, 21) * 1_000_000
    probes = probe_parts(chromosome=np.full(20, 17), position=position, log2=np.zeros(20))
    own = SampleData(
        calls=[loh], fit={"alleles": {"noise": 0.03, "bands": [place | {"mean": 0.1}]}}
    )
    answer = merged(each.sample for each in call(channel, "Annotate", [*probes, own]))
    bands = [(band.probes, band.mean) for band in answer.fit.alleles.bands]
    np.testing.assert_array_equal(bands, [(4, np.nan), (5, 0.1), (11, np.nan)])


_PROBES = {"chromosome": [1, 1], "position": [5, 9], "log2": [0, 0]}
_BAND = {"chromosome": 1, "start": 5, "end": 9, "mean": 7}


@pytest.mark.parametrize(
    ("rpc", "data", "words"),
    [
        ("Segment", {"probes": _PROBES | {"baf": [0, 50]}}, "`baf` holds 50"),
        ("Normalize", {"probes": _PROBES | {"normal_baf": [0, 1]}}, "`baf` too"),
        ("Annotate", {"probes": _PROBES, "fit": {"alleles": {"triploid": True}}}, "noise"),
        ("Annotate", {"probes": _PROBES, "fit": {"alleles": {"bands": [_BAND]}}}, "from 0 to 1"),
    ],
)
def test_bad_alleles_are_an_invalid_argument(channel, rpc, data, words):
    with pytest.raises(grpc.RpcError) as raised:
        list(call(channel, rpc, [SampleData(**data)]))
    assert raised.value.code() == grpc.StatusCode.INVALID_ARGUMENT
    assert words in raised.value.details()
