"""The order of the heat map's rows."""

from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage

from cghflow.model.arrays import Floats, Integers

# Linkage takes quadratic time and memory, so further samples join the nearest of this many.
MAX_LEAVES = 1000


class Tree(NamedTuple):
    order: Integers
    """Of all samples, from the top."""
    links: Floats
    """One bracket per join, indexed [join, corner, height or row]."""


def cluster(profiles: Floats) -> Tree:
    """Ward's linkage of the rows, by Euclidean distance."""
    size = len(profiles)
    leaves = np.linspace(0, size - 1, min(size, MAX_LEAVES)).astype(np.int64)
    joins = linkage(profiles[leaves], "ward")
    distance = (profiles[leaves] ** 2).sum(axis=1) - 2 * profiles @ profiles[leaves].T
    nearest = distance.argmin(axis=1)
    nearest[leaves] = np.arange(leaves.size)
    order = np.argsort(np.argsort(leaves_list(joins))[nearest], kind="stable")
    nodes = [(0.0, row + 0.5) for row in np.argsort(order)[leaves].tolist()]
    links = []
    for first, second, height, _ in joins.tolist():
        upper, lower = nodes[int(first)], nodes[int(second)]
        links.append((upper, (height, upper[1]), (height, lower[1]), lower))
        nodes.append((height, (upper[1] + lower[1]) / 2))
    return Tree(order, np.array(links))
