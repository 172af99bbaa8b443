"""Receiver operating characteristics of per-probe scores."""

from typing import NamedTuple

import numpy as np

from cghflow.model.arrays import Flags, Floats


class Roc(NamedTuple):
    """One point per distinct threshold, from (0, 0) to (1, 1)."""

    false_positive_rate: Floats
    true_positive_rate: Floats

    @property
    def area(self) -> float:
        """The chance that an altered probe outscores a normal one; ties count half."""
        return float(np.trapezoid(self.true_positive_rate, self.false_positive_rate))


def roc_curve(score: Floats, altered: Flags) -> Roc:
    """Both kinds of probe must be present. The arrays may have any one shape."""
    thresholds, rank = np.unique(-score.ravel(), return_inverse=True)

    def rate(chosen: Flags) -> Floats:
        counts = np.bincount(rank[chosen.ravel()], minlength=thresholds.size)
        return np.concatenate(([0], np.cumsum(counts))) / counts.sum()

    return Roc(rate(~altered), rate(altered))
