"""Log2 ratios along the genome or a region, for one method or several."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from cghflow.model.chromosomes import NAMES, UNPLACED
from cghflow.reporting.figures.annotations import draw_bands, draw_genes, label_drivers
from cghflow.reporting.figures.region import Window
from cghflow.reporting.landmarks import Chromosome, genome_axis
from cghflow.reporting.palette import CALL_COLOURS, INK, NEUTRAL
from cghflow.reporting.stored import StoredResult

_WIDTH = 12
_LEAST_CALL_SHARE = 1 / 400


def profile_figure(results: Sequence[StoredResult], region: Window | None) -> Figure:
    """One panel per result: the methods of one sample."""
    lead = results[0]
    heights = [3.4] if len(results) == 1 else [1.3] * len(results)
    banded = region and lead.genome and lead.genome.bands
    heights += [0.2] * bool(banded) + [1.0] * bool(region and lead.analysis.genes)
    figure = Figure((_WIDTH, sum(heights) + 1.2), layout="constrained")
    grid = figure.subplots(len(heights), sharex=True, height_ratios=heights, squeeze=False)
    panels, bottom = list(grid[:, 0]), grid[-1, 0]

    if region:
        axis = [region.chromosome._replace(offset=0)]
        span = (region.start, region.end)
        unit, size = ("Mb", 1e6) if lead.sample.has_positions else ("probe", 1)
        bottom.xaxis.set_major_formatter(lambda x, _: f"{x / size:.9g}")
        bottom.set_xlabel(f"Chromosome {NAMES[region.chromosome.code]} ({unit})")
    else:
        axis = genome_axis(lead.sample.profile, lead.genome)
        span = (0, axis[-1].offset + axis[-1].length)
        _mark_chromosomes(panels, axis)
    bottom.set_xlim(span)

    limit = 8 if region else 2.5
    ranges = [_value_range(result, axis, span) for result in results]
    low, high = max(min(r[0] for r in ranges), -limit), min(max(r[1] for r in ranges), limit)
    for panel, result in zip(panels, results, strict=False):
        _draw_profile(panel, result, axis, span, (low, high))
        panel.set_ylabel("log2 ratio" if len(results) == 1 else result.analysis.fit.method)
    if not region:
        label_drivers(panels[0], lead, axis)
    if region and banded:
        draw_bands(panels[len(results)], lead, region)
    if region and lead.analysis.genes:
        draw_genes(bottom, lead, region)
    add_call_legend(figure)
    return figure


def add_call_legend(figure: Figure) -> None:
    handles = [
        Line2D([], [], color=colour, linewidth=5, label=kind.replace("_", " "))
        for kind, colour in CALL_COLOURS.items()
    ]
    figure.legend(handles=handles, loc="outside lower center", ncols=4, frameon=False)


def _mark_chromosomes(panels: Sequence[Axes], axis: Sequence[Chromosome]) -> None:
    if axis[0].code == UNPLACED:
        panels[-1].set_xlabel("Probe")
        return
    middles = [each.offset + each.length / 2 for each in axis]
    panels[-1].set_xticks(middles, [NAMES[each.code] for each in axis], fontsize=8)
    for panel in panels:
        panel.tick_params(axis="x", length=0)
        for each in axis[1::2]:
            panel.axvspan(each.offset, each.offset + each.length, color="#f3f5f7", lw=0, zorder=0)


def _value_range(
    result: StoredResult, axis: Sequence[Chromosome], span: tuple[int, int]
) -> tuple[float, float]:
    """Takes in the calls and nearly all probes."""
    _, visible = _places(result, axis, span)
    levels = [-0.8, 0.8]
    if visible.any():
        levels += np.quantile(result.sample.profile.log2[visible], [0.004, 0.996]).tolist()
    for call in result.analysis.fit.calls:
        if visible[call.first_probe : call.first_probe + call.probes].any():
            levels += [call.log2 - 0.3, call.log2 + 0.3]
    return 1.15 * min(levels), 1.15 * max(levels)


def _places(
    result: StoredResult, axis: Sequence[Chromosome], span: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray]:
    """Each probe's place on the axis, NaN on other chromosomes, and whether it is in view."""
    position = result.sample.profile.position
    x = np.full(position.size, np.nan)
    for each in axis:
        x[each.first : each.stop] = each.offset + position[each.first : each.stop]
    return x, (x >= span[0]) & (x <= span[1])


def _draw_profile(
    panel: Axes,
    result: StoredResult,
    axis: Sequence[Chromosome],
    span: tuple[int, int],
    limits: tuple[float, float],
) -> None:
    fit, log2 = result.analysis.fit, result.sample.profile.log2
    x, visible = _places(result, axis, span)
    least = (span[1] - span[0]) * _LEAST_CALL_SHARE
    colours = [NEUTRAL, *CALL_COLOURS.values()]
    state = np.zeros(log2.size, np.int8)
    for call in fit.calls:
        first, last = call.first_probe, call.first_probe + call.probes - 1
        colour = CALL_COLOURS[call.call]
        state[first : last + 1] = colours.index(colour)
        if x[first] <= span[1] and x[last] >= span[0]:
            # Widened, and above wider calls, so that a focal one cannot vanish.
            pad = max(least - (x[last] - x[first]), 0) / 2
            bar = {"color": colour, "lw": 0, "zorder": 4 + (pad > 0)}
            panel.axvspan(x[first] - pad, x[last] + pad, 0.965, 1, **bar)

    count = max(int(visible.sum()), 1)
    size = float(np.clip(110 / count**0.42, 0.7, 5))
    style: dict[str, Any] = {"ls": "", "mew": 0, "alpha": 0.65, "rasterized": count > 5000}
    low, high = limits
    inside = np.clip(log2, low + 0.012 * (high - low), high - 0.05 * (high - low))
    for code, colour in enumerate(colours):
        own = visible & (state == code)
        for marker, side in (("o", log2 == inside), ("^", log2 > inside), ("v", log2 < inside)):
            points = x[own & side], inside[own & side]
            panel.plot(*points, marker, color=colour, ms=size if marker == "o" else 4, **style)

    for each in axis:
        probes = slice(each.first, each.stop)
        panel.plot(x[probes], fit.fitted[probes], color=INK, lw=0.5, alpha=0.5)
    starts, ends = x[fit.segments.bounds[:-1]], x[fit.segments.bounds[1:] - 1]
    shown = ~np.isnan(starts)
    panel.hlines(fit.segments.mean[shown], starts[shown], ends[shown], INK, lw=1.4, zorder=3)
    panel.axhline(0, color=NEUTRAL, lw=0.6, zorder=1)
    panel.set_ylim(limits)
    panel.spines[["top", "right"]].set_visible(False)
