"""Shrinkage of maximal-overlap wavelet coefficients at the SURE threshold (Hsu et al. 2005)."""

from typing import Annotated, Literal

import numpy as np
import pywt
from msgspec import Meta

from cghflow.model.arrays import Floats
from cghflow.model.profile import Profile
from cghflow.numerics.jit import kernel
from cghflow.numerics.threads import over_chromosomes
from cghflow.segmentation.method import Context, Estimate, MethodParameters

# The others are not orthogonal, so their coefficients do not share out the noise evenly.
_WAVELETS = {name for family in ("haar", "db", "sym", "coif") for name in pywt.wavelist(family)}


class Parameters(MethodParameters, frozen=True):
    wavelet: Annotated[
        str, Meta(description="An orthogonal wavelet of PyWavelets: haar, db2, sym4, coif1, ...")
    ] = "haar"
    levels: Annotated[
        int, Meta(ge=1, le=10, description="Scales to shrink; each doubles the smoothing.")
    ] = 3
    shrinkage: Annotated[
        Literal["soft", "hard"],
        Meta(description="Whether coefficients above the threshold shrink or stay whole."),
    ] = "soft"
    boundary: Annotated[
        Literal["periodic", "reflection"],
        Meta(description="Periodic joins a chromosome's two ends; reflection keeps them apart."),
    ] = "periodic"

    def __post_init__(self) -> None:
        if self.wavelet not in _WAVELETS:
            raise ValueError(
                f"{self.wavelet!r} is no orthogonal wavelet; "
                "choose haar, db1 to db38, sym2 to sym20 or coif1 to coif17"
            )


def fit(profile: Profile, parameters: Parameters, context: Context) -> Estimate:
    wavelet = pywt.Wavelet(parameters.wavelet)
    curves = over_chromosomes(
        lambda span: _denoise(profile.log2[span], wavelet, parameters), profile.bounds()
    )
    return Estimate(fitted=np.concatenate(curves))


def _denoise(log2: Floats, wavelet: pywt.Wavelet, parameters: Parameters) -> Floats:
    levels = min(parameters.levels, log2.size.bit_length() - 1)
    if levels == 0:
        return log2
    period = np.concatenate((log2, log2[::-1])) if parameters.boundary == "reflection" else log2
    # PyWavelets wants a multiple of 2**levels. Continuing the period as far as the filters reach,
    # there and back, gives the exact circular transform of any length.
    margin = (wavelet.dec_len - 1) * (2**levels - 1)
    length = period.size + 2 * margin
    padded = np.resize(np.roll(period, margin), length + -length % 2**levels)
    smooth, *details = pywt.swt(padded, wavelet, levels, trim_approx=True)
    for detail in details:
        threshold = _sure_threshold(np.sort(np.abs(detail[margin : margin + period.size])))
        _shrink(detail, threshold, parameters.shrinkage == "soft")
    return pywt.iswt([smooth, *details], wavelet)[margin : margin + log2.size]


@kernel
def _sure_threshold(ascending: Floats) -> float:
    """The magnitude with the least Stein's unbiased estimate of risk; 0 without noise."""
    size = ascending.size
    noise = (ascending[(size - 1) // 2] + ascending[size // 2]) / 2 / 0.6745
    threshold, least, below = 0.0, np.inf, 0.0
    if noise > 0:
        for k in range(size):
            square = ascending[k] ** 2
            below += square
            risk = below + (size - k - 1) * square - 2 * (k + 1) * noise * noise
            if risk < least:
                threshold, least = ascending[k], risk
    return threshold


@kernel
def _shrink(detail: Floats, threshold: float, soft: bool) -> None:
    loss = threshold if soft else 0.0
    for i in range(detail.size):
        detail[i] = detail[i] - np.copysign(loss, detail[i]) if abs(detail[i]) > threshold else 0.0
