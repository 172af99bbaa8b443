"""From the DNA on a spot to what the scanner reads, after Balagurunathan et al. (2002)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cghflow.evaluation.simulator.parameters import Condition
from cghflow.model.arrays import Floats

SATURATION = 65_000.0
DEPOSITION_SD = 0.2
"""Log2; it is common to both channels."""
_MIDDLE = 9.8


class Noise(NamedTuple):
    labelling: float
    """Sd of each channel's own factor, in log2."""
    measurement: float
    background: float
    """Sds of the additive terms, in scanner units."""


NOISE: dict[Condition, Noise] = {
    "normal": Noise(0.10, 2.5, 2.0),
    "noisy": Noise(0.22, 15.0, 12.0),
    "nonlinear": Noise(0.13, 4.0, 3.0),
    "s-shaped": Noise(0.13, 4.0, 3.0),
}


@dataclass(frozen=True)
class DyeResponse:
    """How the test dye reads a signal that the reference dye reads truly."""

    condition: Condition
    rise: float
    """Of the bias, across the probes' range of brightness."""
    offset: float

    def __call__(self, log2: Floats) -> Floats:
        distance = log2 - _MIDDLE
        if self.condition == "s-shaped":
            shape = 0.5 * np.tanh(distance / 1.2)
        elif self.condition == "nonlinear":
            shape = -0.5 * np.logaddexp(0, -1.5 * distance - 0.75) / 1.5
        else:
            shape = distance / 8
        return log2 + self.offset + self.rise * shape


def scan(log2: Floats, noise: Noise, rng: np.random.Generator) -> Floats:
    """One channel's background-subtracted signal. It can be negative, as on a real array."""
    signal = 2 ** (log2 + rng.normal(0, noise.labelling, log2.size))
    signal += rng.normal(0, np.hypot(noise.measurement, noise.background), log2.size)
    return np.minimum(signal, SATURATION)
