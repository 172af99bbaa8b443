import numpy as np
import pandas as pd
import pytest

import cghflow
from tests.harness.arrays import ratio_table


@pytest.fixture
def genome():
    """Ten chromosomes of 300 probes, with the middle of chromosome 3 gained."""
    random, index = np.random.default_rng(5), np.arange(3000)
    truth = np.where((index >= 700) & (index < 800), 0.8, 0.0)
    log2 = truth + random.normal(0, 0.1, index.size)
    return pd.DataFrame(
        {"chromosome": 1 + index // 300, "position": (1 + index % 300) * 100_000}
        | {"log2": log2, "truth": truth}
    )


def test_segment_needs_only_log_ratios_and_does_not_centre_them():
    log2 = np.repeat([1.0, 2.0], 50) + np.random.default_rng(1).normal(0, 0.1, 100)
    segments = cghflow.segment(list(log2)).segments
    assert list(segments.columns) == ["chromosome", "start", "end", "probes", "mean"]
    assert segments.iloc[:, :4].to_numpy().tolist() == [["1", 1, 50, 50], ["1", 51, 100, 50]]
    assert list(segments["mean"]) == pytest.approx([1, 2], abs=0.05)


@pytest.mark.parametrize(
    "relabel",
    [
        lambda c: c.to_numpy(),
        lambda c: c.astype(float),
        lambda c: ("chr" + c.astype(str)).astype("category"),
        lambda c: np.array(["scaffold_" + str(n) for n in c]),
        lambda c: list(c + 100),
    ],
)
def test_probes_come_in_any_order_with_any_labels_and_with_gaps(genome, relabel):
    genome.loc[[5, 750], "log2"] = np.nan, np.inf
    expected = cghflow.segment(genome.log2, genome.chromosome, genome.position, method="cbs")
    mixed = genome.sample(frac=1, random_state=1)
    labels = relabel(mixed.chromosome)
    fit = cghflow.segment(mixed.log2, labels, mixed.position, method="cbs")
    np.testing.assert_allclose(fit.fitted, expected.fitted[mixed.index], atol=0.03)
    assert set(mixed.index[np.isnan(fit.fitted)]) == {5, 750}
    [call] = fit.calls.itertuples()
    assert call.chromosome == np.asarray(labels)[mixed.chromosome == 3][0]
    assert (call.call, call.start, call.end, call.probes) == ("gain", 10_100_000, 20_000_000, 99)


def test_nothing_and_only_missing_values_give_empty_tables():
    for log2 in ([], [np.nan, None]):
        fit = cghflow.segment(log2)
        assert np.isnan(fit.fitted).all() and fit.fitted.size == len(log2)
        assert fit.segments.empty and fit.calls.empty


def test_the_three_steps_recover_the_truth_from_intensities(genome):
    mixed = genome.sample(frac=1, random_state=2)
    reference = np.exp2(np.random.default_rng(3).normal(10, 1.2, len(mixed)))
    test = 3 * (reference * np.exp2(mixed.log2.to_numpy())) ** 0.9
    test[0] = 0
    log2 = cghflow.normalize(test, reference, mixed.chromosome, mixed.position)
    assert np.isnan(log2[0]) and np.isfinite(log2[1:]).all()
    offset = cghflow.centralize(log2 + 0.3, mixed.chromosome, mixed.position)
    assert isinstance(offset, float)
    assert np.nanstd(log2 + 0.3 - offset - mixed.truth) < 0.11
    assert abs(np.nanmean(log2 + 0.3 - offset - mixed.truth)) < 0.02


def test_a_doubtful_baseline_is_a_warning(genome):
    with pytest.warns(UserWarning, match="baseline"):
        cghflow.centralize(genome.log2 + 0.4 * (genome.chromosome > 5), genome.chromosome)


@pytest.mark.parametrize(
    ("arguments", "options", "words"),
    [
        (([1, 2], [1]), {}, "chromosome"),
        (([[1, 2]],), {}, "one value per probe"),
        ((["a"],), {}, "numbers"),
        (([1],), {"method": "cbs", "alpah": 1}, "alpah"),
        (([1],), {"sex": "yes"}, "female"),
    ],
)
def test_wrong_arguments_are_named(arguments, options, words):
    with pytest.raises(cghflow.InputError, match=words):
        cghflow.segment(*arguments, **options)


def test_run_gives_tables_and_keeps_failures_from_looking_empty(tmp_path):
    table = ratio_table(tmp_path / "t.tsv", ["007", "NA"])
    first, second, absent = cghflow.run([table, tmp_path / "absent"], genome="GRCh37")
    assert (first.name, second.summary["sample"], first.summary["genome"]) == ("007", "NA", "hg19")
    assert list(second.calls.chromosome) == ["2"] and len(second.probes) == 1100
    assert second.segments.probes.sum() == 1100 and "MYCN" in set(second.genes.gene)
    with pytest.raises(cghflow.InputError, match="no result"):
        _ = absent.calls
    with pytest.raises(cghflow.InputError, match="absent"):
        cghflow.run(tmp_path / "absent")
