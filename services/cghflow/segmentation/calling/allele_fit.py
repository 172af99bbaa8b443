"""Which allele-specific state a region is in, under one fit of the sample."""

from typing import NamedTuple

import numpy as np

from cghflow.alleles.snps import Imbalance, Snps
from cghflow.karyotype.states import amount, blurred, mixtures, states
from cghflow.model.arrays import Floats, Integers
from cghflow.model.karyotype import Candidate
from cghflow.numerics.products import product

LOSS, UNCHANGED, GAIN, LOH = CHANGES = range(4)
LEAST_CHANGE = 0.075  # in copies a cell
_MOST_COPIES, _STEPS = 10, 10
_SUBCLONAL = 0.25
_EXPLAINED = 0.002  # of the greatest density: about 4.5 sd off every state


class Seen(NamedTuple):
    log2: Floats
    error: Floats
    imbalance: Imbalance

    def take(self, rows: Integers) -> Seen:
        return Seen(self.log2[rows], self.error[rows], self.imbalance.take(rows))


class AlleleFit:
    """One candidate, with the states that it makes common among the `broadest` regions.

    Its arrays have a value for each mixture.
    """

    def __init__(self, fit: Candidate, snps: Snps, broadest: Seen, weights: Floats) -> None:
        self.probability, self.normal = fit.probability, max(round(fit.copies_at(0.0)), 1)
        self.mixed = mixed = mixtures(_MOST_COPIES, _STEPS)
        self._purity, self._snps = (purity := fit.purity or 1.0), snps
        heights = np.log2(amount(purity, mixed.total) / amount(purity, fit.baseline_copies))
        self._levels = fit.baseline + fit.response * heights
        self._spreads = mixed.spread(purity, snps.noise)

        alleles = np.array(states(_MOST_COPIES))
        self.copies, self.minor = alleles.sum(axis=1)[mixed.state], alleles[mixed.state, 1]
        self.rarer = (mixed.total - mixed.difference) / 2
        """The mean of the minor copies."""
        level = np.abs(mixed.total - self.normal) < LEAST_CHANGE
        lost = (self.normal > 1) & (self.minor == 0) & (self.copies == self.normal)
        # From two copies, any imbalance is LOH in some of the cells.
        lost |= level & (self.normal == 2) & (self.rarer < 1 - LEAST_CHANGE)
        limits = [lost, level, mixed.total > self.normal]
        self.change = np.select(limits, [LOH, UNCHANGED, GAIN], LOSS)
        slight = (self.copies == self.normal) & (purity * np.abs(mixed.total - self.normal) < 0.16)
        self.traits = np.column_stack((np.eye(len(CHANGES))[self.change], slight, self.minor == 0))
        """Each of `CHANGES`, too slight a change for the ratios to call, and no minor copy."""

        within = mixed.weight * np.where(mixed.step == 0, 1 - _SUBCLONAL, _SUBCLONAL / _STEPS)
        usual = 0.45 ** np.abs(alleles - [(self.normal + 1) // 2, self.normal // 2]).sum(axis=1)
        usual[0] *= 0.2
        usual /= usual.sum()
        self._prior, densities = usual[mixed.state] * within, self._densities(broadest)
        for _ in range(2):
            learnt = np.bincount(mixed.state, product(weights, self._posterior(densities)))
            self._prior = (learnt + (2 + 0.2 * learnt.sum()) * usual)[mixed.state] * within

    def posterior(self, seen: Seen) -> Floats:
        """Indexed [region, mixture]; all 0 for a region that none explains."""
        return self._posterior(self._densities(seen))

    def fraction(self, change: int, spread: float) -> float:
        """Of the cells that go from one copy of each allele to `change` copies more, or to LOH."""
        imbalance = float(self._snps.distance(np.array(spread)))
        return 4 * imbalance / self._purity / max(2 - abs(change) - 2 * change * imbalance, 1e-3)

    def _posterior(self, densities: Floats) -> Floats:
        joint = densities * self._prior
        return joint / (joint.sum(axis=1, keepdims=True) + 1e-300)

    def _densities(self, seen: Seen) -> Floats:
        """As shares of the greatest."""
        spread, _, homozygous = seen.imbalance
        on_level, on_spread = blurred(seen.log2, seen.error, seen.imbalance)
        off = (spread[:, None] - self._spreads) / on_spread[:, None]
        off[homozygous] = np.maximum(off[homozygous], 0)
        # Bands further apart than the purity allows are LOH all the more.
        beyond = np.ix_(~homozygous, (self.minor == 0) & (self.mixed.step == 0) & (self.copies > 0))
        off[beyond] = np.minimum(off[beyond], 3)
        base = 1 + ((seen.log2[:, None] - self._levels) / on_level[:, None]) ** 2 / 11
        base *= 1 + off * off / 11
        densities = 1 / (base * base * base) ** 2  # Student's t on 11 degrees of freedom
        # No band at all, where the purity would leave one, is inborn and hides the tumour's state.
        least = _EXPLAINED * np.where(homozygous & (not self._snps.matched), 10, 1)
        return np.asarray(densities * (densities.max(axis=1) > least)[:, None])
