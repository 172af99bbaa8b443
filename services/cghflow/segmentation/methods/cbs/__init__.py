"""Circular binary segmentation: splits while a permutation test finds a differing arc.

Olshen et al. 2004, with the hybrid p-value of Venkatraman and Olshen 2007, as in DNAcopy today.
"""

import math
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta
from numpy.random import Generator

from cghflow.model.arrays import Floats, Integers
from cghflow.model.profile import Profile
from cghflow.segmentation.method import Context, Estimate, MethodParameters
from cghflow.segmentation.methods.cbs.arcs import best_arc, long_arc_p_value
from cghflow.segmentation.methods.cbs.cleaning import (
    smooth_outliers,
    trimmed_noise,
    undo_by_pruning,
    undo_by_sd,
)
from cghflow.segmentation.methods.cbs.permutation import is_significant
from cghflow.segmentation.methods.staircase import (
    chromosome_seed,
    genome_bounds,
    is_flat,
    segment_means,
)

# Above this many probes, only arcs up to _SHORT_ARC are left to the permutation test.
_HYBRID_ABOVE = 200
_SHORT_ARC = 25
# A side of this many probes may pass on its t statistic alone.
_TRUSTED_SIDE = 10
# The sum of this many permuted probes is taken as Gaussian.
_GAUSSIAN_SIDE = 60
# A permutation that ties with the data counts against the split, rounding or not.
_TIE = 0.99999


class Parameters(MethodParameters, frozen=True):
    alpha: Annotated[float, Meta(gt=0, lt=1, description="Significance level of a split.")] = 0.01
    permutations: Annotated[
        int, Meta(ge=100, le=1_000_000, description="Most random draws for one test.")
    ] = 10_000
    min_width: Annotated[int, Meta(ge=2, le=5, description="Fewest probes in an arc.")] = 2
    smooth: Annotated[
        bool, Meta(description="Pull in lone outliers first, as DNAcopy's smooth.CNA does.")
    ] = False
    smooth_region: Annotated[
        int, Meta(ge=1, le=1000, description="Probes on each side that an outlier must stand from.")
    ] = 10
    undo: Annotated[
        Literal["none", "sdundo", "prune"],
        Meta(description="Undo splits that are shallow (sdundo) or explain little (prune)."),
    ] = "none"
    undo_sd: Annotated[
        float, Meta(gt=0, description="For sdundo: the least step to keep, in noise sds.")
    ] = 3.0
    undo_prune: Annotated[
        float, Meta(ge=0, description="For prune: the share by which squared error may rise.")
    ] = 0.05


def fit(profile: Profile, parameters: Parameters, context: Context) -> Estimate:
    log2 = profile.log2
    if parameters.smooth:
        log2 = smooth_outliers(log2, profile.bounds(), parameters.smooth_region)
    least_step = parameters.undo_sd * trimmed_noise(log2) if parameters.undo == "sdundo" else 0.0

    def cut(span: slice) -> Integers:
        random = np.random.default_rng(chromosome_seed(profile, span, context))
        bounds = _split(log2[span], parameters, random)
        if parameters.undo == "sdundo":
            return undo_by_sd(log2[span], bounds, least_step)
        if parameters.undo == "prune":
            return undo_by_pruning(log2[span], bounds, parameters.undo_prune)
        return bounds

    return segment_means(log2, genome_bounds(profile, cut))


def _split(log2: Floats, parameters: Parameters, random: Generator) -> Integers:
    bounds = [0]
    stops = [log2.size]
    while stops:
        start, stop = bounds[-1], stops[-1]
        cuts = _cuts(log2[start:stop], parameters, random)
        if cuts:
            stops.extend(start + cut for cut in reversed(cuts))
        else:
            bounds.append(stops.pop())
    return np.array(bounds, dtype=np.int64)


def _cuts(log2: Floats, parameters: Parameters, random: Generator) -> list[int]:
    """The zero, one or two places at which one segment is to be cut."""
    size = log2.size
    if size < 2 * parameters.min_width or is_flat(log2):
        return []
    start, stop, between, total = best_arc(log2, parameters.min_width)
    t = _t_statistic(between, total, size)
    if t <= 0.1:
        return []
    if t < 7 or min(stop - start, size - stop + start) < _TRUSTED_SIDE:
        level, longest = parameters.alpha, size // 2
        if size > _HYBRID_ABOVE:
            level -= long_arc_p_value(t, size, _SHORT_ARC + 1)
            longest = _SHORT_ARC
        shortest, draws = parameters.min_width, parameters.permutations
        if level <= 0 or not is_significant(
            log2, _TIE * between, shortest, longest, True, level, draws, random
        ):
            return []
    if start == 0:
        return [stop]
    ends = ((start, log2[:stop], start), (stop, log2[start:], stop - start))
    return [cut for cut, values, left in ends if _sides_differ(values, left, parameters, random)]


def _sides_differ(log2: Floats, left: int, parameters: Parameters, random: Generator) -> bool:
    """The two-sided permutation test of the first `left` probes against the others."""
    size = log2.size
    side = min(left, size - left)
    if side == 1 or is_flat(log2):
        return False
    centred = log2 - log2.mean()
    total = float(np.square(centred).sum())
    between = float(centred[:left].sum()) ** 2 * size / (side * (size - side))
    if side >= _TRUSTED_SIDE and _t_statistic(between, total, size) > 5:
        return True
    if side >= _GAUSSIAN_SIDE:
        return math.erfc(math.sqrt(between * (size - 1) / (2 * total))) <= parameters.alpha
    return is_significant(
        log2,
        _TIE**2 * between,
        side,
        side,
        False,
        parameters.alpha,
        parameters.permutations,
        random,
    )


def _t_statistic(between: float, total: float, size: int) -> float:
    return math.sqrt((size - 2) * between / max(total - between, 1e-12 * total))
