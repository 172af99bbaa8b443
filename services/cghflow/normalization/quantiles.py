"""Quantile normalization of reference channels, through a target that can be saved."""

from collections.abc import Iterable

import numpy as np

from cghflow.model.arrays import Floats
from cghflow.model.errors import InputError
from cghflow.model.normalization import QuantileTarget
from cghflow.model.raw import RawSample
from cghflow.numerics.medians import quantiles

_POINTS = 1001


def quantile_target(raws: Iterable[RawSample]) -> QuantileTarget:
    """The mean quantiles of the arrays' log2 reference intensities, whatever their order.

    Samples of log ratios are passed over. Only one sample is held at a time.
    """
    arrays = [
        (raw.name, _quantiles(np.log2(spots.reference), _POINTS))
        for raw in raws
        for spots in raw.hybridizations
        if spots.reference is not None
    ]
    if not arrays:
        raise InputError(
            "A quantile target needs intensities, and no input has them. "
            "Give files with both channels, such as Feature Extraction files."
        )
    target = np.sort([own for _, own in arrays], axis=0).mean(axis=0)
    return QuantileTarget(tuple(sorted({name for name, _ in arrays})), target)


def shift_to_target(reference: Floats, target: QuantileTarget) -> Floats:
    """What to add to both log2 channels: the reference takes the target's distribution."""
    own, tie = np.unique(_quantiles(reference, target.quantiles.size), return_inverse=True)
    wanted = np.bincount(tie, target.quantiles) / np.bincount(tie)
    return np.interp(reference, own, wanted) - reference


def _quantiles(values: Floats, points: int) -> Floats:
    return quantiles(values, *np.linspace(0, 1, points))
