"""Another person's DNA, which lifts a part of the homozygous SNPs into bands of their own."""

import numpy as np

from cghflow.alleles.bands import BINS, FREQUENCIES
from cghflow.model.arrays import Floats

_REACH = 32  # bins from an end; half of the DNA puts the band at 25
_LEAST_BAND = 0.015  # of all SNPs, on each side, above the dip before it
_LIFTED = (0.12, 0.7)  # of the homozygous SNPs: those where the two people differ


def contamination(counts: Floats) -> float | None:
    """Its share of the DNA, from the histograms of runs of one imbalance.

    A tumour has outer bands too, but never in a run that also has the middle one.
    """
    counts = counts[:, :BINS]
    middle = counts @ (np.abs(FREQUENCIES - 0.5) < 0.065)
    seen = counts[middle > 0.1 * counts.sum(axis=1)].sum(axis=0)
    bands = [_second_band(side[:_REACH], float(seen.sum())) for side in (seen, seen[::-1])]
    if None in bands:
        return None
    # Most lifted SNPs are heterozygous in the other person, and so move by half of the share.
    return min(sum(band or 0 for band in bands), 0.5)


def _second_band(side: Floats, snps: float) -> float | None:
    """Its distance from the first."""
    first = int(side.argmax())
    counts = side[first:]
    dip = np.minimum.accumulate(counts)
    above = counts - dip - 3 * np.sqrt(dip + 1)
    smooth = np.convolve(counts, [1, 2, 1], "same") * (above > 0)
    peak = int(smooth.argmax())
    if peak == 0 or peak >= counts.size - 3 or above[above > 0].sum() < _LEAST_BAND * snps:
        return None
    lifted = counts[counts[:peak].argmin() :].sum() / side.sum()
    near = np.arange(peak - 1, peak + 2)
    return (
        float(counts[near] @ near / counts[near].sum()) / (BINS - 1)
        if (_LIFTED[0] < lifted < _LIFTED[1])
        else None
    )
