"""What the five segmenters promise under every option."""

import numpy as np
import pytest

from cghflow.evaluation.lai import one_chromosome
from cghflow.model.profile import Profile
from tests.genomes import genome
from tests.lai_reference import fit

VARIANTS = [
    ("cbs", {}),
    ("cbs", {"smooth": True, "undo": "sdundo"}),
    ("cbs", {"undo": "prune", "min_width": 5, "alpha": 0.2}),
    ("cghseg", {}),
    ("cghseg", {"selection": "mbic"}),
    ("cghseg", {"variance": "heteroscedastic"}),
    ("cghseg", {"variance": "heteroscedastic", "selection": "mbic"}),
    ("glad", {}),
    ("glad", {"exact_up_to": 0}),
    ("hmm", {}),
    ("hmm", {"distance": True, "decoding": "viterbi", "exact_up_to": 1}),
    ("ga", {}),
]
every_variant = pytest.mark.parametrize(("method", "options"), VARIANTS)
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def awkward_chromosomes(seed):
    random = np.random.default_rng(seed)
    for size in [*range(1, 13), 25, 230]:
        noise = random.normal(0, 0.2, size)
        spike = np.arange(size) == random.integers(size)
        yield from (noise, np.full(size, 0.1), np.round(4 * noise), np.arange(size) % 2.0)
        yield from (1.0 * spike, noise - 1000 * spike, np.arange(size) / 7, 5 + noise * 1e-7)


@every_variant
def test_awkward_chromosomes_are_tiled_by_levels_within_their_range(method, options):
    parts = list(awkward_chromosomes(0))
    codes = np.repeat(np.arange(len(parts), dtype=np.int32), [part.size for part in parts])
    profile = Profile(codes, np.arange(codes.size) // 3, np.concatenate(parts))
    estimate = fit(method, profile, **options)
    bounds, starts = estimate.bounds, profile.bounds()[:-1]
    assert np.all(np.diff(bounds) > 0)
    assert np.isin(profile.bounds(), bounds).all()
    assert np.array_equal(estimate.fitted, np.repeat(estimate.fitted[bounds[:-1]], np.diff(bounds)))
    for extreme, sign in ((np.maximum, 1), (np.minimum, -1)):
        beyond = extreme.reduceat(estimate.fitted, starts) - extreme.reduceat(profile.log2, starts)
        assert np.all(sign * beyond < 1e-9)


@every_variant
@pytest.mark.parametrize("scale", [1, 40])
def test_steps_without_noise_are_returned_as_they_are(method, options, scale):
    y = np.repeat([0.0, 1.0, 0.0, -0.6], scale * np.array([30, 12, 38, 20]))
    estimate = fit(method, one_chromosome(y), **options)
    np.testing.assert_allclose(estimate.fitted, y, atol=1e-9)
    assert estimate.bounds.size == 5


@pytest.mark.parametrize("method", ["cbs", "cghseg", "glad", "hmm", "ga"])
def test_a_chromosome_is_fitted_alike_alone_and_among_threads(method):
    profile = genome(21_000, 1, rough=True)
    own = profile.chromosome == 3
    alone = Profile(profile.chromosome[own], profile.position[own], profile.log2[own])
    assert np.array_equal(fit(method, profile).fitted[own], fit(method, alone).fitted)
