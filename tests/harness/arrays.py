"""Inputs for tests of the drivers, and comparing what comes of them."""

import json

import numpy as np

from cghflow.evaluation.simulator.batch import write_batch
from cghflow.evaluation.simulator.parameters import SimulationParameters
from tests.genomes import grid, write_table


def simulate(folder, count, probes=2000, **options):
    return write_batch(folder, SimulationParameters(arrays=count, probes=probes, **options))


def ratio_table(path, names, probes=200):
    """Sample k has chromosome k + 1 gained."""
    codes = np.repeat(np.arange(1, 23, dtype=np.int32), probes // 4)
    places = np.tile(1_000_000 + np.arange(probes // 4) * 700_001, 22)
    samples = [(name, [(code, 0, 10**9, 0.58)]) for code, name in enumerate(names, 1)]
    return write_table(path, samples, (codes, places))


def write_arrays(path, changes_by_name):
    """On hg19. Two probes of chromosome 2 share a position."""
    codes, places = grid(300_000)
    twice = np.searchsorted(codes, 2) + 1
    probes = np.insert(codes, twice, 2), np.insert(places, twice, places[twice])
    return write_table(path, changes_by_name.items(), probes)


def comparable(result):
    """All of a result but its time and run id."""
    files = {}
    for path, content in result.files.items():
        if path.endswith("result.json"):
            files[path] = document = json.loads(content)
            document["summary"]["run_id"] = None
            document["provenance"] |= {"run_id": None, "created": None}
        elif not path.endswith("report.html"):
            files[path] = content
    return files
