"""The diagnostic pictures as numbers, alike for the report and for `cghflow plot`."""

import math

import numpy as np

from cghflow.model.arrays import Floats
from cghflow.model.centring import Centring
from cghflow.model.normalization import SlideImage


def density_shade(density: Floats) -> Floats:
    """From 0 to 1. The square root keeps the faint bands of gains and losses visible."""
    return np.sqrt(np.maximum(density, 0) / (density.max() or 1))


def slide_limit(slide: SlideImage) -> float:
    """The log2 value of full colour, in both images so that they can be compared."""
    values = np.abs(slide.before[np.isfinite(slide.before)])
    return max(0.2, math.ceil(10 * np.quantile(values, 0.99)) / 10) if values.size else 0.2


def component_curves(centring: Centring, x: Floats) -> list[Floats]:
    return [
        part.weight
        * np.exp(-0.5 * ((x - part.mean) / part.sd) ** 2)
        / (part.sd * math.sqrt(math.tau))
        for part in centring.mixture
        if part.sd > 0
    ]
