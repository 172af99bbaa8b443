"""The figure of the normalization experiment."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from cghflow.evaluation.chen import CONDITIONS, METHODS, Cell

_COLOURS = {"lowess": "#bdbdbd", "refined": "#e69f00"}
_RIDGE_COLOUR = "#56b4e9"


def draw_distances(cells: Sequence[Cell]) -> Figure:
    """A row of box plots per density, and a column per condition."""
    rows = len(cells) // len(CONDITIONS)
    figure = Figure(figsize=(13, 0.6 + 3.2 * rows), layout="constrained")
    grid = figure.subplots(rows, len(CONDITIONS), sharey=True, squeeze=False)
    for axes, cell in zip(grid.flat, cells, strict=True):
        drawn = axes.boxplot(
            cell.distances,
            tick_labels=METHODS,
            patch_artist=True,
            medianprops={"color": "black"},
            flierprops={"markersize": 3},
        )
        for box, method in zip(drawn["boxes"], METHODS, strict=True):
            box.set_facecolor(_COLOURS.get(method, _RIDGE_COLOUR))
        axes.set(yscale="log", title=f"{cell.condition}, {cell.probes:,} probes")
        axes.tick_params(labelsize=9)
        axes.grid(axis="y", alpha=0.3)
    figure.supylabel("RMS distance from the true curve (log2)")
    figure.suptitle(
        "Curves through the ridge (blue), lowess (grey) and the default (orange); "
        f"{len(cells[0].distances)} arrays each"
    )
    return figure
