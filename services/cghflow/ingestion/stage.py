"""Files in, raw samples out. A bad file or sample never stops the others."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

import pyarrow.compute as pc

from cghflow.ingestion.assembly import assemble
from cghflow.ingestion.formats.registry import recognise
from cghflow.ingestion.parameters import IngestionParameters
from cghflow.ingestion.placement import Placer, SharedProblem
from cghflow.ingestion.reading import Entry, Format, Half, Input, Reading
from cghflow.model.arrow import as_arrow, as_numpy
from cghflow.model.errors import InputError
from cghflow.model.files import InputFile, file_stem
from cghflow.model.findings import Finding
from cghflow.model.raw import Dye, RawSample, Unreadable
from cghflow.numerics.memory import release_after
from cghflow.tables.document import Document


class _Array(NamedTuple):
    name: str
    entry: Entry
    files: tuple[InputFile, ...]
    format: str


class _Listed(NamedTuple):
    file: str
    name: str
    column: str | None


def group_files(
    files: Iterable[InputFile], parameters: IngestionParameters
) -> list[tuple[InputFile, ...]]:
    """The files that belong to one array or one sample, judged by their headers alone."""
    files = tuple(files)
    if parameters.replicate_dyes:
        return [files] if files else []
    return _pair_channels(files, parameters)


def ingest(
    files: Iterable[InputFile], parameters: IngestionParameters
) -> Iterator[RawSample | Unreadable]:
    """Each sample is read only when it is asked for. A named one need only be in one file."""
    placer = Placer(parameters)
    seen: list[_Listed] = []
    for group in group_files(files, parameters):
        try:
            if parameters.replicate_dyes:
                yield _replicates(group, parameters, placer)
            else:
                yield from _samples(group, parameters, placer, seen)
        except InputError as error:
            yield Unreadable(file_stem(group[0].name), str(error))
    yield from _absent(seen, parameters.samples)


def listed_samples(files: Iterable[InputFile], parameters: IngestionParameters) -> list[_Array]:
    """The samples that `ingest` would yield, unread; none if one that is asked for is absent."""
    groups = _pair_channels(tuple(files), parameters)
    arrays = [
        a for group in groups for a in _arrays(group, parameters) if _is_wanted(a, parameters)
    ]
    if set(parameters.samples) - {name for a in arrays for name in (a.name, a.entry.column)}:
        return []
    return arrays[:1] if parameters.replicate_dyes else arrays


def _open(file: InputFile, parameters: IngestionParameters) -> tuple[Format, Input]:
    return recognise(Document.at(file.path, file.name, parameters.worksheet))


def _pair_channels(
    files: tuple[InputFile, ...], parameters: IngestionParameters
) -> list[tuple[InputFile, ...]]:
    if len(files) < 2:
        return [(file,) for file in files]
    groups: list[tuple[InputFile, ...]] = []
    waiting: dict[tuple[str, Half], list[int]] = {}
    for file in files:
        half = None
        with suppress(InputError):
            kind, opened = _open(file, parameters)
            half = kind.half(opened) if kind.half else None
        if half is not None:
            other = half._replace(dye="cy3" if half.dye == "cy5" else "cy5")
            if partners := waiting.get((kind.name, other)):
                groups[partners.pop(0)] += (file,)
                continue
            waiting.setdefault((kind.name, half), []).append(len(groups))
        groups.append((file,))
    return groups


def _arrays(files: tuple[InputFile, ...], parameters: IngestionParameters) -> Iterator[_Array]:
    """The samples of one file, or the one sample of a pair of channels."""
    kind, opened = _open(files[0], parameters)
    if kind.half is None:
        for entry in kind.read(opened, parameters):
            name = entry.name or file_stem(files[0].name)
            yield _Array(name, _with_sheet_finding(entry, opened, parameters), files, kind.name)
        return
    half = kind.half(opened)
    if len(files) == 1:
        raise InputError(
            f"{files[0].name} holds only the {half.dye.capitalize()} channel of its array, and a "
            "one-colour array cannot be analysed. Give the files of both channels together."
        )
    inputs = [opened, _open(files[1], parameters)[1]]
    red, green = (
        next(iter(kind.read(each, parameters)))
        for each in inputs[:: 1 if half.dye == "cy5" else -1]
    )
    stems = [file_stem(file.name) for file in files]
    shared = "".join(
        a for a, _ in takewhile(lambda pair: len(set(pair)) == 1, zip(*stems, strict=False))
    )
    name = re.sub(r"(?i)[\W_]+(cy)?$", "", shared) or half.array or stems[0]
    entry = Entry(name, lambda: _join_channels(red.load(), green.load(), files))
    yield _Array(name, entry, files, kind.name)


def _with_sheet_finding(entry: Entry, opened: Input, parameters: IngestionParameters) -> Entry:
    sheet = opened.document.sheet
    if sheet is None or not sheet.others or parameters.worksheet:
        return entry
    message = (
        f"Only the sheet {sheet.name!r} of {opened.document.name} was read. "
        f"--worksheet chooses another: {', '.join(sheet.others)}."
    )

    def load() -> Reading:
        reading = entry.load()
        finding = Finding("other_sheets", "warning", message)
        return replace(reading, findings=(*reading.findings, finding))

    return entry._replace(load=load)


def _join_channels(red: Reading, green: Reading, files: tuple[InputFile, ...]) -> Reading:
    assert green.numerator is not None
    channel, flagged = green.numerator, green.flagged
    ours, theirs = red.layout, green.layout
    if not _same_spots(red, green):
        # NimbleScan may list the probes of the two channels in different orders.
        rows = pc.index_in(ours.names[0], theirs.names[0]) if ours.names and theirs.names else None
        if (
            rows is None
            or ours.size != theirs.size
            or rows.null_count
            or (pc.count_distinct(rows).as_py() < ours.size)
        ):
            raise InputError(
                f"{files[0].name} and {files[1].name} do not list the same spots, so they are "
                "not two whole channels of one array. Check that neither was cut short."
            )
        order = as_numpy(rows)
        dim = None if channel.dim is None else channel.dim[order]
        channel = channel._replace(signal=channel.signal[order], dim=dim)
        flagged = {reason: flags[order] for reason, flags in flagged.items()}
    either = {reason: flags | flagged[reason] for reason, flags in red.flagged.items()}
    return replace(red, denominator=channel, flagged=either)


def _same_spots(red: Reading, green: Reading) -> bool:
    keys = (
        [*layout.names[:1], *map(as_arrow, layout.slide or ())]
        for layout in (red.layout, green.layout)
    )
    ours, theirs = keys
    return red.layout.size == green.layout.size and ours == theirs


def _is_wanted(array: _Array, parameters: IngestionParameters) -> bool:
    return not parameters.samples or not {array.name, array.entry.column}.isdisjoint(
        parameters.samples
    )


def _samples(
    files: tuple[InputFile, ...],
    parameters: IngestionParameters,
    placer: Placer,
    seen: list[_Listed],
) -> Iterator[RawSample | Unreadable]:
    for array in _arrays(files, parameters):
        seen.append(_Listed(files[0].name, array.name, array.entry.column))
        if not _is_wanted(array, parameters):
            continue
        try:
            yield _sample([(array, parameters.test_dye)], parameters, placer)
        except SharedProblem:
            raise
        except InputError as error:
            yield Unreadable(array.name, str(error))


def _absent(seen: list[_Listed], wanted: tuple[str, ...]) -> Iterator[Unreadable]:
    known = {heading for each in seen for heading in (each.name, each.column)}
    files = ", ".join(list(dict.fromkeys(each.file for each in seen))[:5])
    listed = ", ".join(each.name for each in seen[:50]) + (", ..." if len(seen) > 50 else "")
    for name in dict.fromkeys(wanted):
        if seen and name not in known:
            yield Unreadable(name, f"No sample {name!r} is in {files}. The samples are: {listed}.")


def _replicates(
    files: tuple[InputFile, ...], parameters: IngestionParameters, placer: Placer
) -> RawSample:
    arrays = [
        array
        for group in _pair_channels(files, parameters)
        for array in _arrays(group, parameters)
        if _is_wanted(array, parameters)
    ]
    dyes = parameters.replicate_dyes
    if len(arrays) != len(dyes):
        raise InputError(
            f"--replicate-dye is given {len(dyes)} times for {len(arrays)} arrays "
            f"({', '.join(array.name for array in arrays[:10])}). Give it once for each, in order."
        )
    return _sample(list(zip(arrays, dyes, strict=True)), parameters, placer)


def _sample(
    arrays: list[tuple[_Array, Dye | None]], parameters: IngestionParameters, placer: Placer
) -> RawSample:
    hybridizations, findings, builds = [], [], []
    for array, dye in arrays:
        reading = array.entry.load()
        release_after(reading.layout.size)
        placement = placer.place(reading.layout, array.files[0].name)
        spots, told = assemble(reading, placement, array.files, array.format, dye, parameters)
        hybridizations.append(spots)
        findings += told
        builds.append((placement.genome, placement.genome_source))
    if len({genome for genome, _ in builds}) > 1:
        stated = ", ".join(
            f"{array.name} ({genome or 'none stated'})"
            for (array, _), (genome, _) in zip(arrays, builds, strict=True)
        )
        raise InputError(
            f"The replicates are on different builds: {stated}. Give --genome, or move them to "
            "one build with --probe-map."
        )
    return RawSample(
        name=arrays[0][0].name,
        genome=builds[0][0],
        genome_source=builds[0][1],
        hybridizations=tuple(hybridizations),
        findings=tuple(dict.fromkeys(findings)),
    )
