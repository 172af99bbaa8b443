"""The best partition for each number of segments, then a rule that picks the number.

Picard et al. 2005. The rule is Lavielle's, or the modified BIC of Zhang and Siegmund 2007.
"""

import math
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from cghflow.model.arrays import Floats, Integers
from cghflow.model.profile import Profile
from cghflow.numerics.spread import derivative_spread
from cghflow.segmentation.method import Context, Estimate, MethodParameters
from cghflow.segmentation.methods.partitions import (
    Partitions,
    common_variance_partitions,
    own_variance_partitions,
)
from cghflow.segmentation.methods.staircase import (
    genome_bounds,
    is_flat,
    segment_means,
    variance_floor,
)

_MBIC_SEGMENTS = 200


class Parameters(MethodParameters, frozen=True):
    variance: Annotated[
        Literal["homoscedastic", "heteroscedastic"],
        Meta(description="One variance for a chromosome, or one for each segment."),
    ] = "homoscedastic"
    selection: Annotated[
        Literal["lavielle", "mbic"],
        Meta(description="Pick the number of segments by the likelihood's last bend, or by mBIC."),
    ] = "lavielle"
    max_segments: Annotated[
        int, Meta(ge=3, le=400, description="For lavielle: the most segments tried per chromosome.")
    ] = 20
    threshold: Annotated[
        float, Meta(gt=0, description="For lavielle: the least bend that counts.")
    ] = 0.5


def fit(profile: Profile, parameters: Parameters, context: Context) -> Estimate:
    bounds = genome_bounds(profile, lambda span: _cut(profile.log2[span], parameters))
    return segment_means(profile.log2, bounds)


def _cut(log2: Floats, parameters: Parameters) -> Integers:
    if log2.size < 4 or is_flat(log2):
        return np.array([0, log2.size])
    if parameters.selection == "lavielle":
        return _best_up_to(parameters.max_segments, log2, parameters)
    most = max(1, min(_MBIC_SEGMENTS, log2.size // 5))
    bounds = _best_up_to(most, log2, parameters)
    twice = 2 * (bounds.size - 1)
    return _best_up_to(twice, log2, parameters) if twice > most else bounds


def _best_up_to(most: int, log2: Floats, parameters: Parameters) -> Integers:
    size = log2.size
    common = parameters.variance == "homoscedastic"
    if common:
        partitions = common_variance_partitions(log2, min(most, size - 1))
        # A perfect fit has no likelihood. It is the answer if runs repeat, else a chance tie.
        imperfect = np.count_nonzero(partitions.costs > 1e-10 * partitions.costs[0])
        if imperfect < min(partitions.costs.size, size // 2):
            return partitions.bounds[imperfect]
        partitions = Partitions(partitions.costs[:imperfect], partitions.bounds[:imperfect])
    else:
        # Without a floor well above the resolution, any two close values make a segment.
        floor = max(variance_floor(log2), (derivative_spread(log2) / 10) ** 2)
        partitions = own_variance_partitions(log2, min(most, size // 2), floor)
    if parameters.selection == "mbic":
        return partitions.bounds[np.argmax(_modified_bic(partitions, size, common))]
    contrast = np.log(partitions.costs) if common else partitions.costs
    return partitions.bounds[_last_bend(contrast, parameters.threshold)]


def _last_bend(contrast: Floats, threshold: float) -> int:
    """Lavielle's rule, which is blind to the contrast's scale and offset."""
    fall = contrast[0] - contrast[-1]
    if fall <= 0:
        return 0
    bends = np.flatnonzero(np.diff(contrast, 2) * (contrast.size - 1) / fall >= threshold)
    return int(bends[-1]) + 1 if bends.size else 0


def _modified_bic(partitions: Partitions, size: int, common: bool) -> list[float]:
    scores = []
    for breakpoints, (cost, bounds) in enumerate(zip(*partitions, strict=True)):
        # Each parameter of a run costs half the log of the run's size.
        per_parameter = np.log(np.diff(bounds)).sum() / 2
        if common:
            half = (size - breakpoints) / 2
            score = math.lgamma(half) - half * math.log(cost) - per_parameter
        else:
            score = -cost / 2 - 2 * per_parameter
        scores.append(score - breakpoints * math.log(size))
    return scores
