"""From log2 levels to kinds of call and copy numbers, by the sample's model."""

import math
from typing import NamedTuple

from msgspec.structs import replace

from cghflow.model.fit import CallKind, Extent
from cghflow.model.karyotype import Candidate, SampleModel

NARROW = ("focal", "regional")
# As shares of a change: how far the response of a focal region, and of a longer one, may differ
# from the array's.
_UNEVEN = {True: 0.35, False: 0.2}
_SURELY = 2.5  # in sd


class Level(NamedTuple):
    log2: float
    error: float
    expected: int
    """Copies in normal cells."""
    extent: Extent = "focal"
    median: float = -math.inf
    """Of its probes. An outlier or two can drag a short region's mean far down."""


class Count(NamedTuple):
    copy_number: float | None = None
    cell_fraction: float | None = None
    minor_copies: int | None = None


class Counter:
    def __init__(self, model: SampleModel, excerpt: bool) -> None:
        self._model, self._fit = model, model.leading
        self._in_all_cells = replace(self._fit, purity=None, baseline=0.0, baseline_copies=2)
        # A doubtful fit is no guide if it has seen little, or lacks the baseline that was chosen.
        if (excerpt or self._fit.baseline) and not model.sure:
            self._fit = replace(self._in_all_cells, response=1.0)
        # Of the ratio at the baseline, the share that goes with each two copies.
        self.spacing = 2 * self._fit.step * self._fit.response

    def kind(self, level: Level) -> CallKind:
        """However narrow the spacing, a shallow level is never called high."""
        log2, error, expected, extent, median = level
        narrow, fit = extent in NARROW, self._fit_for(level)
        fits = [fit] if self._model.sure else [fit, *self._model.candidates]
        gained = expected * min(f.copies_at(log2) / max(f.copies_at(0.0), 1) - 1 for f in fits)
        if gained >= (2.75 if narrow else 3.5) and log2 >= (0.9 if narrow else 1.3):
            return "amplification"
        limit = self._model.zero_below if fit is self._fit else fit.log2_of(0.5)
        # The loss of a male's whole X or Y leaves no copy either, but is an ordinary loss.
        if max(log2 + error / 2, median) < min(limit, 0) and (narrow or expected == 2):
            return "deep_deletion"
        return "gain" if log2 > 0 else "loss"

    def count(self, level: Level) -> Count:
        """Of a change: a whole number, unless the level rules that out."""
        if self.kind(level) == "deep_deletion":
            return Count(0.0)
        if not self._model.sure:
            return Count()
        normal, copies, error = self._copies(level)
        sign = 1 if level.log2 > 0 else -1
        nearest = sign * max(round(sign * copies), math.floor(sign * normal + 0.25) + 1)
        slack = _UNEVEN[level.extent == "focal"] * abs(nearest - normal) + _SURELY * error
        if abs(copies - nearest) <= slack or nearest < 0:
            return Count(float(max(nearest, 0)))
        fraction = (copies - normal) / (nearest - normal)
        return Count(
            copies, fraction if 0 < fraction < 1 and abs(nearest - normal) < 1.25 else None
        )

    def uncalled(self, level: Level) -> int | None:
        """The copies of a region that has no call: the baseline's, unless it clearly differs."""
        normal, copies, error = self._copies(level)
        unchanged = abs(copies - normal) < 0.5 + _SURELY * error and normal % 1 == 0
        return round(normal if unchanged else copies) if self._model.sure else None

    def _copies(self, level: Level) -> tuple[float, float, float]:
        """At the baseline, at the level, and the latter's sd."""
        fit, share = self._fit_for(level), level.expected / 2
        copies = fit.copies_at(level.log2)
        error = fit.copies_at(level.log2 + level.error) - copies
        if abs((normal := fit.copies_at(0.0)) - round(normal)) < 0.2:
            normal = round(normal)
        return share * normal, max(share * copies, 0.0), share * error

    def _fit_for(self, level: Level) -> Candidate:
        """A focal loss that is too deep for the tumour alone is in every cell: it is inherited."""
        deepest = self._fit.copies_at(level.log2 + _SURELY * level.error)
        if self._model.sure and level.extent == "focal" and deepest < -0.5:
            return self._in_all_cells
        return self._fit
