"""Chromosomes that are noisier than the rest, such as Y where neither DNA has one."""

import numpy as np

from cghflow.model.arrays import Floats
from cghflow.model.profile import Profile


def chromosome_scatter(profile: Profile, sd: float) -> Floats:
    """By how many times each chromosome's noise clearly exceeds the array's; at least 1."""
    ends = profile.bounds()
    if ends.size < 3:
        return np.ones(ends.size - 1)
    steps = np.minimum(np.abs(np.diff(profile.log2, prepend=0.0)), 8 * sd)
    steps[ends[:-1]] = 0
    pairs = np.maximum(np.diff(ends) - 1, 1)
    scatter = np.add.reduceat(steps, ends[:-1]) / pairs
    usual = max(steps.sum() / pairs.sum(), sd)
    return np.maximum(scatter / usual / (1.1 + 2 / np.sqrt(pairs)), 1.0)
