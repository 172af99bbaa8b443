"""How the result came about: intensities, slide and baseline."""

from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from cghflow.model.errors import InputError
from cghflow.reporting import diagnostics
from cghflow.reporting.palette import CALL_COLOURS, DENSITY_RAMP, INK, NEUTRAL, RIDGE, SLIDE_RAMP
from cghflow.reporting.stored import StoredResult


def density_figure(result: StoredResult) -> Figure:
    """One row per hybridization."""
    traces = [each.trace for each in result.sample.normalizations if each.trace]
    if not traces:
        raise InputError("This result has no density: it was not normalized from intensities.")
    figure = Figure((10, 5 * len(traces)), layout="constrained")
    ramp = LinearSegmentedColormap.from_list("density", DENSITY_RAMP)
    for row, trace in zip(figure.subplots(len(traces), 2, squeeze=False), traces, strict=True):
        densities = {"Before": trace.density_before, "After": trace.density_after}
        for panel, (title, density) in zip(row, densities.items(), strict=True):
            shade = diagnostics.density_shade(density)
            panel.imshow(shade, ramp, origin="lower", extent=trace.extent, aspect="auto")
            panel.autoscale(False)
            panel.plot(trace.extent[:2], trace.extent[:2], "--", color=INK, lw=0.7)
            panel.set(title=title, xlabel="log2 reference intensity", ylabel="log2 test intensity")
        row[0].plot(trace.ridge_x, trace.ridge_y, ".", color=RIDGE, label="ridge")
        row[0].plot(trace.curve_x, trace.curve_y, color=CALL_COLOURS["loss"], label="curve")
        row[0].legend(loc="upper left", frameon=False)
    return figure


def slide_figure(result: StoredResult) -> Figure:
    slides = [each.slide for each in result.sample.normalizations if each.slide]
    if not slides:
        raise InputError("This result has no slide image: its file gave no rows and columns.")
    figure = Figure((10, 5 * len(slides)), layout="constrained")
    ramp = LinearSegmentedColormap.from_list("slide", SLIDE_RAMP)
    for row, slide in zip(figure.subplots(len(slides), 2, squeeze=False), slides, strict=True):
        limit = diagnostics.slide_limit(slide)
        images = {"Before": slide.before, "After": slide.after}
        for panel, (title, values) in zip(row, images.items(), strict=True):
            image = panel.imshow(values, ramp, vmin=-limit, vmax=limit, interpolation="nearest")
            panel.set(title=title, xticks=[], yticks=[])
        figure.colorbar(image, ax=row, label="residual log2", shrink=0.7)
    return figure


def baseline_figure(result: StoredResult) -> Figure:
    centring = result.sample.centring
    if centring is None or centring.density_x is None or centring.density_y is None:
        reason = centring.reason if centring else ""
        raise InputError(f"This result has no mixture of levels. {reason}".strip())
    figure = Figure((8, 4.2), layout="constrained")
    panel, x = figure.subplots(), centring.density_x
    panel.fill_between(x, centring.density_y, color=NEUTRAL, alpha=0.35, label="smoothed ratios")
    for index, curve in enumerate(diagnostics.component_curves(centring, x)):
        panel.plot(x, curve, color=CALL_COLOURS["gain"], label=None if index else "mixture")
    panel.axvline(centring.offset, c=CALL_COLOURS["loss"], label=f"baseline {centring.offset:+.3f}")
    for other in centring.alternatives:
        panel.axvline(other, c=CALL_COLOURS["loss"], ls="--", label=f"alternative {other:+.3f}")
    panel.set(xlabel="log2 ratio before centring", ylabel="density", ylim=(0, None))
    panel.spines[["top", "right"]].set_visible(False)
    panel.legend(frameon=False)
    return figure
