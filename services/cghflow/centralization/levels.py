"""The density of a profile's levels along the genome, for the report's picture."""

import numpy as np

from cghflow.centralization.mixture import MOST_COMPONENTS, fit_mixture
from cghflow.karyotype.pieces import Pieces
from cghflow.model.centring import Centring, Component
from cghflow.numerics.density import bin_index, gaussian_blur

_BANDWIDTH = 0.03
_STEP = 0.01
_REACH = 4.0


def with_picture(pieces: Pieces, offset: float, rule: str, reason: str) -> Centring:
    common = pieces.common_levels(0.005, MOST_COMPONENTS)
    middle, bins = common[0][0], 2 * round((_REACH + 0.2) / _STEP) + 1
    x = middle + _STEP * (np.arange(bins) - bins // 2)
    log2 = np.clip(pieces.log2, middle - _REACH, middle + _REACH)
    cells = bin_index(log2, x[0] - _STEP / 2, x[-1] + _STEP / 2, bins)
    counts = np.bincount(cells, pieces.share, bins).astype(np.float64)
    density = gaussian_blur(counts, _BANDWIDTH / _STEP) / _STEP
    shown = np.flatnonzero(density > 1e-3 * density.max())
    x, density = (values[shown[0] : shown[-1] + 1].copy() for values in (x, density))
    start = [Component(share, np.clip(at, x[0], x[-1]), 2 * _BANDWIDTH) for at, share in common]
    return Centring(
        offset=float(offset),
        rule=rule,
        reason=reason,
        mixture=fit_mixture(x, density, start)[0],
        density_x=x,
        density_y=density,
    )
