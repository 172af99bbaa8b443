"""A batch of simulated arrays as files."""

from collections.abc import Callable
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import IO

import msgspec

from cghflow.evaluation.simulator import tables
from cghflow.evaluation.simulator.arrays import SimulatedArray, simulate_array
from cghflow.evaluation.simulator.feature_extraction import write_feature_extraction
from cghflow.evaluation.simulator.parameters import FileFormat, SimulationParameters
from cghflow.model.errors import blaming

_FORMATS: dict[FileFormat, tuple[str, Callable[[SimulatedArray, IO[bytes]], None]]] = {
    "agilent": (".txt", write_feature_extraction),
    "intensities": (".tsv", tables.write_intensities),
    "ratios": (".tsv", tables.write_ratios),
}


def write_batch(folder: Path, parameters: SimulationParameters) -> list[Path]:
    """Write the arrays into `folder` and their truth into `folder/truth`; return the arrays."""
    suffix, write_array = _FORMATS[parameters.format]
    truth = folder / "truth"
    paths = []
    with blaming(f"Cannot write to {folder}", "Check --out."):
        for number in range(1, parameters.arrays + 1):
            array = simulate_array(parameters, number)
            truth.mkdir(parents=True, exist_ok=True)
            paths.append(folder / f"{array.name}{suffix}")
            for path, write in (
                (paths[-1], write_array),
                (truth / f"{array.name}.segments.tsv", tables.write_truth),
                (truth / f"{array.name}.dye.tsv", tables.write_response),
            ):
                with path.open("wb") as stream:
                    write(array, stream)
        with (truth / "probe_map.tsv").open("wb") as stream:
            tables.write_probe_map(array.design, stream)
        record = {
            "format_version": 1,
            "cghflow": version("cghflow"),
            "parameters": asdict(parameters),
        }
        text = msgspec.json.encode(record, enc_hook=lambda file: file.name)
        (truth / "simulation.json").write_bytes(msgspec.json.format(text) + b"\n")
    return paths
