"""The rule of Chen et al. (2008): every probe counts alike, and spacing is not considered."""

import numpy as np

from cghflow.centralization.mixture import best_mixture, mixture_density
from cghflow.model.centring import Centring
from cghflow.model.profile import Profile
from cghflow.numerics.density import bin_centres, gaussian_blur, peak_shift, peaks
from cghflow.numerics.medians import moving_median
from cghflow.numerics.spread import derivative_spread

_WIDTH = 10
_BINS = 400
_NEARLY_AS_HIGH = 0.9


def centre_on_peak(profile: Profile) -> Centring:
    """The left-most peak of the mixture that is at least 90% as high as the highest."""
    medians = moving_median(profile.log2, profile.bounds(), _WIDTH)
    low, high = np.quantile(medians, [0.005, 0.995]) + np.array([-0.2, 0.2])
    x = bin_centres(low, high, _BINS)
    step = (high - low) / _BINS
    independent = medians.size / _WIDTH
    # Silverman's rule, on the spread within one level: that of all levels would blur them.
    bandwidth = 0.4 * derivative_spread(profile.log2) * independent**-0.2
    counts = np.histogram(medians, _BINS, (low, high))[0].astype(np.float64)
    density = gaussian_blur(counts, max(bandwidth / step, 1.0))
    density /= density.sum() * step

    mixture = best_mixture(x, density, independent)
    fitted = mixture_density(mixture, x)
    tops = peaks(fitted)
    tops = tops[fitted[tops] >= _NEARLY_AS_HIGH * fitted.max()]
    offset, *others = (float(x[top] + step * peak_shift(fitted, top)) for top in tops)
    reason = "The left-most of the nearly equal peaks." if others else "The highest peak."
    return Centring(
        offset=offset,
        rule="peak",
        reason=reason,
        alternatives=tuple(others),
        mixture=mixture,
        density_x=x,
        density_y=density,
    )
