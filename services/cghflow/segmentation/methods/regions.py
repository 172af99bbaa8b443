"""The estimate of the methods that pick out regions and take the rest as normal."""

import numpy as np

from cghflow.model.arrays import Floats, Integers
from cghflow.segmentation.method import Estimate


def regions_estimate(
    chromosomes: Integers, start: Integers, stop: Integers, level: Floats, /, **statistics: float
) -> Estimate:
    """`level[k]` on the probes `start[k]:stop[k]`, 0 elsewhere. Regions must not overlap."""
    bounds = np.unique(np.concatenate((chromosomes, start, stop)))
    levels = np.zeros(bounds.size - 1)
    levels[np.searchsorted(bounds, start)] = level
    return Estimate(fitted=np.repeat(levels, np.diff(bounds)), bounds=bounds, statistics=statistics)
