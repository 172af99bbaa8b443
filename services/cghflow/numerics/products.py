"""A matrix product whose last digits do not depend on the number of threads, as BLAS's do."""

import numpy as np

from cghflow.model.arrays import Floats
from cghflow.numerics.jit import kernel


def product(left: Floats, right: Floats) -> Floats:
    """`left @ right`, for a matrix or a vector on either side. Zeros on the left cost nothing."""
    rows, columns = left.reshape(-1, len(right)), right.reshape(len(right), -1)
    result = np.zeros((len(rows), columns.shape[1]))
    rows, columns = (np.require(each, np.float64, ["C", "W"]) for each in (rows, columns))
    _accumulate(rows, columns, result)
    return result.reshape(left.shape[:-1] + right.shape[1:])


@kernel
def _accumulate(left: Floats, right: Floats, result: Floats) -> None:
    for i in range(left.shape[0]):
        for j in range(left.shape[1]):
            factor = left[i, j]
            if factor != 0:
                for k in range(right.shape[1]):
                    result[i, k] += factor * right[j, k]
