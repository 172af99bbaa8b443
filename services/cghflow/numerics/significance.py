"""q-values: how often noise alone gives a region as striking, anywhere on the array."""

import math

import numpy as np

from cghflow.model.arrays import Floats, Integers
from cghflow.numerics.noise import Noise

_SHORT = 200  # probes; in a longer mean the tails of single probes no longer matter


def z_scores(
    deviations: Floats, bounds: Integers, means: Floats, noise: Noise, offset_sd: float
) -> Floats:
    """Each segment's distance from the expected level, in sd of such a mean under noise.

    A short segment must also stand when each probe counts only by how rare its value is.
    """
    sizes = np.diff(bounds)
    z = np.abs(means) / np.sqrt(noise.mean_variance(sizes) + offset_sd**2)
    short = sizes <= _SHORT
    if short.any():
        counts = sizes[short]
        scores = noise.normal_scores(deviations[np.repeat(short, sizes)])
        sums = np.add.reduceat(scores, np.cumsum(counts) - counts) * np.sign(means[short])
        z[short] = np.clip(sums / np.sqrt(counts), 0, z[short])
    return np.where(sizes > 1, z, 0.0)


def benjamini_hochberg(expected: Floats) -> Floats:
    """q-values, from how many results as strong as each chance alone would give."""
    order = np.argsort(expected, kind="stable")
    rates = expected[order] / np.arange(1, expected.size + 1)
    q = np.empty(expected.size)
    q[order] = np.minimum.accumulate(rates[::-1])[::-1]
    return np.minimum(q, 1)


def q_values(z: Floats, sizes: Integers, noise: Noise) -> Floats:
    """Of segments that tile a profile, from how many like each a search of noise would yield."""
    probes = int(sizes.sum())
    expected = np.array(
        [chance_regions(*pair, probes) for pair in zip(z.tolist(), sizes.tolist(), strict=True)]
    )
    # As far as a region's error is that of smooth waves, moving either end is no fresh try.
    expected *= np.maximum(noise.sd**2 / sizes / noise.mean_variance(sizes), 0.1) ** 2
    # A tumour's many true calls would otherwise buy room for a few outliers in a row.
    return np.clip(np.where(sizes <= 3, expected, benjamini_hochberg(expected)), 1e-300, 1.0)


def chance_regions(z: float, size: int, probes: int) -> float:
    """The scan statistic's tail (Siegmund), with the error spread evenly over log length."""
    if z < 2:
        return math.inf
    half = z / math.sqrt(2 * size)
    below = 0.5 * math.erfc(-half / math.sqrt(2))
    overshoot = (below - 0.5) / half / (half * below + _gaussian(half))
    return probes / size * z**3 * _gaussian(z) / 2 * overshoot**2 * math.log(probes + 1)


def _gaussian(z: float) -> float:
    return math.exp(-z * z / 2) / math.sqrt(2 * math.pi)
