"""Small whole runs whose results are kept. `make freeze` renews them after an intended change."""

import json
import tempfile
from pathlib import Path

import cghflow
from cghflow.evaluation.simulator.batch import write_batch
from cghflow.evaluation.simulator.parameters import SimulationParameters

FOLDER = Path(__file__).parent
CASES = {
    "agilent": ({"probes": 12_000, "slide_bias": 0.3}, {}),
    "ratios": (
        {"probes": 3000, "format": "ratios", "seed": 1},
        {"genome": "hg19", "method": "all"},
    ),
}


def frozen_text(case):
    simulation, options = CASES[case]
    with tempfile.TemporaryDirectory() as folder:
        arrays = write_batch(Path(folder), SimulationParameters(arrays=1, **simulation))
        [result] = cghflow.run(arrays, **options)
    tables = {
        "segments": result.segments,
        "calls": result.calls.drop(columns=["genes", "cancer_genes"]),
        "every 200th probe": result.probes[::200],
        "every 2,000th gene": result.genes[::2000],
    }
    if "consensus.tsv" in result.files:
        tables["consensus"] = result.table("consensus.tsv").drop(columns="cancer_genes")
    parts = {name: table.to_csv(sep="\t", index=False) for name, table in tables.items()}
    parts["summary"] = json.dumps(result.summary, indent=0) + "\n"
    return "\n".join(f"# {name}\n{text}" for name, text in parts.items())


if __name__ == "__main__":
    for case in CASES:
        (FOLDER / f"{case}.txt").write_text(frozen_text(case), encoding="utf-8")
