"""What strata's curve shows of changes too faint to become segments."""

from itertools import pairwise

import numpy as np

from cghflow.model.arrays import Floats, Integers

_SHORT, _LONG = 250, 1000  # probes in the longest chromosome
_REACH = 9
_WINDOW = np.exp(-0.5 * (np.arange(-_REACH, _REACH + 1) / 3) ** 2)
# An aberration's height in units of the noise, as a mixture of (share, mean, variance): up or down
# by about as much as the noise, or by anything. One of no height would be no aberration.
_HEIGHTS = ((0.35, 1.3, 0.25), (0.35, -1.3, 0.25), (0.3, 0.0, 9.0))
_ODDS_OF_NONE = 0.02
# In log likelihood: about what the chain gains on noise alone, by being more flexible.
_ALLOWANCE = 15.0


def with_faint_changes(fitted: Floats, log2: Floats, ends: Integers, sd: float) -> Floats:
    """Add to the chain's posterior mean.

    Long chromosomes teach the chain how rare and how high changes are. Short ones cannot, nor tell
    a faint change from a wave. Each is averaged with the commonest case, a single aberration, as
    far as that explains it as well and as the other chromosomes show such aberrations too.
    A small share of a smoother lets the curve lean where the evidence is weaker still.
    """
    spans = [slice(*pair) for pair in pairwise(ends.tolist())]
    trust = float(np.clip((_LONG - np.diff(ends).max()) / (_LONG - _SHORT), 0, 1))
    fitted = fitted.copy()
    if trust > 0 and (usable := [span for span in spans if span.stop - span.start >= 10]):
        curves, odds = zip(*(_single_aberration(log2[span] / sd) for span in usable), strict=True)
        trust *= _share_aberrant(np.array(odds))
        for span, curve in zip(usable, curves, strict=True):
            z = log2[span] / sd
            worse = (np.sum((z - curve) ** 2) - np.sum((z - fitted[span] / sd) ** 2)) / 2
            weight = trust / (1 + np.exp(np.clip((worse - _ALLOWANCE) / 2, -30, 30)))
            fitted[span] += weight * (sd * curve - fitted[span])
    for span in spans:
        smooth = np.convolve(log2[span], _WINDOW / _WINDOW.sum())[_REACH:-_REACH]
        fitted[span] += (0.05 + 0.1 * trust) * np.clip(smooth - fitted[span], -sd, sd)
    return fitted


def _share_aberrant(odds_of_none: Floats) -> float:
    """Of the chromosomes, by EM, as if three more were known to have an aberration."""
    share = 0.9
    for _ in range(20):
        aberrant = share / (share + (1 - share) * odds_of_none + 1e-300)
        share = (aberrant.sum() + 3) / (odds_of_none.size + 3)
    return share


def _single_aberration(z: Floats) -> tuple[Floats, float]:
    """The posterior mean given at most one aberration, and the likelihood ratio of none to one.

    It lies anywhere, and short ones are the commoner.
    """
    widths = np.unique(np.geomspace(3, z.size * 0.6, 160).round().astype(np.int64))[:, None]
    starts = np.arange(z.size)
    stops = starts + widths
    sums = np.append(0, np.cumsum(z))
    prior = np.gradient(widths, axis=0) / widths**1.25
    prior /= prior.sum() * (z.size - widths + 1)
    share, mean, variance = np.array(_HEIGHTS).T[:, :, None, None]
    pull = sums[np.minimum(stops, z.size)] - sums[starts] + mean / variance
    precision = widths + 1 / variance
    height = pull / precision
    constant = np.log(share * prior / np.sqrt(precision * variance)) - mean**2 / (2 * variance)
    evidence = pull * height / 2 + constant
    top = np.max(evidence, where=stops <= z.size, initial=0.0)
    weights = np.exp(np.clip(evidence - top, -100, 0)) * (stops <= z.size)
    one, none = weights.sum(), np.exp(-top)
    heights = (weights * height).sum(axis=0) / (one + _ODDS_OF_NONE * none)
    falls = np.bincount(stops.ravel(), heights.ravel(), z.size)[: z.size]
    return np.cumsum(heights.sum(axis=0) - falls), float(none / one)
