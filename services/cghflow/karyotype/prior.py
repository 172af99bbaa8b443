"""What karyotypes are like: classes of tumours, learnt from TCGA, and a few that it lacks.

A class says how common each copy number is among pieces of each size, and which purities are usual.
`scripts/fit_karyotype_prior.py` writes the bundled file.
"""

from functools import cache
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec import Struct

from cghflow.karyotype.states import states
from cghflow.model.arrays import Floats
from cghflow.references.builds import DATA

PRIOR_FILE = DATA / "karyotype_prior.json"
HIGH = 9
"""This many copies and more are one state."""
PURITIES = np.arange(4, 41) / 40
CONSTITUTIONAL = 0
"""The class of normal tissue: pure, diploid, and seldom mosaic."""
NORMAL_TISSUE = 4
"""With alleles, it has so many classes, which come first."""
_ONLY_PURE, _MOSTLY_PURE = 1.0 * (PURITIES == 1), np.exp(-0.5 * ((PURITIES - 0.85) / 0.2) ** 2)
_PURE = 0.08  # the share of cell lines and sorted cells, which TCGA has none of


class KaryotypeClass(Struct, frozen=True):
    weight: float
    copies: list[list[float]]
    """By size of piece, then by copy number or by allele-specific state."""
    purity: list[float]
    """At each of `PURITIES`."""


class Learnt(Struct, frozen=True):
    tumours: int
    classes: list[KaryotypeClass]
    regions: list[tuple[int, int, int, float]]
    """Chromosome, start, end, and the log odds for being the right way up if it is gained."""
    allelic_classes: list[KaryotypeClass]


class Prior(NamedTuple):
    copies: Floats
    """Indexed [size, copies, class]."""
    purity: Floats
    """The chance of a purity and a class together, indexed [purity, class]."""
    subclonality: Floats
    """Each class's, as a share of a tumour's."""


@cache
def learnt() -> Learnt:
    return msgspec.json.decode(PRIOR_FILE.read_bytes(), type=Learnt)


@cache
def prior() -> Prior:
    def added(weight: float, broad: dict[int, float], purity: Floats) -> KaryotypeClass:
        """Small changes are as common as the unchanged pieces between larger ones."""
        own = np.bincount(list(broad), list(broad.values()), HIGH + 1) + 1e-4
        small = np.convolve(own, [0.08, 1, 1, 1, 0.08], "same") + 0.01
        table = [own, 0.7 * own + 0.1 * small, small, small]
        return KaryotypeClass(weight, [row.tolist() for row in table], purity.tolist())

    classes = [
        added(0.25, {2: 1, 3: 0.003}, _ONLY_PURE),
        # Many whole chromosomes gained and none lost: childhood leukaemia, myeloma.
        added(0.03, {2: 0.55, 3: 0.38, 4: 0.07}, _MOSTLY_PURE),
        # Triploid throughout. It matters only if the user says so.
        added(0.001, {2: 0.01, 3: 1, 4: 0.01}, _MOSTLY_PURE),
        *learnt().classes,
    ]
    return _tabulated(classes, 1)


@cache
def allelic_prior() -> Prior:
    """Its `copies` are of `states(HIGH - 1)`, and then of more copies."""
    every = states(HIGH - 1)

    def added(weight: float, broad: dict[tuple[int, int], float], purity: Floats) -> KaryotypeClass:
        own = np.array([*(broad.get(state, 0) for state in every), 0]) + 1e-4
        apart = np.abs(np.array([*every, (HIGH, 0)])[:, None] - list(broad)).sum(axis=2)
        small = np.array([1, 1, 0.2, 0])[np.minimum(apart, 3)] @ list(broad.values()) + 0.005
        table = [own, own + 0.02 * small, small, small]
        return KaryotypeClass(weight, [row.tolist() for row in table], purity.tolist())

    classes = [
        added(0.24, {(1, 1): 1, (2, 1): 0.003, (2, 0): 0.002}, _ONLY_PURE),
        # A child of related parents.
        added(0.01, {(1, 1): 0.7, (2, 1): 0.003, (2, 0): 0.3}, _ONLY_PURE),
        # A triploid conception, and a complete mole.
        added(0.003, {(2, 1): 1}, _ONLY_PURE),
        added(0.001, {(2, 0): 1}, _ONLY_PURE),
        added(0.03, {(1, 1): 0.52, (2, 0): 0.03, (2, 1): 0.38, (2, 2): 0.07}, _MOSTLY_PURE),
        *learnt().allelic_classes,
    ]
    return _tabulated(classes, NORMAL_TISSUE)


def _tabulated(classes: list[KaryotypeClass], normal: int) -> Prior:
    """The first so many classes are of `normal` tissue."""
    copies = np.array([each.copies for each in classes])
    purity = np.array([each.purity for each in classes])
    purity = (1 - _PURE) * purity / purity.sum(axis=1, keepdims=True) + _PURE * _ONLY_PURE
    return Prior(
        (copies / copies.sum(axis=2, keepdims=True)).transpose(1, 2, 0),
        purity.T * [each.weight for each in classes],
        np.where(np.arange(len(classes)) < normal, 0.03, 1.0),
    )
