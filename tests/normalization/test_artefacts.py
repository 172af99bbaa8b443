"""Slide bias and waves go, and real changes stay."""

import numpy as np
import pytest

from cghflow.evaluation.simulator.karyotype import Stretch, paint
from cghflow.model.errors import InputError
from cghflow.normalization import panel as panels
from cghflow.normalization.panel import build_panel
from cghflow.numerics.medians import moving_mean
from cghflow.references.builds import load_genome
from tests.normalization.cases import codes, prepared, rearranged, saved, simulated, with_spots


def error(sample, array):
    return sample.profile.log2 - array.truth[array.usable]


def waviness(sample, array):
    return moving_mean(np.clip(error(sample, array), -1, 1), sample.profile.bounds(), 50).std()


@pytest.mark.parametrize("probes", [3_000, 40_000])
def test_a_trend_and_a_patch_are_removed(probes):
    clean, marred = (simulated(probes=probes, slide_bias=bias, outliers=0) for bias in (0, 0.6))
    floor = error(prepared(clean.raw()), clean).std()
    sample = prepared(marred.raw())
    assert error(prepared(marred.raw(), keep_slide_bias=True), marred).std() > 1.6 * floor
    assert error(sample, marred).std() < 1.2 * floor
    assert abs(error(sample, marred)[marred.truth > 0].mean()) < 0.03
    image = sample.normalizations[0].slide
    assert np.nanstd(image.after) < np.nanstd(image.before) / 2


@pytest.mark.parametrize("seed", range(3))
def test_an_even_slide_is_left_alone(seed):
    array = simulated(seed=seed, waves=0.03)
    with_places, without = (prepared(array.raw(slide=slide)) for slide in (True, False))
    assert np.array_equal(with_places.profile.log2, without.profile.log2)


def test_changes_stay_where_probes_are_printed_in_genome_order():
    array = simulated(altered=0.4)
    row, column = np.divmod(np.arange(array.usable.sum(), dtype=np.int32), 100)
    sample = prepared(with_spots(array.raw(), row=row, column=column))
    for level in np.unique(array.truth[(array.truth > -2)]):
        probes = array.truth[array.usable] == level
        assert abs(error(sample, array)[probes].mean()) < 0.02 + 0.5 / np.sqrt(probes.sum())


def test_gc_waves_are_removed():
    array = simulated(waves=0.1)
    kept = prepared(array.raw(gc=True), keep_gc_waves=True)
    assert waviness(prepared(array.raw(gc=True)), array) < 0.45 * waviness(kept, array)


def test_a_weak_gain_of_the_gc_rich_chromosomes_is_no_wave():
    design = simulated().design
    richness = (
        np.bincount(design.chromosome, design.gc)[1:23] / np.bincount(design.chromosome)[1:23]
    )
    gains = [Stretch(code + 1, 1, 10**9, 2.4) for code in np.argsort(richness)[-5:].tolist()]
    array = simulated(karyotype=paint(load_genome("hg19"), gains), waves=0.08)
    sample = prepared(array.raw(gc=True))
    assert abs(error(sample, array)[array.truth > 0].mean()) < 0.02


@pytest.fixture(scope="module")
def normals():
    """Their waves differ in height, and the first has a gain of its own."""
    variant = paint(load_genome("hg19"), [Stretch(5, 1, 40_000_000, 3.0)])
    arrays = [
        simulated(number, variant if number == 1 else None, model="flat", seed=9, waves=height)
        for number, height in enumerate((0.05, 0.08, 0.1, 0.06, 0.09), 1)
    ]
    return [array.raw() for array in arrays]


@pytest.fixture
def panel(normals, tmp_path):
    return saved(build_panel(prepared(raw) for raw in normals), tmp_path / "normals.panel")


def test_a_panel_removes_waves_and_adds_none_of_its_own_variants(panel):
    array = simulated(waves=0.12)
    sample = prepared(array.raw(), normal_panel=panel)
    assert waviness(sample, array) < 0.45 * waviness(prepared(array.raw()), array)
    assert abs(error(sample, array)[array.truth > 0].mean()) < 0.02
    clean = simulated(waves=0.12, model="flat")
    variant = (clean.design.chromosome == 5) & (clean.design.position < 40_000_000)
    waves = 0.12 * clean.design.wave[variant].mean()
    left = prepared(clean.raw(), normal_panel=panel).profile.log2[variant].mean()
    assert abs(left) < abs(waves) + 0.03


def test_a_panel_does_not_correct_an_array_by_itself(normals, panel):
    sample = prepared(normals[1], normal_panel=panel)
    assert "sample_in_panel" in codes(sample)
    assert sample.normalizations[0].noise_after > 0.13


def test_a_panel_of_another_design_is_refused(normals, panel):
    other = simulated(design_seed=1).raw()
    with pytest.raises(InputError, match=r"normals\.panel has only .* same design"):
        prepared(other, normal_panel=panel)
    with pytest.raises(InputError, match="one design"):
        build_panel([prepared(normals[0]), prepared(other)])


def test_a_panel_holds_every_probe_of_any_array(normals):
    first = prepared(rearranged(normals[0], np.arange(100, 15_000)))
    second = prepared(normals[1])
    panel = build_panel([first, second])
    assert np.array_equal(panel.position, second.profile.position)
    assert np.array_equal(panel.log2[1], second.profile.log2)
    assert np.array_equal(panel.log2[0, 100:15_000], first.profile.log2)
    assert np.isnan(panel.log2[0, :100]).all()


def test_an_empty_or_oversized_panel_is_refused(normals, monkeypatch):
    with pytest.raises(InputError, match="at least one"):
        build_panel([])
    monkeypatch.setattr(panels, "MOST_VALUES", 50_000)
    with pytest.raises(InputError, match="at most 2 arrays"):
        build_panel([prepared(normals[0])] * 3)
