"""Clusters along the chromosome, judged against normal arrays at a set FDR (Wang et al. 2005).

Without normal-versus-normal arrays, one of Gaussian noise is simulated.
"""

from collections.abc import Iterable
from itertools import pairwise
from statistics import linear_regression
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta

from cghflow.model.arrays import Codes, Flags, Floats, Integers
from cghflow.model.chromosomes import X, Y
from cghflow.model.profile import Profile
from cghflow.numerics.spread import derivative_spread, mad
from cghflow.segmentation.method import Context, Estimate, MethodParameters
from cghflow.segmentation.methods.clac_tree import (
    Nodes,
    grow_trees,
    moving_average,
    neighbour_gaps,
    outermost,
)
from cghflow.segmentation.methods.regions import regions_estimate

STRICTNESS = np.array([27, 29, 31, 33, 35, 37, 39, 41, 43, 47, 50, 55, 60, 65, 70]) / 100
_ENVELOPE_SIZES = np.arange(3, 10) / 10
# Keeps the control apart from test data that was itself simulated from the same seed.
_STREAM = int.from_bytes(b"clac")


class Parameters(MethodParameters, frozen=True):
    window: Annotated[
        int, Meta(ge=1, le=101, description="Probes in the moving average; an odd number.")
    ] = 5
    fdr: Annotated[
        float,
        Meta(ge=0, le=1, description="Use the strictness whose estimated FDR is nearest this."),
    ] = 0.01
    join_arms: Annotated[
        bool, Meta(description="Grow one tree per chromosome, even where centromeres are known.")
    ] = False

    def __post_init__(self) -> None:
        if self.window % 2 == 0:
            raise ValueError("window must be odd")


class _Smoothed(NamedTuple):
    values: Floats
    arms: Integers
    spread: float


class _Envelope(NamedTuple):
    """The largest mean that a normal node of some size has, in sd of the smoothed noise."""

    intercept: float
    slope: float


def fit(profile: Profile, parameters: Parameters, context: Context) -> Estimate:
    chromosomes = profile.bounds()
    arms = chromosomes if parameters.join_arms else _arms(profile, context.centromeres)
    given = [] if context.controls is None else [c for c in context.controls if _varies(c)]
    controls = [
        _smoothed_control(control, profile.chromosome, chromosomes, arms, parameters.window)
        for control in given or [_simulated_control(profile.log2, context.seed)]
    ]
    # The controls' trees are grown again for the count: a large panel's would not fit in memory.
    envelope = _envelope(controls)
    falsely_called = sum(_control_calls(control, envelope) for control in controls)
    false_share = falsely_called / sum(control.values.size for control in controls)

    smooth = moving_average(profile.log2, chromosomes, parameters.window // 2)
    noise, offset = _noise(smooth, arms)
    if noise == 0:
        noise = derivative_spread(profile.log2) / np.sqrt(parameters.window)
    # The offset is added, not subtracted, as in the original.
    nodes, regions = _select(grow_trees(smooth, arms), envelope, noise, _sd(smooth), offset)
    called_share = _probes_called(nodes, regions) / smooth.size
    fdr = false_share / np.maximum(called_share, np.finfo(np.float32).tiny)
    # Of equally good strictnesses the first calls the most.
    level = np.abs(fdr - parameters.fdr).argmin()
    chosen = regions[level]
    return regions_estimate(
        chromosomes,
        nodes.start[chosen],
        nodes.stop[chosen],
        nodes.mean[chosen],
        fdr=min(float(fdr[level]), 1.0) if chosen.any() else 0.0,
        strictness=float(STRICTNESS[level]),
        controls=float(len(given)),
    )


def _arms(profile: Profile, centromeres: dict[int, int]) -> Integers:
    bounds = profile.bounds()
    cuts = [
        start + np.searchsorted(profile.position[start:stop], centromeres[code])
        for start, stop in pairwise(bounds)
        if (code := int(profile.chromosome[start])) in centromeres
    ]
    return np.union1d(bounds, cuts) if cuts else bounds


def _sd(values: Floats) -> float:
    return float(values.std(ddof=1)) if values.size > 1 else 0.0


def _varies(control: Floats) -> bool:
    return _sd(control[~np.isnan(control)]) > 0


def _simulated_control(log2: Floats, seed: int) -> Floats:
    return np.random.default_rng([seed, _STREAM]).normal(0, mad(log2) or 1.0, log2.size)


def _smoothed_control(
    control: Floats, codes: Codes, chromosomes: Integers, arms: Integers, window: int
) -> _Smoothed:
    smooth = moving_average(np.ascontiguousarray(control), chromosomes, window // 2)
    kept = ~np.isnan(smooth)
    autosomal = kept & (codes != X) & (codes != Y)
    if not autosomal.any():
        autosomal = kept
    elif _other_sex(control[kept & (codes == X)], control[autosomal]):
        smooth -= smooth[autosomal].mean()
        kept = autosomal
    arms = np.unique(np.concatenate(([0], kept.cumsum()))[arms])
    return _Smoothed(smooth[kept], arms, _sd(smooth[autosomal]))


def _other_sex(on_x: Floats, autosomal: Floats) -> bool:
    """Whether X is shifted beyond chance, and by as much as a compressed copy would shift it."""
    if on_x.size == 0:
        return False
    shift = abs(np.median(on_x) - np.median(autosomal))
    return bool(shift > max(0.15, 5 * mad(autosomal) / np.sqrt(on_x.size)))


def _envelope(controls: Iterable[_Smoothed]) -> _Envelope:
    """A line through the 99th percentiles of the controls' node means, by node size."""
    bins: list[list[Floats]] = [[] for _ in _ENVELOPE_SIZES]
    spreads = []
    for control in controls:
        nodes = grow_trees(control.values, control.arms)
        spreads.append(control.spread)
        for means, size in zip(bins, _ENVELOPE_SIZES, strict=True):
            means.append(np.abs(nodes.mean[np.abs(nodes.size - size) <= 0.05]))
    pooled = [np.sort(np.concatenate(means)) for means in bins]
    points = [
        (size, np.interp(0.99 * (means.size - 1), np.arange(means.size), means))
        for size, means in zip(_ENVELOPE_SIZES, pooled, strict=True)
        if means.size
    ]
    spread = float(np.sqrt(np.mean(np.square(spreads))))
    if len(points) < 2 or spread == 0:
        # Too few nodes for a line: take the 99th percentile of single Gaussian values.
        return _Envelope(2.576, 0.0)
    slope, intercept = linear_regression(*zip(*points, strict=True))
    return _Envelope(intercept / spread, slope / spread)


def _noise(smooth: Floats, arms: Integers) -> tuple[float, float]:
    """The sd and mean of the pieces of at most 31 probes that lie between wide gaps."""
    lengths = np.diff(np.flatnonzero(neighbour_gaps(smooth, arms) > 0.5), prepend=-1)
    noise = smooth[np.repeat(lengths <= 31, lengths)]
    return (_sd(noise), float(noise.mean())) if noise.size > 1 else (0.0, 0.0)


def _select(
    nodes: Nodes, envelope: _Envelope, noise: float, spread: float, offset: float
) -> tuple[Nodes, Flags]:
    """The nodes that any strictness selects, and per strictness which of them are called."""
    magnitude = np.abs(nodes.mean + offset)
    # The strictness from which a node is too short or too uneven: h < 0.55 (1 - r²), solved.
    with np.errstate(divide="ignore"):
        limit = 1.001 - (1.001 - nodes.size) / np.sqrt(np.maximum(1 - nodes.height / 0.55, 0))
    depth = np.searchsorted(STRICTNESS, limit)
    depth[magnitude <= noise * (envelope.intercept + envelope.slope * nodes.size)] = 0
    depth[magnitude > min(1, 3 * spread)] = STRICTNESS.size
    selected = np.flatnonzero(depth)
    nodes = Nodes(*(column[selected] for column in nodes))
    return nodes, outermost(nodes.start, nodes.stop, depth[selected], STRICTNESS.size)


def _probes_called(nodes: Nodes, regions: Flags) -> Integers:
    return np.einsum("ln,n->l", regions, nodes.stop - nodes.start)


def _control_calls(control: _Smoothed, envelope: _Envelope) -> Integers:
    nodes = grow_trees(control.values, control.arms)
    return _probes_called(*_select(nodes, envelope, control.spread, control.spread, 0.0))
