"""A result read back from its folder, for plots, exports and cohorts.

The probes come from probes.tsv. Everything else is in `analysis.bin`: the model types in their
stored form, without per-probe arrays, as one Zstandard frame.
"""

from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.csv
from msgspec import Struct
from msgspec.structs import replace

from cghflow.model import codec
from cghflow.model.analysis import Analysis
from cghflow.model.arrays import Floats
from cghflow.model.chromosomes import NAMES
from cghflow.model.errors import InputError
from cghflow.model.genome import Genome
from cghflow.model.normalization import Normalization
from cghflow.model.profile import Profile
from cghflow.model.sample import Sample
from cghflow.reporting.summary import FORMAT_VERSION

STORED_FILE = "analysis.bin"


class StoredResult(Struct, frozen=True, kw_only=True):
    name: str
    """The name used in the outputs."""
    sample: Sample
    """Its log2 ratios, like the fitted values, have the four decimals of probes.tsv."""
    analysis: Analysis
    genome: Genome | None
    """Lengths and bands as they were at the time; the genes are in `analysis`."""
    document: dict[str, Any] = {}
    """result.json."""


def stored_file(name: str, sample: Sample, analysis: Analysis, genome: Genome | None) -> bytes:
    nothing = np.empty(0)
    light = StoredResult(
        name=name,
        sample=replace(
            sample,
            probe=sample.probe[:0],
            profile=Profile(sample.profile.chromosome[:0], sample.profile.position[:0], nothing),
            normalizations=tuple(map(_coarsened, sample.normalizations)),
        ),
        analysis=replace(analysis, fit=replace(analysis.fit, fitted=nothing)),
        genome=genome and replace(genome, genes=None),
    )
    return bytes(pa.compress(codec.encode(light), "zstd", asbytes=True))


def _coarsened(normalization: Normalization) -> Normalization:
    """Pictures need three digits, which compress four times as well."""

    def coarse(values: Floats) -> Floats:
        mantissa, exponent = np.frexp(values)
        return np.ldexp(np.round(mantissa * 256) / 256, exponent)

    trace, slide = normalization.trace, normalization.slide
    return replace(
        normalization,
        trace=trace
        and replace(
            trace,
            density_before=coarse(trace.density_before),
            density_after=coarse(trace.density_after),
        ),
        slide=slide and replace(slide, before=coarse(slide.before), after=coarse(slide.after)),
    )


def read_result(folder: Path) -> StoredResult:
    if not (folder / "result.json").is_file():
        raise InputError(
            f"{folder} is no result folder: it has no result.json. "
            "Give the folder of one sample, as `cghflow run` writes it."
        )
    try:
        document = msgspec.json.decode((folder / "result.json").read_bytes(), type=dict[str, Any])
        if document["format_version"] <= FORMAT_VERSION:
            return _restored(folder, document)
    except (OSError, ValueError, LookupError, TypeError, pa.ArrowException) as error:
        raise InputError(
            f"{folder} is damaged or incomplete ({error}). Analyse the sample again."
        ) from error
    raise InputError(f"A later release of cghflow wrote {folder}. Upgrade cghflow to read it.")


def _restored(folder: Path, document: dict[str, Any]) -> StoredResult:
    with pa.input_stream(folder / STORED_FILE, compression="zstd") as stream:
        light = codec.decode(stream.read(), StoredResult)
    types = {"probe": "string", "chromosome": "string", "position": "int64"}
    types |= {"log2": "float64", "fitted": "float64"}
    table = pyarrow.csv.read_csv(
        folder / "probes.tsv",
        parse_options=pyarrow.csv.ParseOptions(delimiter="\t"),
        convert_options=pyarrow.csv.ConvertOptions(column_types=types, null_values=[]),
    )
    fit = light.analysis.fit
    if table.num_rows != fit.segments.bounds[-1]:
        raise ValueError(f"probes.tsv has {table.num_rows} of {fit.segments.bounds[-1]} probes")
    column = {name: table[name].combine_chunks() for name in types}
    names = column["chromosome"].dictionary_encode()
    codes = np.array([NAMES.index(name) for name in names.dictionary.to_pylist()], np.int32)
    position, log2, fitted = (
        np.from_dlpack(column[name]).copy() for name in ("position", "log2", "fitted")
    )
    profile = Profile(codes[np.from_dlpack(names.indices)], position, log2)
    return replace(
        light,
        sample=replace(light.sample, probe=column["probe"], profile=profile),
        analysis=replace(light.analysis, fit=replace(fit, fitted=fitted)),
        document=document,
    )
