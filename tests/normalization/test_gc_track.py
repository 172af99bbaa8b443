import numpy as np
import pytest

import cghflow
from cghflow.model.profile import Profile
from cghflow.numerics.medians import moving_mean
from cghflow.references.builds import load_genome
from cghflow.references.gc_content import GC_BUILDS, regional_gc
from tests.genomes import grid, plant
from tests.real_arrays import centred_samples


@pytest.mark.parametrize("build", GC_BUILDS)
def test_the_track_has_the_known_make_up_of_the_genome(build):
    genome = load_genome(build)
    bands = [band for band in genome.bands if band.stain in ("gneg", "gpos100")]
    codes = np.array([band.chromosome for band in bands], np.int32)
    middles = np.array([(band.start + band.end) // 2 for band in bands])
    gc = regional_gc(build, Profile(codes, middles, np.zeros(codes.size)))[-1]
    dark = np.array([band.stain == "gpos100" for band in bands])
    for own in (codes < 23, codes == 23):
        assert gc[own & dark].mean() < gc[own & ~dark].mean() - 0.02
    assert gc[codes == 19].mean() > 0.46 and gc[codes == 4].mean() < 0.41


def normalized(profile, log2, **options):
    ones = np.full(log2.size, 1000.0)
    place = profile.chromosome, profile.position
    return cghflow.normalize(ones * 2**log2, ones, *place, normalization="none", **options)


@pytest.mark.parametrize("height", [0, 0.05, -0.15])
def test_waves_go_and_changes_stay_even_where_they_follow_gc(height):
    changes = [(19, 0, 10**9, 0.25), (1, 0, 45e6, -0.3), (4, 0, 10**9, -0.2), (17, 72e6, 81e6, 0.3)]
    profile, truth, _ = plant(changes, grid(50_000, range(1, 24)), 0.15)
    gc = moving_mean(regional_gc("hg19", profile)[0], profile.bounds(), 9)
    wavy = profile.log2 + height * (gc - gc.mean()) / gc.std()
    error = normalized(profile, wavy, genome="GRCh37") - profile.log2
    assert error.std() < 0.012 + 0.1 * abs(height)
    for level in np.unique(truth):
        assert abs(error[truth == level].mean()) < 0.025
    kept = normalized(profile, wavy, genome="hg19", keep_gc_waves=True)
    np.testing.assert_allclose(kept, wavy, atol=1e-9)


def test_real_waves_shrink():
    path = "agilent-44k-matrix/Data_Matrix.txt.gz"

    def waves(**options):
        """The variance of 16 probes' mean, beyond that of their scatter, on quiet chromosomes."""
        [sample] = centred_samples(path, samples=["Array.5"], **options)
        log2 = sample.profile.log2[np.isin(sample.profile.chromosome, [2, 3, 4, 5, 6, 10, 11])]
        blocks = log2[: log2.size // 16 * 16].reshape(-1, 16)
        return blocks.mean(axis=1).var() - np.diff(log2).var() / 32

    assert waves() < 0.85 * waves(keep_gc_waves=True)
