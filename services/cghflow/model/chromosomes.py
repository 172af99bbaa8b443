"""Chromosome codes: 1 to 22, then X and Y. Code 0 means that the input had no positions."""

import re

import numpy as np

from cghflow.model.arrays import Codes, Integers

UNPLACED = 0
X = 23
Y = 24
NAMES = ("Un", *(str(number) for number in range(1, 23)), "X", "Y")
# In every human build: a place just past the first pseudoautosomal region, and the part of Xq21.3
# that Y has a near copy of.
PAST_PAR1 = 2_800_000
TRANSPOSED = (87_500_000, 93_500_000)

_LABEL = re.compile(r"(?:chr(?:om(?:osome)?)?[ _]?)?0*(\d{1,2}|X|Y)(?:\.0)?", re.IGNORECASE)


def chromosome_code(label: str) -> int | None:
    """The code of `7`, `chr7`, `Chr07`, `x` or `23`; None for anything else."""
    match = _LABEL.fullmatch(label.strip())
    if match is None:
        return None
    name = match[1].upper()
    code = NAMES.index(name) if name.isalpha() else int(name)
    return code if 1 <= code <= Y else None


def run_bounds(codes: Codes) -> Integers:
    """Offsets of the runs of equal codes: run k is `bounds[k]:bounds[k + 1]`."""
    if codes.size == 0:
        return np.zeros(1, dtype=np.int64)
    changes = np.flatnonzero(codes[1:] != codes[:-1]) + 1
    return np.concatenate(([0], changes, [codes.size])).astype(np.int64)
