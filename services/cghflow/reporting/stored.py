"""A result read back from its folder, for plots, exports and cohorts.

Probes and genes come from their tables. The rest is in `analysis.bin`, as MessagePack in one
Zstandard frame. The format version of result.json holds for the whole folder.
"""

from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from msgspec import Struct
from msgspec.structs import replace

from cghflow.model.analysis import Analysis, GeneValues
from cghflow.model.arrays import Floats
from cghflow.model.chromosomes import NAMES
from cghflow.model.errors import InputError
from cghflow.model.files import InputFile
from cghflow.model.genome import Genome
from cghflow.model.normalization import Normalization
from cghflow.model.profile import Profile
from cghflow.model.sample import Sample
from cghflow.reporting.summary import FORMAT_VERSION, plain

STORED_FILE = "analysis.bin"

_PROBE_TYPES = {"probe": "string", "chromosome": "string", "position": "int64"}
_PROBE_TYPES |= {"log2": "float64", "fitted": "float64"}
_GENE_TYPES = {"gene": "string", "chromosome": "string", "start": "int64", "end": "int64"}
_GENE_TYPES |= {"role": "string", "log2": "float64", "call": "string", "probes": "int64"}
_GENE_TYPES |= {"probe_mean": "float64", "breakpoint": "bool"}


class StoredResult(Struct, frozen=True, kw_only=True):
    name: str
    """The name used in the outputs."""
    sample: Sample
    """The log2 values of probes and genes have the four decimals of their tables."""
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
        analysis=replace(analysis, fit=replace(analysis.fit, fitted=nothing), genes=None),
        genome=genome and replace(genome, genes=None),
    )
    return bytes(pa.compress(msgspec.msgpack.encode(light, enc_hook=plain), "zstd", asbytes=True))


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
        light = msgspec.msgpack.decode(stream.read(), type=StoredResult, dec_hook=_revived)
    probes = _read_columns(folder / "probes.tsv", _PROBE_TYPES)
    genes = _read_columns(folder / "genes.tsv", _GENE_TYPES)
    fit = replace(light.analysis.fit, fitted=probes["fitted"])
    if fit.fitted.size != fit.segments.bounds[-1]:
        raise ValueError(f"probes.tsv has {fit.fitted.size} of {fit.segments.bounds[-1]} probes")
    profile = Profile(probes["chromosome"], probes["position"], probes["log2"])
    values = GeneValues(**genes) if genes["start"].size else None
    return replace(
        light,
        sample=replace(light.sample, probe=probes["probe"], profile=profile),
        analysis=replace(light.analysis, fit=fit, genes=values),
        document=document,
    )


def _revived(kind: type, item: Any) -> object:
    if kind is InputFile:
        return InputFile(**item)
    return np.array(item) if kind is np.ndarray else pa.array(item, pa.string())


def _read_columns(path: Path, types: dict[str, str]) -> dict[str, Any]:
    """Text stays in Arrow, chromosomes become codes and numbers NumPy arrays."""
    table = pyarrow.csv.read_csv(
        path,
        parse_options=pyarrow.csv.ParseOptions(delimiter="\t"),
        convert_options=pyarrow.csv.ConvertOptions(column_types=types),
    )
    columns = {}
    for name, kind in types.items():
        column = table[name].combine_chunks()
        columns[name] = column if kind == "string" else column.to_numpy(False, writable=True)
    codes = pc.index_in(columns["chromosome"], pa.array(NAMES))
    # Without a copy allowed, a label that is no chromosome raises.
    return columns | {"chromosome": codes.to_numpy().copy()}
