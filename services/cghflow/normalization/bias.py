"""A dye bias, as a table that can be subtracted."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from cghflow.model.arrays import Floats

TABLE_POINTS = 256
# A correction may shrink a ratio to no less than this share, whatever the fit says.
_LEAST_RESPONSE = 0.2


@dataclass(frozen=True)
class Bias:
    """The log ratio of unchanged DNA at each brightness, continued linearly at both ends.

    Brightness is `test_share * test + (1 - test_share) * reference`, in log2. A share of 1 puts the
    bias in the test dye, and subtracting it applies the inverse of the curve from reference to
    test. A share of 0 puts it in the reference dye; lowess assumes a half.
    """

    low: float
    high: float
    values: Floats
    """At evenly spaced brightness from `low` to `high`."""
    test_share: float

    @classmethod
    def constant(cls, offset: float) -> Self:
        return cls(0.0, 1.0, np.full(2, offset), 1.0)

    @classmethod
    def bounded(cls, brightness: Floats, values: Floats, test_share: float) -> Self:
        """From evenly spaced points, with slopes cut back so that ratios keep their order."""
        step = (1 - _LEAST_RESPONSE) * (brightness[1] - brightness[0])
        rises = np.clip(
            np.diff(values), -step / max(1 - test_share, 0.4), step / max(test_share, 0.4)
        )
        table = np.append(0, np.cumsum(rises))
        table += np.median(values - table)
        return cls(float(brightness[0]), float(brightness[-1]), table, test_share)

    @classmethod
    def inverse_of(cls, reference: Floats, test: Floats) -> Self:
        """Undo a curve from reference to test intensity. Where it falls, it is made to rise."""
        rises = np.maximum(np.diff(test), _LEAST_RESPONSE * np.diff(reference))
        rising = np.append(0, np.cumsum(rises))
        rising += np.median(test - rising)
        grid = np.linspace(rising[0], rising[-1], TABLE_POINTS)
        return cls.bounded(grid, grid - np.interp(grid, rising, reference), 1.0)

    def at(self, brightness: Floats) -> Floats:
        last = self.values.size - 1
        place = (brightness - self.low) * (last / (self.high - self.low))
        rises = np.diff(self.values)
        cell = place.astype(np.int64)
        place *= rises.take(cell, mode="clip")
        place += (self.values[:-1] - rises * np.arange(last)).take(cell, mode="clip")
        return place

    def correct(self, mean: Floats, ratio: Floats) -> Floats:
        """The log ratios without the bias; `mean` is the mean of both log2 intensities."""
        return ratio - self.at(mean + (self.test_share - 0.5) * ratio)

    def curve(self, low: float, high: float) -> tuple[Floats, Floats]:
        """Log2 reference and test intensity of unchanged DNA, over this range of their mean."""
        reach = 1 + float(np.abs(self.values).max())
        brightness = np.linspace(low - reach, high + reach, 4 * TABLE_POINTS)
        ratio = self.at(brightness)
        mean = np.linspace(low, high, TABLE_POINTS)
        ratio = np.interp(mean, brightness - (self.test_share - 0.5) * ratio, ratio)
        return mean - ratio / 2, mean + ratio / 2
