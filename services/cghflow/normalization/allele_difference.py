"""Affymetrix's allele difference as a B-allele frequency."""

import numpy as np

from cghflow.model.arrays import Floats
from cghflow.model.profile import Profile
from cghflow.numerics.quick_segments import probe_levels, quick_segments
from cghflow.numerics.spread import median

_BLOCK, _MOST_BLOCKS = 40, 4000
_OUTERMOST = 0.65  # two SNPs in three are homozygous, so theirs is about this quantile
_USUAL_GROWTH = 1.2


def allele_frequencies(profile: Profile, difference: Floats) -> Floats:
    """The difference over that of homozygous SNPs, which grows with the copies.

    How it grows is learnt over the whole array, so that short segments and LOH bias nothing.
    """
    level = probe_levels(quick_segments(profile.log2, profile.bounds()))
    snps = np.flatnonzero(np.isfinite(difference))
    if snps.size < _BLOCK:
        return np.full(difference.size, np.nan)
    level -= median(level[snps[:: 1 + snps.size // 20_000]])
    starts = np.arange(0, snps.size - _BLOCK + 1, max(_BLOCK, snps.size // _MOST_BLOCKS))
    blocks = snps[starts[:, None] + np.arange(_BLOCK)]
    sizes, heights = np.abs(difference[blocks]), level[blocks].mean(axis=1)
    outer = np.quantile(sizes, _OUTERMOST, axis=1)
    # Without heterozygous SNPs that quantile lies too far out, which the mean of the band mends.
    band = sizes > 0.55 * outer[:, None]
    reach = np.log2((sizes * band).sum(axis=1) / np.maximum(band.sum(axis=1), 1) + 1e-3)
    reach, heights = reach[heights > -1], heights[heights > -1]
    centred = heights - heights.mean()
    growth = (centred @ reach + 0.1 * _USUAL_GROWTH) / (centred @ centred + 0.1)
    outermost = np.exp2(median(reach - growth * heights) + growth * np.clip(level, -1, 3))
    return np.clip(0.5 - difference / (2 * outermost), 0, 1)
