"""A client's own data, as SampleData messages, to the model's types and back."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeVar

import msgspec
import numpy as np
import pyarrow as pa
from msgspec.structs import asdict, replace

from cghflow.model.analysis import Analysis, AnnotatedCall, GeneValues
from cghflow.model.arrays import Integers
from cghflow.model.centring import Centring
from cghflow.model.chromosomes import Y
from cghflow.model.errors import InputError
from cghflow.model.findings import Finding
from cghflow.model.fit import Call, Fit, Segments, Sexes
from cghflow.model.normalization import Normalization
from cghflow.model.profile import Profile
from cghflow.model.quality import Quality
from cghflow.model.raw import RawSample, Source, Spots
from cghflow.model.sample import Sample
from cghflow.pipeline.columns import usable_spots
from cghflow.pipeline.coordinates import as_floats
from cghflow.references.builds import canonical_build
from cghflow.runtime.rpc import protobuf
from cghflow.v1.sample_pb2 import SampleData

T = TypeVar("T")

_ROWS_PER_MESSAGE = 20_000
_COLUMN_TYPES: dict[str, Any] = {"chromosome": np.int32, "position": np.int64}
_COLUMN_TYPES |= {"row": np.int32, "column": np.int32}
_GENE_TYPES: dict[str, Any] = {"chromosome": np.int32, "breakpoint": np.bool_}
_GENE_TYPES |= dict.fromkeys(("start", "end", "probes"), np.int64)
_GENE_TYPES |= dict.fromkeys(("log2", "probe_mean"), np.float64)


def _struct(kind: type[T], message: Any, **fields: object) -> T:
    try:
        return msgspec.convert(protobuf.plain(message) | fields, kind)
    except msgspec.ValidationError as error:
        raise InputError(f"Bad {message.DESCRIPTOR.name}: {error}.") from error


def _columns(data: SampleData) -> dict[str, Any]:
    columns = {
        field.name: pa.array(list(values), pa.string())
        if field.name == "name"
        else np.array(values, _COLUMN_TYPES[field.name])
        if field.name in _COLUMN_TYPES
        else as_floats(field.name, np.array(values, np.float64))
        for field, values in data.probes.ListFields()
    }
    if not {"chromosome", "position"} <= columns.keys():
        raise InputError("Send probes, each with a chromosome and a position.")
    if len(set(map(len, columns.values()))) > 1:
        lengths = ", ".join(f"{name} {len(values)}" for name, values in columns.items())
        raise InputError(f"The probes' columns differ in length: {lengths}.")
    if columns["chromosome"].min() < 0 or columns["chromosome"].max() > Y:
        raise InputError("Chromosomes are 1 to 22, 23 for X and 24 for Y.")
    return columns


def _identity(data: SampleData, genome: str | None) -> dict[str, Any]:
    stated = {canonical_build(name) for name in (genome, data.genome) if name}
    if len(stated) > 1:
        raise InputError(f"The sample is on {data.genome}, but the parameters say {genome}.")
    return {
        "name": data.name or "sample",
        "genome": min(stated, default=None),
        "genome_source": (data.genome_source or "user") if stated else None,
        "findings": tuple(_struct(Finding, finding) for finding in data.findings),
    }


def _sources(data: SampleData) -> tuple[Source, ...]:
    return tuple(_struct(Source, source, files=()) for source in data.sources)


def read_raw(data: SampleData, genome: str | None) -> RawSample:
    columns = _columns(data)
    columns.pop("fitted", None)
    if {"test", "reference"} <= columns.keys():
        columns.pop("log2", None)
    elif "log2" not in columns or columns.keys() & {"test", "reference"}:
        raise InputError("Send both `test` and `reference`, or `log2`.")
    spots = usable_spots(columns.pop("name", None), columns, *_sources(data)[:1])
    return RawSample(hybridizations=(spots,), **_identity(data, genome))


def read_sample(data: SampleData, genome: str | None) -> tuple[Sample, Any]:
    """With its `fitted` column in the same order, if it has one."""
    columns = _columns(data)
    if "log2" not in columns:
        raise InputError("Send the probes' `log2` ratios; NormalizationService makes them.")
    kept = np.flatnonzero(np.isfinite(columns["log2"]))
    if not kept.size:
        raise InputError("No probe has a finite log2 ratio.")
    order = kept[np.lexsort((columns["position"][kept], columns["chromosome"][kept]))]
    rows = pa.array(order)
    sample = Sample(
        probe=columns["name"].take(rows) if "name" in columns else rows.cast(pa.string()),
        profile=Profile(*(columns[name][order] for name in ("chromosome", "position", "log2"))),
        sources=_sources(data),
        normalizations=tuple(_struct(Normalization, each) for each in data.normalizations),
        centring=_struct(Centring, data.centring) if data.HasField("centring") else None,
        **_identity(data, genome),
    )
    return sample, columns["fitted"][order] if "fitted" in columns else None


def read_fit(data: SampleData, profile: Profile, fitted: Any) -> Fit:
    calls = sorted((_read_call(call, profile) for call in data.calls), key=lambda c: c.first_probe)
    edges = [edge for call in calls for edge in (call.first_probe, call.first_probe + call.probes)]
    if edges != sorted(edges):
        raise InputError("Calls must not overlap.")
    segments = _read_segments(data.segments, profile, edges)
    if fitted is None or not np.isfinite(fitted).all():
        fitted = np.repeat(segments.mean, np.diff(segments.bounds))
    return Fit(
        method=data.fit.method or "client",
        fitted=fitted,
        segments=segments,
        calls=tuple(calls),
        sexes=_struct(Sexes, data.fit.sexes),
        noise=data.fit.noise,
        waviness=data.fit.waviness,
        statistics=dict(data.fit.statistics),
    )


def _span(profile: Profile, region: Any) -> tuple[int, int]:
    """The probes of a segment or call, by its coordinates."""
    low, high = np.searchsorted(profile.chromosome, [region.chromosome, region.chromosome + 1])
    first, stop = low + np.searchsorted(profile.position[low:high], [region.start, region.end + 1])
    if stop <= first:
        raise InputError(f"No probe lies in {region.chromosome}:{region.start}-{region.end}.")
    return int(first), int(stop)


def _read_segments(given: Sequence[Any], profile: Profile, call_edges: list[int]) -> Segments:
    counts = [segment.probes for segment in given]
    bounds: Integers = np.cumsum([0, *counts], dtype=np.int64)
    # Counts are exact even where positions repeat, so they are used if they tile the probes.
    if all(counts) and bounds[-1] == profile.log2.size and np.isin(profile.bounds(), bounds).all():
        return Segments(bounds, np.array([segment.mean for segment in given]))
    edges = [edge for segment in given for edge in _span(profile, segment)] or call_edges
    bounds = np.union1d(profile.bounds(), np.array(edges, np.int64))
    return Segments(bounds, np.add.reduceat(profile.log2, bounds[:-1]) / np.diff(bounds))


def _read_call(call: Any, profile: Profile) -> Call:
    first, stop = _span(profile, call)
    if call.probes and first <= call.first_probe <= stop - call.probes:
        first, stop = call.first_probe, call.first_probe + call.probes
    log2 = call.log2 if call.HasField("log2") else float(profile.log2[first:stop].mean())
    defaults = {
        "chromosome": call.chromosome,
        "start": call.start,
        "outer_start": call.start,
        "outer_end": call.end,
        "q_value": float("nan"),
        "copy_number": 2 * float(np.exp2(log2)),
    }
    fixed = {"first_probe": first, "probes": stop - first, "log2": log2}
    return _struct(Call, call, **(defaults | protobuf.plain(call) | fixed))


def read_analysis(data: SampleData, profile: Profile, fit: Fit) -> Analysis:
    calls = (
        _struct(AnnotatedCall, call, call=asdict(_read_call(call, profile))) for call in data.calls
    )
    columns: dict[str, Any] = {}
    for name in GeneValues.__struct_fields__:
        values = [getattr(gene, name) for gene in data.genes]
        kind = _GENE_TYPES.get(name)
        columns[name] = np.array(values, kind) if kind else pa.array(values, pa.string())
    if data.genes and not 0 < columns["chromosome"].min() <= columns["chromosome"].max() <= Y:
        raise InputError("A gene's chromosome is 1 to 22, 23 for X or 24 for Y.")
    metrics = [{"verdict": None} | protobuf.plain(metric) for metric in data.quality.metrics]
    lists = {"metrics": metrics, "findings": list(map(protobuf.plain, data.quality.findings))}
    return Analysis(
        fit=fit,
        calls=tuple(calls),
        genes=GeneValues(**columns) if data.genes else None,
        quality=_struct(Quality, data.quality, **lists),
        reference_versions=dict(data.reference_versions),
    )


def write_raw(raw: RawSample) -> Iterator[SampleData]:
    spots: Spots = raw.hybridizations[0]
    yield _heading(raw, sources=[spots.source])
    columns = asdict(spots)
    del columns["source"]
    yield from _probe_parts({"name": columns.pop("probe")} | columns)


def write_sample(
    sample: Sample, fit: Fit | None = None, analysis: Analysis | None = None
) -> Iterator[SampleData]:
    profile, centring = sample.profile, sample.centring
    yield _heading(
        replace(sample, findings=sample.findings + (fit.findings if fit else ())),
        sources=sample.sources,
        normalizations=[replace(each, trace=None, slide=None) for each in sample.normalizations],
        centring=centring and replace(centring, density_x=None, density_y=None),
        fit=fit
        and {name: getattr(fit, name) for name in SampleData().fit.DESCRIPTOR.fields_by_name},
        quality=analysis and analysis.quality,
        reference_versions=analysis and analysis.reference_versions,
    )
    yield from _probe_parts({"name": sample.probe, **asdict(profile), "fitted": fit and fit.fitted})
    if fit:
        first, stop = fit.segments.bounds[:-1], fit.segments.bounds[1:]
        place = {"chromosome": profile.chromosome[first], "start": profile.position[first]}
        level = {"end": profile.position[stop - 1], "probes": stop - first}
        yield from _row_parts("segments", place | level | {"mean": fit.segments.mean})
        yield from write_calls(analysis.calls if analysis else fit.calls)
    if analysis and analysis.genes:
        yield from _row_parts("genes", asdict(analysis.genes))


def write_calls(calls: Sequence[Call | AnnotatedCall]) -> Iterator[SampleData]:
    for call in calls:
        fields = asdict(call) | (asdict(call.call) if isinstance(call, AnnotatedCall) else {})
        yield protobuf.fill(SampleData(), {"calls": [fields]})


def _heading(sample: RawSample | Sample, **parts: object) -> SampleData:
    own = {name: getattr(sample, name) for name in ("name", "genome", "genome_source", "findings")}
    return protobuf.fill(SampleData(), own | parts)


def _slices(columns: Mapping[str, Any]) -> Iterator[dict[str, list[Any]]]:
    present = {name: values for name, values in columns.items() if values is not None}
    for start in range(0, len(present["chromosome"]), _ROWS_PER_MESSAGE):
        rows = slice(start, start + _ROWS_PER_MESSAGE)
        yield {name: values[rows].tolist() for name, values in present.items()}


def _probe_parts(columns: Mapping[str, Any]) -> Iterator[SampleData]:
    return (SampleData(probes=part) for part in _slices(columns))


def _row_parts(field: str, columns: Mapping[str, Any]) -> Iterator[SampleData]:
    for part in _slices(columns):
        rows: Any = [dict(zip(part, row, strict=True)) for row in zip(*part.values(), strict=True)]
        yield SampleData(**{field: rows})
