"""Which spots of two channels can be used, and what their signal is like."""

from typing import NamedTuple

import numpy as np

from cghflow.ingestion.reading import Channel
from cghflow.model.arrays import Flags, Floats
from cghflow.model.errors import InputError

# As shares of a channel's median, the least and the most at which a signal is floored.
_FLOOR_RANGE = (1 / 256, 1 / 16)


class Intensities(NamedTuple):
    test: Floats
    reference: Floats
    unusable: dict[str, Flags]
    signal: dict[str, float]


def usable_intensities(test: Channel, reference: Channel, kept: Flags, name: str) -> Intensities:
    """Deep deletions and high amplifications are what matters most, and look like bad spots.

    So a dim test spot is floored at the noise, not dropped, and a saturated one is kept if it
    shows a gain even so. A spot whose reference is dim or saturated says nothing.
    """
    signal, medians = {}, []
    for role, channel in (("test", test), ("reference", reference)):
        values = channel.signal[kept]
        middle = float(np.partition(values, values.size // 2)[values.size // 2])
        if middle <= 0:
            raise InputError(
                f"{name}: most spots have no signal above background in the {role} channel. "
                "A one-colour or failed array cannot be analysed; log ratios need --value-column."
            )
        medians.append(middle)
        signal[f"{role}_signal"] = middle
        if channel.noise:
            signal[f"{role}_background_noise"] = channel.noise
            signal[f"{role}_signal_to_noise"] = middle / channel.noise
    neutral = reference.signal * (medians[0] / medians[1])
    saturated = np.zeros(kept.size, dtype=np.bool_)
    if test.saturated is not None:
        saturated |= test.saturated & (test.signal < 2 * neutral)
    if reference.saturated is not None:
        saturated |= reference.saturated
    dim = reference.signal <= 0
    if reference.dim is not None:
        dim |= reference.dim
    lowest, highest = (share * medians[0] for share in _FLOOR_RANGE)
    floor = min(max(test.noise or 0.0, lowest), highest)
    return Intensities(
        # The floor must never turn a faint spot into a gain.
        np.maximum(test.signal, np.minimum(floor, neutral)),
        reference.signal,
        {"flagged_saturated": saturated, "dim_reference": dim},
        signal,
    )
