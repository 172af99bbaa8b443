"""The estimate of the methods that pick out regions and take the rest as normal."""

import numpy as np
from msgspec.structs import replace

from cghflow.model.arrays import Floats, Integers
from cghflow.model.profile import Profile
from cghflow.segmentation.calling.breakpoints import survey
from cghflow.segmentation.method import Estimate

# A step this near a bound is the same step, placed a little differently.
_SAME_STEP = 3


def regions_estimate(
    chromosomes: Integers, start: Integers, stop: Integers, level: Floats, /, **statistics: float
) -> Estimate:
    """`level[k]` on the probes `start[k]:stop[k]`, 0 elsewhere. Regions must not overlap."""
    bounds = np.unique(np.concatenate((chromosomes, start, stop)))
    levels = np.zeros(bounds.size - 1)
    levels[np.searchsorted(bounds, start)] = level
    return Estimate(fitted=np.repeat(levels, np.diff(bounds)), bounds=bounds, statistics=statistics)


def cut_at_missed_steps(profile: Profile, estimate: Estimate) -> Estimate:
    """Add the probes' clear steps, outside the regions, to the bounds. The fit stays as it is.

    Otherwise a change that the method missed would be averaged with the normal probes around it,
    and all of them called together: 13% of CLAC's called probes on simulated tumours.
    """
    bounds = estimate.bounds
    assert bounds is not None
    steps = survey(profile)[0][:-1]
    after = np.searchsorted(bounds, steps, side="right")
    apart = np.minimum(steps - bounds[after - 1], bounds[after] - steps) > _SAME_STEP
    return replace(
        estimate, bounds=np.union1d(bounds, steps[apart & (estimate.fitted[steps] == 0)])
    )
