"""How probes and calls are marked in every panel along the genome."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from cghflow.model.arrays import Flags
from cghflow.model.fit import Fit
from cghflow.reporting.palette import CALL_COLOURS, NEUTRAL

_LEAST_BAR_SHARE = 1 / 400


def probes_by_colour(fit: Fit, shown: Flags) -> Iterator[tuple[str, Flags]]:
    """The probes that are shown, by the colour of their call."""
    colours = [NEUTRAL, *CALL_COLOURS.values()]
    state = np.zeros(shown.size, np.int8)
    for call in fit.calls:
        first = call.first_probe
        state[first : first + call.probes] = colours.index(CALL_COLOURS[call.call])
    return ((colour, shown & (state == code)) for code, colour in enumerate(colours))


def dot_style(count: int) -> dict[str, Any]:
    size = float(np.clip(110 / max(count, 1) ** 0.42, 0.7, 5))
    return {"ls": "", "mew": 0, "alpha": 0.65, "rasterized": count > 5000, "ms": size}


def draw_bar(panel: Axes, start: float, end: float, colour: str, bottom: float) -> None:
    """Along the top. Widened, and above wider bars, so that a focal one cannot vanish."""
    left, right = panel.get_xlim()
    if start <= right and end >= left:
        pad = max((right - left) * _LEAST_BAR_SHARE - (end - start), 0) / 2
        panel.axvspan(start - pad, end + pad, bottom, 1, color=colour, lw=0, zorder=4 + (pad > 0))
