"""Changes of a few probes, which strata's chain passes over.

The chain gives a change a geometric length, under which a short one is far rarer than it is in
genomes. A scan of the residuals weighs every scale of length alike.
"""

import math

import numpy as np

from cghflow.model.arrays import Floats, Integers
from cghflow.numerics.breakpoints import levels
from cghflow.numerics.jit import kernel
from cghflow.numerics.noise import WAVES_FROM, Noise
from cghflow.numerics.significance import chance_regions, z_scores

_NARROWEST, _WIDEST = 3, 32
_STEPS_PER_SD = 64
_TRIAL_Z = np.arange(2, 8, 0.1).tolist()
_BY_CHANCE = 0.05  # per array: the runs as striking that noise may give


def with_short_changes(
    residuals: Floats, bounds: Integers, ends: Integers, gaps: Floats, noise: Noise
) -> Integers:
    """`bounds`, and the ends of each run of residuals that is too striking for the noise."""
    if residuals.size < WAVES_FROM:  # the noise is too roughly known, and the chain jumps readily
        return bounds
    z, widths = np.zeros(residuals.size), np.zeros(residuals.size, dtype=np.int64)
    least = max(
        (t for t in _TRIAL_Z if chance_regions(t, _WIDEST, z.size) > _BY_CHANCE), default=2.0
    )
    sizes = np.arange(1, _WIDEST + 1)
    least_sums = least * sizes * np.sqrt(noise.mean_variance(sizes)) / noise.sd
    least_sums[: _NARROWEST - 1] = np.inf
    scores = noise.normal_scores(noise.sd * np.arange(0, 20, 1 / _STEPS_PER_SD))
    _best_runs(residuals / noise.sd, scores, least_sums, bounds, z, widths)
    starts = np.flatnonzero(z > least)
    seen = np.zeros(residuals.size, dtype=np.bool_)
    for start in starts[np.argsort(-z[starts], kind="stable")].tolist():
        stop = start + int(widths[start])
        if seen[start:stop].any():
            continue
        seen[start:stop] = True
        run, whole = residuals[start:stop], np.array([0, stop - start])
        score = z_scores(run, whole, levels(run, whole, noise.sd), noise, 0.0).item()
        if chance_regions(score, run.size, residuals.size) < _BY_CHANCE:
            bounds = _with_run(bounds, ends, gaps, start, stop)
    return bounds


def _with_run(bounds: Integers, ends: Integers, gaps: Floats, start: int, stop: int) -> Integers:
    """A run beside a breakpoint only shows that this is a little off, and is left out."""
    after = int(np.searchsorted(bounds, start, "right"))
    edges = []
    for edge, bound in ((start, bounds[after - 1]), (stop, bounds[after])):
        if abs(edge - bound) >= _NARROWEST:
            edges.append(edge)
        elif bound not in ends:
            return bounds
    # Probes at one position share their level.
    return np.union1d(bounds, edges) if edges and gaps[edges].min() > 0.01 else bounds


@kernel
def _best_runs(
    residuals: Floats,
    scores: Floats,
    least_sums: Floats,
    bounds: Integers,
    z: Floats,
    widths: Integers,
) -> None:
    """The most striking run that starts at each probe and stays in its segment.

    `residuals` are in sd, and `scores` is the table of their normal scores.
    """
    for segment in range(bounds.size - 1):
        stop = bounds[segment + 1]
        for start in range(bounds[segment], stop):
            if abs(residuals[start]) < 1:
                continue
            sign, total, score = math.copysign(1, residuals[start]), 0.0, 0.0
            for width in range(1, min(_WIDEST, stop - start) + 1):
                value = sign * residuals[start + width - 1]
                total += value
                # A run would be more striking without so weak a beginning.
                if total < 0.5 * width:
                    break
                step = min(abs(value) * _STEPS_PER_SD, scores.size - 1)
                score += math.copysign(scores[int(step)], value)
                if total > least_sums[width - 1] and score > z[start] * width**0.5:
                    z[start], widths[start] = score / width**0.5, width
