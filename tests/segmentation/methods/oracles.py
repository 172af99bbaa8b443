"""What the segmenters are held against: slow, obvious searches and the originals' output."""

from itertools import pairwise

import numpy as np

from tests.lai_reference import every_reference, fit, profile_of


def ga_fitness(log2, bounds, penalty=10):
    runs = sum((stop - start) * np.log(log2[start:stop].std()) for start, stop in pairwise(bounds))
    return runs + penalty * (len(bounds) - 2)


def ga_optimum(log2, penalty=10, min_length=3):
    """The bounds of least fitness, by dynamic programming."""
    sums, squares = np.append(0, np.cumsum(log2)), np.append(0, np.cumsum(log2**2))
    least, origin = np.full(log2.size + 1, np.inf), np.zeros(log2.size + 1, dtype=int)
    least[0] = 0
    for stop in range(min_length, log2.size + 1):
        starts = np.arange(stop - min_length + 1)
        sizes = stop - starts
        mean = (sums[stop] - sums[starts]) / sizes
        variance = (squares[stop] - squares[starts]) / sizes - mean**2
        totals = least[starts] + sizes * np.log(variance) / 2 + penalty
        least[stop], origin[stop] = totals.min(), totals.argmin()
    bounds = [log2.size]
    while bounds[-1]:
        bounds.append(origin[bounds[-1]])
    return np.array(bounds[::-1])


def chromosomes_that_differ(method, column, **options):
    """Of the 449 reference chromosomes, those with any probe fitted otherwise than `column`."""
    count = 0
    for table in every_reference():
        wrong = np.abs(fit(method, profile_of(table), **options).fitted - table[column]) > 1e-4
        count += table["chromosome"][wrong].nunique()
    return count
