import pytest
from msgspec.structs import replace

from cghflow.annotation.qc.limits import BUILT_IN
from cghflow.model.errors import InputError
from cghflow.model.findings import Finding
from cghflow.model.normalization import Normalization
from cghflow.model.raw import Source
from tests.annotation.cases import MB, analyse, case, saved
from tests.genomes import grid

OLIGO = grid(20_000, [20, 21, 22])


def quality(noise=0.1, probes=OLIGO, profile=None, **fields):
    sample, fit = case(probes=probes, noise=noise)
    return analyse(replace(sample, **fields), fit, qc_profile=profile).quality


def metrics(result):
    return {metric.name: metric for metric in result.metrics}


def source(format="agilent", **fields):
    return Source(files=(), format=format, **fields)


@pytest.mark.parametrize(
    ("noise", "verdict"), [(0.0, "review"), (0.15, "pass"), (0.35, "review"), (0.6, "fail")]
)
def test_noise_sets_the_verdict(noise, verdict):
    result = quality(noise)
    dlrs = metrics(result)["dlrs"]
    assert (result.verdict, dlrs.verdict) == (verdict, verdict)
    assert dlrs.value == pytest.approx(noise, rel=0.05)
    assert dlrs.limits == "review above 0.3, fail above 0.5, review below 0.005"


def test_limits_follow_the_kind_of_array():
    dense = quality(0.35, grid(2000, [21]))
    assert (dense.profile, dense.verdict) == ("default (dense)", "pass")
    table = quality(probes=grid(MB), sources=(source("ratios", rows=3000),))
    assert table.profile == "default (sparse)"
    assert set(metrics(table)) == {"dlrs", "waviness", "probes", "segments", "altered_share"}
    weak = {"test_signal": 20.0}
    assert quality(sources=(source(signal=weak),)).verdict == "review"
    assert quality(sources=(source("intensities", signal=weak),)).verdict == "pass"


def test_waves_and_segment_count_are_judged():
    sample, fit = case(probes=OLIGO)
    assert analyse(sample, replace(fit, waviness=0.2)).quality.verdict == "review"
    for count, verdict in ((200, "pass"), (600, "review")):
        events = [(20, k * 100_000, k * 100_000 + 50_000, 0.1) for k in range(count)]
        assert metrics(analyse(*case(events, OLIGO)).quality)["segments"].verdict == verdict


def test_the_worse_hybridization_speaks_and_controls_are_not_counted():
    good = source(rows=1100, dropped={"control": 100, "flagged saturated": 10})
    bad = source(rows=1100, dropped={"control": 100, "flagged saturated": 350, "flagged weak": 50})
    spreads = tuple(Normalization(method="none", replicate_spread=s) for s in (0.4, 0.1))
    found = metrics(quality(sources=(good, bad), normalizations=spreads))
    assert (found["flagged_share"].value, found["flagged_share"].verdict) == (0.4, "fail")
    assert (found["replicate_spread"].value, found["replicate_spread"].verdict) == (0.4, "review")


@pytest.mark.parametrize(
    ("severity", "verdict"),
    [("note", "pass"), ("warning", "pass"), ("review", "review"), ("fail", "fail")],
)
def test_findings_of_every_stage_bound_the_verdict(severity, verdict):
    note, finding = Finding("first", "note", ""), Finding("short_file", severity, "")
    assert quality(findings=(note, finding)).verdict == verdict
    sample, fit = case(probes=OLIGO)
    result = analyse(replace(sample, findings=(note,)), replace(fit, findings=(finding,))).quality
    assert result.verdict == verdict
    assert result.findings == ((note, finding) if severity == "note" else (finding, note))


def test_vendor_metrics_are_passed_on_and_can_be_overruled(tmp_path):
    sources = (
        source(
            vendor_metrics={"gBGNoise": 11.4, "gRepro": 0.08, "Other": 1.0},
            vendor_in_range={"gBGNoise": False, "gRepro": True},
        ),
    )
    result = quality(sources=sources)
    verdicts = {name: m.verdict for name, m in metrics(result).items() if "vendor" in name}
    assert verdicts == {"vendor_gBGNoise": "review", "vendor_gRepro": "pass", "vendor_Other": None}
    assert result.verdict == "review"
    for text in ('vendor_out_of_range = "pass"', "all.vendor_gBGNoise.review_above = 15"):
        assert quality(sources=sources, profile=saved(tmp_path, "a.toml", text)).verdict == "pass"


def test_a_profile_overrides_only_what_it_names(tmp_path):
    text = '\ufeffname = "FFPE"\r\n[all]\r\ndlrs = { review_above = 0.7 }\r\nsegments = {}\r\n'
    result = quality(0.6, grid(2000, [21]), saved(tmp_path, "ffpe.toml", text))
    assert (result.profile, result.verdict) == ("FFPE (dense)", "pass")
    found = metrics(result)
    assert (found["segments"].verdict, found["waviness"].verdict) == (None, "pass")


def test_an_edited_copy_goes_by_its_own_name(tmp_path):
    copy = saved(tmp_path, "lab.toml", BUILT_IN.read_text().replace("0.30, fail", "0.05, fail"))
    result = quality(profile=copy)
    assert (result.profile, result.verdict) == ("lab.toml", "review")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[all]\ndlr = {review_above = 1}", "Did you mean dlrs"),
        ("[all]\ndlrs = {above = 1}", "unknown field `above`"),
        ("[all]\ndlrs = {review_above = 0,3}", "line 2"),
        ("[all]\ndlrs = {review_above = 1, fail_above = 0.5}", "contradict"),
        ("[all]\ndlrs = {review_above = nan}", "must be numbers"),
        ("version = 2", "version"),
    ],
)
def test_a_faulty_profile_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=f"lab.toml.*{cause}"):
        quality(profile=saved(tmp_path, "lab.toml", text))
