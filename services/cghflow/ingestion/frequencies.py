"""Allele frequencies as files write them, and how to tell them from ratios."""

import numpy as np

from cghflow.model.arrays import Floats
from cghflow.model.variables import OVERSHOOT

_LARGEST_DIFFERENCE = 50.0
_CODES = (-1, 2)
_FEWEST = 20


def as_frequencies(values: Floats) -> Floats:
    """From 0 to 1, or NaN."""
    values = _from_percent(values)
    return np.where(np.abs(values - 0.5) <= 0.5 + OVERSHOOT, np.clip(values, 0, 1), np.nan)


def as_differences(values: Floats) -> Floats:
    return np.where(np.abs(values) <= _LARGEST_DIFFERENCE, values, np.nan)


def frequencies_of(alleles: dict[str, Floats]) -> Floats | None:
    """A sample's own, from whichever variable it has."""
    if "baf" in alleles or "allele_difference" not in alleles:
        return alleles.get("baf")
    return np.clip(0.5 - alleles["allele_difference"] / 2, 0, 1)


def _from_percent(values: Floats) -> Floats:
    """Most probes may carry a code, but a code is one number."""
    large = values[(values > 3) & (values <= 100)]
    if 10 * large.size <= np.count_nonzero(values >= 0) or large.min() == large.max():
        return values
    return np.where(values == -1, np.nan, values / 100)


def _measured(values: Floats) -> Floats:
    return _from_percent(values[np.isfinite(values) & ~np.isin(values, _CODES)])


def may_be_frequencies(values: Floats) -> bool:
    """Enough where a name says so too: BAF_KO may also be a sample, whose ratios lie around 0."""
    values = _measured(values)
    if not values.size:
        return True
    inside = np.mean(np.abs(values - 0.5) <= 0.5 + OVERSHOOT) >= 0.98
    return bool(inside and (values.min() >= 0 or np.mean(values > 0.4) > 0.25))


def are_frequencies(values: Floats) -> bool:
    """By the values alone: homozygous SNPs put neighbours at 0 and 1 by turns, as no ratios do."""
    values = _measured(values)
    if values.size < _FEWEST or not may_be_frequencies(values) or not (values % 1).any():
        return False
    low, high = (np.mean(np.abs(values - end) < 0.12) for end in (0, 1))
    leaps = np.mean(np.abs(np.diff(values)) > 0.4)
    return bool(
        min(low, high) > 0.1 and low + high > 0.4 and leaps > 0.2 and 0.3 < values.mean() < 0.7
    )
