"""Where an array's B-allele frequencies lie, given the imbalance of a region's two alleles.

Homozygous SNPs lie near 0 and 1 whatever the copies, in any shape. Heterozygous ones form two bands
at 0.5 plus and minus the imbalance. No SNP is ever classed as either: each counts as a mixture.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from cghflow.model.arrays import Floats
from cghflow.numerics.products import product

BINS = 101
FREQUENCIES = np.linspace(0, 1, BINS)
STRETCHES = (1.0, 1.5, 2.3, 3.5)
"""Homozygous SNPs scatter so many times as much where there is less DNA."""
_EDGES = np.concatenate(([-9], (FREQUENCIES[1:] + FREQUENCIES[:-1]) / 2, [9]))  # values are clipped
_Z = np.linspace(-6, 6, 601)
_BELOW = np.array([0.5 * math.erfc(-z / math.sqrt(2)) for z in _Z])
_WIDTHS = np.array([1.0, 2.2])  # of a band's core and of its tails
_STRAY = 0.003  # the share of SNPs that lie anywhere
_INNERMOST = 30  # bins from an end: beyond it, homozygous SNPs can only thin out
_ASSUMED = np.exp(-np.minimum(FREQUENCIES, 1 - FREQUENCIES) / 0.03) + 0.01
_ASSUMED /= _ASSUMED.sum()
_LEAST_SD = 0.008
_SELECTED = 0.8  # a heterozygosity from which the file must have left homozygous SNPs out


class Bands(NamedTuple):
    homozygous: Floats
    """The share of such SNPs in each bin."""
    heterozygosity: float
    centre: float
    """Of a balanced band, which a dye can shift."""
    sd: float
    """Of a band's core."""
    tail: float

    @property
    def noise(self) -> float:
        return self.sd * math.sqrt(1 + self.tail * (_WIDTHS[1] ** 2 - 1))

    def heterozygous(self, imbalances: Floats) -> Floats:
        """The share of such SNPs in each bin, indexed [imbalance, bin]."""
        return (1 - _STRAY) * self._parts(imbalances)[0].sum(axis=(0, 1)) + _STRAY / BINS

    def mixed(self, heterozygous: Floats) -> Floats:
        return self.homozygous + self.heterozygosity * (heterozygous - self.homozygous)

    def stretched(self) -> Floats:
        """`homozygous`, a row for each of `STRETCHES`."""
        half, rows = BINS // 2, []
        for stretch in STRETCHES:
            sides = []
            for side in (self.homozygous[:half], self.homozygous[:half:-1]):
                peak, edges = int(side.argmax()), np.arange(half) + 0.5
                within = np.interp(peak + (edges - peak) / stretch, edges, np.cumsum(side))
                # The first bin also holds all that was clipped, which stays there.
                sides.append(np.diff(within, prepend=0) * side.sum() / within[-1])
            rows.append(np.concatenate((sides[0], self.homozygous[[half]], sides[1][::-1])))
        return (1 - _STRAY) * np.array(rows) + _STRAY / BINS

    def _parts(self, imbalances: Floats) -> tuple[Floats, Floats]:
        """Shares, and distances from the band in its sd; indexed [width, band, imbalance, bin]."""
        half, outer = BINS // 2, 4 * imbalances**2
        sides = np.array([self.homozygous[:half], self.homozygous[:half:-1]])
        peaks = sides.argmax(axis=1)
        inward = np.arange(half) - peaks[:, None]
        weight = sides * np.where(inward == 0, 0.05, inward > 0)
        end_sd = 0.0125 * float((weight * inward).sum() / weight.sum())
        sd = np.sqrt((1 - outer) * self.sd**2 + outer * max(end_sd, self.sd / 2) ** 2)[:, None]
        ends = np.array([FREQUENCIES[peaks[0]], 1 - FREQUENCIES[peaks[1]]])
        middle = (self.centre + 2 * imbalances * (ends[:, None] - self.centre))[..., None]
        widths = _WIDTHS[:, None, None, None]
        shares = np.diff(np.interp((_EDGES - middle) / sd / widths, _Z, _BELOW))
        shares *= np.array([1 - self.tail, self.tail])[:, None, None, None] / 2
        return shares, (FREQUENCIES - middle) / sd / widths

    @classmethod
    def learnt(cls, counts: Floats) -> Self:
        """From the histograms of short blocks of SNPs, each of one unknown imbalance.

        One wide band looks like two narrow ones, so several widths are tried first.
        """
        inner = counts.sum(axis=0) * (np.abs(FREQUENCIES - 0.5) < 0.3) + 1e-9
        centre = float(np.clip(inner @ FREQUENCIES / inner.sum(), 0.45, 0.55))
        share = float(np.clip(inner.sum() / counts.sum(), 0.3, 0.9))
        rivals = [
            cls(_ASSUMED, share, centre, sd, 0.05)._improved(counts, 3)
            for sd in (0.02, 0.045, 0.09)
        ]
        return max(rivals, key=lambda rival: rival[1])[0]._improved(counts, 5)[0]

    def _improved(self, counts: Floats, rounds: int) -> tuple[Self, float]:
        """By expectation maximization; with the log likelihood before the last round."""
        bands, fit = self, 0.0
        for _ in range(rounds):
            imbalances = bands.resolvable()
            shares, z = bands._parts(imbalances)
            mixed = bands.mixed(shares.sum(axis=(0, 1)))
            scores = product(counts, np.log(np.vstack((mixed, bands.stretched()))).T)
            top = scores.max(axis=1, keepdims=True)
            likelihood, prior = np.exp(scores - top), np.ones(scores.shape[1])
            for _ in range(4):
                prior = prior * product(1 / (likelihood * prior).sum(axis=1), likelihood) + 0.05
            total = (likelihood * prior).sum(axis=1)
            fit = float(top.sum() + np.log(total / prior.sum()).sum())
            seen = product(counts.T, likelihood * prior / total[:, None]).T
            bands = bands._refitted(seen, imbalances, shares, z, mixed)
        return bands, fit

    def resolvable(self) -> Floats:
        """Imbalances about a band's width apart. One of under that width is no second band."""
        steps = max(min(round(0.45 / (0.8 * self.noise)), 22), 4)
        return np.append(0, np.linspace(self.noise, 0.5 - min(self.noise, 0.06), steps))

    def _refitted(
        self, seen: Floats, imbalances: Floats, shares: Floats, z: Floats, mixed: Floats
    ) -> Self:
        """`seen` holds the SNPs of each imbalance, and then of each of `STRETCHES`."""
        own = seen[: imbalances.size]
        in_bands = shares * (self.heterozygosity * own / mixed)
        rest = np.maximum(own - in_bands.sum(axis=(0, 1)), 0)
        # Outer bands mingle with the homozygous SNPs, and tell little of either.
        trust = np.where(imbalances < 0.3, 1, 0.02)[:, None]
        homozygous = (rest * trust).sum(axis=0) + 0.02 * seen[imbalances.size] + 20 * _ASSUMED
        fading = 0.9 ** np.arange(BINS // 2 + 1 - _INNERMOST)
        for side in (homozygous, homozygous[::-1]):
            middle = side[_INNERMOST : BINS // 2 + 1]
            middle[:] = np.minimum.accumulate(middle / fading) * fading
        in_bands *= trust
        count = float(in_bands.sum())
        heterozygosity = min((count + 30) / (float((own * trust).sum()) + 100), 0.98)
        if heterozygosity > _SELECTED:
            homozygous = _ASSUMED
        weights = in_bands / _WIDTHS[:, None, None, None]
        shift = (weights * z).sum() / ((weights / _WIDTHS[:, None, None, None]).sum() + 10)
        growth = math.sqrt(((in_bands * np.minimum(z * z, 16)).sum() + 10) / (count + 10))
        return self._replace(
            homozygous=(1 - _STRAY) * homozygous / homozygous.sum() + _STRAY / BINS,
            heterozygosity=heterozygosity,
            centre=float(np.clip(self.centre + shift * self.sd, 0.42, 0.58)),
            sd=min(max(self.sd * growth, _LEAST_SD), 0.2),
            tail=(float(in_bands[1].sum()) + 1) / (count + 20),
        )
