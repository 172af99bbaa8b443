"""Runs of one sign that are too long or too high for noise, at a set FDR (Lingjærde et al. 2005).

Normal is taken to be 0. The levels of strictness come from `scripts/ace_levels.py`.
"""

from typing import Annotated

import numpy as np
from msgspec import Meta

from cghflow.model.arrays import Flags, Floats, Integers
from cghflow.model.profile import Profile
from cghflow.numerics.jit import kernel
from cghflow.numerics.medians import prefix_sums
from cghflow.segmentation.method import Context, Estimate, MethodParameters
from cghflow.segmentation.methods.ace.levels import LEVELS
from cghflow.segmentation.methods.ace.runs import find_runs, strictest_level
from cghflow.segmentation.methods.regions import regions_estimate

WEDGES = np.array([level[:4] for level in LEVELS])
FALSE_SHARES = np.array([level[4] for level in LEVELS])
# Setting aside the runs that this level calls costs pure noise well under 1% of its spread.
_NOISE_LEVEL = int(np.abs(FALSE_SHARES - 0.003).argmin())


class Parameters(MethodParameters, frozen=True):
    fdr: Annotated[
        float, Meta(ge=0, le=1, description="Use the level whose estimated FDR is nearest this.")
    ] = 0.001


def fit(profile: Profile, parameters: Parameters, context: Context) -> Estimate:
    log2, chromosomes = profile.log2, profile.bounds()
    runs = find_runs(log2, chromosomes)
    noise = _neighbour_noise(log2)
    quiet = strictest_level(runs.bounds, runs.height, noise, WEDGES) > _NOISE_LEVEL
    noise = _quiet_noise(log2, chromosomes, runs.bounds, quiet) or noise
    strictest = strictest_level(runs.bounds, runs.height, noise, WEDGES)

    called = np.bincount(strictest, runs.stop - runs.start, len(LEVELS) + 1)[:-1].cumsum()
    fdr = log2.size * FALSE_SHARES / np.maximum(called, 1)
    level = np.where(called > 0, np.abs(fdr - parameters.fdr), np.inf).argmin()
    chosen = np.flatnonzero(strictest <= level)
    start, stop = runs.start[chosen], runs.stop[chosen]
    sums = prefix_sums(log2)
    return regions_estimate(
        profile,
        start,
        stop,
        (sums[stop] - sums[start]) / (stop - start),
        fdr=min(float(fdr[level]), 1.0) if chosen.size else 0.0,
        level=float(level + 1),
        sigma=noise,
    )


def _neighbour_noise(log2: Floats) -> float:
    """A first estimate that follows the data's scale, from the median step between neighbours."""
    steps = np.abs(np.diff(log2))
    if steps.size == 0:
        return 0.0
    steps.partition(steps.size // 2)
    return float(steps[steps.size // 2] / (0.6745 * np.sqrt(2)))


@kernel
def _quiet_noise(log2: Floats, chromosomes: Integers, bounds: Integers, quiet: Flags) -> float:
    """The sd in quiet runs, pooled over chromosomes with ten such probes; 0 if none has."""
    run, scatter, freedom = 0, 0.0, 0
    for chromosome in range(1, chromosomes.size):
        count, total, squares = 0, 0.0, 0.0
        while bounds[run] < chromosomes[chromosome]:
            if quiet[run]:
                count += bounds[run + 1] - bounds[run]
                for i in range(bounds[run], bounds[run + 1]):
                    total += log2[i]
                    squares += log2[i] * log2[i]
            run += 1
        if count >= 10:
            scatter += max(squares - total * total / count, 0.0)
            freedom += count - 1
    return np.sqrt(scatter / max(freedom, 1))
