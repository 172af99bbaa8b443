"""The intensity correction of one hybridization: which method is safe, and its result."""

from dataclasses import dataclass, replace

import numpy as np

from cghflow.model.arrays import Floats
from cghflow.model.chromosomes import UNPLACED
from cghflow.model.findings import Finding
from cghflow.model.fit import Segments
from cghflow.model.normalization import RidgeTrace
from cghflow.normalization.bias import Bias
from cghflow.normalization.curves import fit_curve
from cghflow.normalization.lowess import lowess_bias
from cghflow.normalization.parameters import Method, RidgeMedian
from cghflow.normalization.refinement import refine
from cghflow.normalization.ridge import Ridge, trace_ridge
from cghflow.normalization.spot_groups import SpotGroups
from cghflow.numerics.density import gaussian_blur, plane_counts
from cghflow.numerics.medians import moving_median, quantiles
from cghflow.numerics.spread import derivative_spread, mad

_PROBES_FOR_RIDGE = 1000
_PROBES_FOR_CURVE = 100
_SURVEY_SPOTS = 30_000
_RIDGE_SPOTS = 330_000
_REFINING_SPOTS = (40_000, 130_000)
"""Per round. More would cost time and change the curve by less than 0.002."""
_MEDIAN_WIDTH = 3
_NARROW_RANGE = 3.0
"""Log2 units that hold nine tenths of the probes."""
_TOGETHER = 2.0
"""The spread of a sum over that of a difference, at a correlation of 0.6."""
_PICTURE = (96, 96)


@dataclass(frozen=True)
class DyeFit:
    method: Method
    bias: Bias
    ridge: Ridge | None = None
    segments: Segments | None = None
    """Of the corrected ratios, near enough, if they were needed."""
    steps: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()


def fit_dye_bias(
    mean: Floats, ratio: Floats, groups: SpotGroups, method: Method, ridge_median: RidgeMedian
) -> DyeFit:
    """`mean` and `ratio` are of the log2 intensities, per spot in genome order."""
    if method == "none":
        return DyeFit(method, Bias.constant(0.0))
    survey = slice(None, None, 1 + ratio.size // _SURVEY_SPOTS)
    offset = Bias.constant(float(np.median(ratio if method == "median" else ratio[survey])))
    median = DyeFit("median", offset, steps=("Subtracted the median log ratio.",))
    if method == "median":
        return median

    few = f"The array has only {groups.probes:,} probes, too few to trace a ridge."
    if groups.probes < _PROBES_FOR_CURVE:
        return _fall_back(median, "few_probes", few)
    noise = derivative_spread(groups.merge(ratio)[: 2 * _SURVEY_SPOTS])
    if _is_evenly_bright(mean[survey], ratio[survey], noise):
        return _fall_back(median, "narrow_intensities", "The probes hardly differ in brightness.")
    if method == "lowess":
        bias = lowess_bias(mean, ratio)
        return DyeFit(method, bias, steps=("Subtracted a lowess curve through all probes.",))

    if groups.probes < _PROBES_FOR_RIDGE:
        if method != "refined":
            return _fall_back(median, "few_probes", few)
        told = Finding("few_probes", "note", f"{few} The dye bias was fitted within its segments.")
        return _refined(mean, ratio, groups, DyeFit(method, offset, findings=(told,)))

    smooth = ridge_median == "on" or (
        ridge_median == "auto" and _narrow_and_straight(mean[survey], ratio[survey], noise)
    )
    ridge = _find_ridge(mean, ratio, groups, noise, smooth)
    curve: Method = "spline" if method == "refined" else method
    if ridge.reference.size < 8 or np.ptp(ridge.reference) < 0.05:
        fit = _fall_back(median, "no_ridge", "The intensities form no ridge.")
    else:
        after = f" after a moving median of {_MEDIAN_WIDTH} probes" if smooth else ""
        step = f"Traced {ridge.test.size} ridge points{after} and fitted a {curve} curve to them."
        fit = DyeFit(curve, fit_curve(ridge, curve), ridge, steps=(step,))
    return _refined(mean, ratio, groups, fit) if method == "refined" else fit


def _fall_back(median: DyeFit, code: str, cause: str) -> DyeFit:
    message = f"{cause} Only a constant dye bias was removed."
    return replace(median, findings=(Finding(code, "warning", message),))


def _is_evenly_bright(mean: Floats, ratio: Floats, noise: float) -> bool:
    """With so little range, a slope would come from the channels' unequal noise, not the dyes.

    A steep bias narrows one channel and inflates `noise` too, but the channels still move together.
    """
    channels = mean + ratio / 2, mean - ratio / 2
    if min(map(mad, channels)) > 0.9 * noise + 0.02:
        return False
    test, reference = (steps / (mad(steps) + 0.02) for steps in map(np.diff, channels))
    return mad(test + reference) <= _TOGETHER * mad(test - reference)


def _narrow_and_straight(mean: Floats, ratio: Floats, noise: float) -> bool:
    """A moving median sharpens a ridge, but shortens it and mixes probes of unequal bias."""
    span = float(np.ptp(quantiles(mean, 0.05, 0.95)))
    # Neighbours share their copy number, so their differences show the bias alone.
    brighter, higher = np.diff(mean), np.clip(np.diff(ratio), -4 * noise, 4 * noise)
    slope = np.sum(brighter * higher) / (np.sum(brighter * brighter) + 1e-9)
    return bool(span < _NARROW_RANGE and abs(slope) * span < 1.25 * noise)


def _find_ridge(
    mean: Floats, ratio: Floats, groups: SpotGroups, noise: float, smooth: bool
) -> Ridge:
    if smooth:
        mean = moving_median(groups.merge(mean), groups.bounds, _MEDIAN_WIDTH)
        ratio = moving_median(groups.merge(ratio), groups.bounds, _MEDIAN_WIDTH)
        noise *= 1.16 / np.sqrt(_MEDIAN_WIDTH)
    stride = 1 + ratio.size // _RIDGE_SPOTS
    return trace_ridge(mean[::stride], ratio[::stride], noise)


def _refined(mean: Floats, ratio: Floats, groups: SpotGroups, start: DyeFit) -> DyeFit:
    bias = start.bias
    for most_spots in _REFINING_SPOTS:
        segments = groups.segments(bias.correct(mean, ratio))
        # Probes without places may be in any order, and then one segment holds every level.
        unordered = groups.chromosome[-1] == UNPLACED and np.diff(segments.bounds).max() > (
            0.9 * groups.probes
        )
        if unordered and start.ridge is not None:
            return start
        bias = refine(mean, ratio, bias, groups, segments, most_spots)
    if bias is start.bias and start.method != "refined":
        return start
    step = "Fitted the dye bias within the genome's segments, over all copy-number levels."
    if start.method == "median":
        return DyeFit("refined", bias, segments=segments, steps=(step,))
    return replace(
        start, method="refined", bias=bias, segments=segments, steps=(*start.steps, step)
    )


def draw_trace(mean: Floats, ratio: Floats, corrected: Floats, fit: DyeFit) -> RidgeTrace:
    """The picture for the report. Afterwards, unchanged probes lie on the diagonal."""
    shown = slice(None, None, 1 + ratio.size // (2 * _SURVEY_SPOTS))
    reference = mean[shown] - ratio[shown] / 2
    before, after = reference + ratio[shown], reference + corrected[shown]
    x_low, x_high = quantiles(reference, 0.001, 0.999).tolist()
    y_low, y_high = quantiles(before, 0.001, 0.999).tolist()
    extent = (x_low - 0.25, x_high + 0.25, min(x_low, y_low) - 0.5, max(x_high, y_high) + 0.5)
    curve_x, curve_y = fit.bias.curve(*quantiles(mean[shown], 0.001, 0.999))
    return RidgeTrace(
        extent=extent,
        density_before=gaussian_blur(plane_counts(reference, before, extent, _PICTURE), 0.8, 0.8),
        density_after=gaussian_blur(plane_counts(reference, after, extent, _PICTURE), 0.8, 0.8),
        ridge_x=fit.ridge.reference if fit.ridge else np.empty(0),
        ridge_y=fit.ridge.test if fit.ridge else np.empty(0),
        curve_x=curve_x,
        curve_y=curve_y,
    )
