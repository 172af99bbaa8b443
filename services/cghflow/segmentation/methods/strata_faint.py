"""What strata's curve shows of changes too faint to become segments."""

import numpy as np

from cghflow.model.arrays import Floats

_SHORT, _LONG = 250, 1000  # probes in the whole profile
_REACH = 9
_WINDOW = np.exp(-0.5 * (np.arange(-_REACH, _REACH + 1) / 3) ** 2)
_HEIGHT_VARIANCE = 3.0  # of an aberration, in units of the noise's
_ODDS_OF_NONE = 0.02
# In log likelihood: about what the chain gains on noise alone, by being more flexible.
_ALLOWANCE = 12.0


def with_faint_changes(fitted: Floats, log2: Floats, sd: float, probes: int) -> Floats:
    """Add to one chromosome's posterior mean; the whole profile has `probes`.

    A genome teaches the chain how rare and how high its changes are. A short profile cannot, and is
    averaged with the commonest case, a single aberration, as far as that explains it as well.
    A small share of a smoother lets the curve lean where the evidence is weaker still.
    """
    shortness = float(np.clip((_LONG - probes) / (_LONG - _SHORT), 0, 1))
    if shortness > 0 and log2.size >= 10:
        single = sd * _single_aberration(log2 / sd)
        worse = (np.sum((log2 - single) ** 2) - np.sum((log2 - fitted) ** 2)) / (2 * sd**2)
        weight = shortness / (1 + np.exp(np.clip((worse - _ALLOWANCE) / 2, -30, 30)))
        fitted = fitted + weight * (single - fitted)
    smooth = np.convolve(log2, _WINDOW / _WINDOW.sum())[_REACH:-_REACH]
    return fitted + (0.05 + 0.2 * shortness) * np.clip(smooth - fitted, -sd, sd)


def _single_aberration(z: Floats) -> Floats:
    """The posterior mean, given at most one aberration: anywhere, of log-uniform width."""
    widths = np.unique(np.geomspace(3, z.size * 0.6, 160).round().astype(np.int64))[:, None]
    starts = np.arange(z.size)
    stops = starts + widths
    sums = np.append(0, np.cumsum(z))
    inside = sums[np.minimum(stops, z.size)] - sums[starts]
    precision = widths + 1 / _HEIGHT_VARIANCE
    prior = np.gradient(np.log(widths), axis=0) / (z.size - widths + 1) / np.log(z.size / 5)
    evidence = inside**2 / (2 * precision) + np.log(prior / np.sqrt(precision * _HEIGHT_VARIANCE))
    evidence[stops > z.size] = -np.inf
    top = max(evidence.max(), 0.0)
    weights = np.exp(evidence - top)
    heights = weights * inside / precision / (weights.sum() + _ODDS_OF_NONE * np.exp(-top))
    falls = np.bincount(stops.ravel(), heights.ravel(), z.size)[: z.size]
    return np.cumsum(heights.sum(axis=0) - falls)
