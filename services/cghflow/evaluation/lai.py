"""The simulations of Lai, Johnson, Kucherlapati and Park (Bioinformatics, 2005).

grid = simulate_grid(seed=1, anywhere=True)
mean_area(score_grid(grid, estimator("wavelet")))
"""

from collections.abc import Callable, Mapping
from itertools import product
from statistics import fmean
from typing import NamedTuple

import numpy as np

from cghflow.evaluation.roc import Roc, roc_curve
from cghflow.model.arrays import Floats
from cghflow.model.profile import Profile
from cghflow.segmentation.method import Context
from cghflow.segmentation.registry import method_module, method_parameters

WIDTHS = (5, 10, 20, 40)
SIGNAL_TO_NOISE = (1, 2, 3, 4)
NOISE = 0.25
PROBES = 100
FIVE_ABERRATIONS = ((49, 51), (147, 152), (245, 255), (340, 360), (430, 470))

Estimator = Callable[[Profile], Floats]
"""A profile to its fitted values."""


class Cell(NamedTuple):
    width: int
    snr: int


class Simulated(NamedTuple):
    """In a grid both have one row per chromosome."""

    log2: Floats
    truth: Floats


def simulate_grid(
    seed: int = 0, chromosomes: int = 100, *, anywhere: bool = False
) -> dict[Cell, Simulated]:
    """One aberration per chromosome: a centred gain as in the paper, or of any place and sign."""
    random = np.random.default_rng(seed)
    probe = np.arange(PROBES)
    grid = {}
    for width, snr in product(WIDTHS, SIGNAL_TO_NOISE):
        if anywhere:
            start = random.integers(0, PROBES - width, (chromosomes, 1), endpoint=True)
            sign: Floats = random.choice(np.array([-1.0, 1.0]), (chromosomes, 1))
        else:
            start = np.full((chromosomes, 1), (PROBES - width) // 2)
            sign = np.ones((chromosomes, 1))
        truth = np.where((probe >= start) & (probe < start + width), sign * snr * NOISE, 0.0)
        grid[Cell(width, snr)] = Simulated(truth + random.normal(0, NOISE, truth.shape), truth)
    return grid


def simulate_five_aberrations(seed: int = 0) -> Simulated:
    """The paper's Figure 1: gains of height 1 and 2, 5, 10, 20 and 40 probes among 500."""
    truth = np.zeros(500)
    for start, stop in FIVE_ABERRATIONS:
        truth[start:stop] = 1.0
    return Simulated(truth + np.random.default_rng(seed).normal(0, NOISE, truth.size), truth)


def one_chromosome(log2: Floats) -> Profile:
    """Equally spaced probes."""
    position = np.arange(1, log2.size + 1, dtype=np.int64)
    return Profile(np.ones(log2.size, dtype=np.int32), position, np.array(log2, dtype=np.float64))


def estimator(method: str, options: Mapping[str, object] | None = None, seed: int = 0) -> Estimator:
    module = method_module(method)
    parameters = method_parameters(method, options or {})
    context = Context(seed=seed)
    return lambda profile: module.fit(profile, parameters, context).fitted


def score_cell(fitted: Floats, truth: Floats) -> Roc:
    """Probes are pooled, each scored by its fitted value times its chromosome's true sign."""
    return roc_curve(fitted * np.sign(truth.sum(axis=1, keepdims=True)), truth != 0)


def score_grid(grid: Mapping[Cell, Simulated], estimate: Estimator) -> dict[Cell, Roc]:
    """Every chromosome is analysed alone."""
    return {
        cell: score_cell(np.array([estimate(one_chromosome(row)) for row in log2]), truth)
        for cell, (log2, truth) in grid.items()
    }


def mean_area(curves: Mapping[Cell, Roc]) -> float:
    return fmean(curve.area for curve in curves.values())
