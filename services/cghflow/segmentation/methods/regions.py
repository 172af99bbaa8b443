"""The estimate of the methods that pick out regions and take the rest as normal."""

import numpy as np

from cghflow.model.arrays import Floats, Integers
from cghflow.model.profile import Profile
from cghflow.numerics.breakpoints import survey
from cghflow.segmentation.method import Estimate

# A step this near a region's end is that end, placed a little differently.
_SAME_STEP = 3


def regions_estimate(
    profile: Profile, start: Integers, stop: Integers, level: Floats, /, **statistics: float
) -> Estimate:
    """Fit `level[k]` to the probes `start[k]:stop[k]`, and 0 elsewhere. Regions must not overlap.

    Segments end with the regions and also at the probes' clear steps. A missed change would
    otherwise be averaged with its surroundings and all of it called, which made 13% of CLAC's
    called probes false on simulated tumours; and an amplification would be lost in its gain.
    """
    bounds = np.unique(np.concatenate((profile.bounds(), start, stop)))
    levels = np.zeros(bounds.size - 1)
    levels[np.searchsorted(bounds, start)] = level
    steps = survey(profile)[0][:-1]
    after = np.searchsorted(bounds, steps, side="right")
    apart = np.minimum(steps - bounds[after - 1], bounds[after] - steps) > _SAME_STEP
    return Estimate(
        fitted=np.repeat(levels, np.diff(bounds)),
        bounds=np.union1d(bounds, steps[apart]),
        statistics=statistics,
    )
