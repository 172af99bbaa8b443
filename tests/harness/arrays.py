"""Inputs for tests of the drivers, and comparing what comes of them."""

import json

from cghflow.evaluation.simulator.batch import write_batch
from cghflow.evaluation.simulator.parameters import SimulationParameters


def simulate(folder, count, probes=2000, **options):
    return write_batch(folder, SimulationParameters(arrays=count, probes=probes, **options))


def ratio_table(path, names, probes=200):
    """Sample k has chromosome k + 1 gained."""
    import numpy as np

    random = np.random.default_rng(len(names))
    lines = ["\t".join(["probe", "chromosome", "position", *names])]
    for chromosome in range(1, 23):
        for index in range(probes // 4):
            gained = np.arange(len(names)) + 1 == chromosome
            values = (f"{value:.3f}" for value in random.normal(0.58 * gained, 0.1))
            place = f"p{chromosome}_{index}", str(chromosome), str(1_000_000 + index * 700_001)
            lines.append("\t".join([*place, *values]))
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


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
