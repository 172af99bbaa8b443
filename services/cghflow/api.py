"""The Python API by direct call. `cghflow` re-exports it."""

import tempfile
import warnings
from collections.abc import Callable
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from cghflow.model.arrays import Floats, Integers
from cghflow.model.arrow import as_numpy
from cghflow.model.errors import InputError
from cghflow.model.fit import Call, Segments
from cghflow.model.raw import RawSample
from cghflow.model.sample import Sample
from cghflow.pipeline import direct
from cghflow.pipeline.columns import usable_spots
from cghflow.pipeline.coordinates import Coordinates, as_floats
from cghflow.pipeline.options import options_of, parse_options
from cghflow.pipeline.result import SampleResult, collect
from cghflow.pipeline.stages import CENTRALIZATION, NORMALIZATION
from cghflow.references.builds import installed_references, load_genome
from cghflow.segmentation.parameters import SegmentationParameters
from cghflow.segmentation.registry import DEFAULT_METHOD, checked_name, method_parameters
from cghflow.sheets.local import Inputs, plan

if TYPE_CHECKING:
    import pandas as pd


def run(
    inputs: Inputs = (),
    *,
    out: str | Path | None = None,
    sample_sheet: str | Path | None = None,
    protocol_dir: str | Path | None = None,
    **options: Any,
) -> list[SampleResult]:
    """Analyse array files, with the options of `cghflow run` as keywords: one result per sample.

    A sample that fails has `ok` false and an `error`; if all fail, InputError is raised. With
    `out`, each result is written there and read back on demand, so memory stays flat.
    """
    sheet, protocols = (Path(path) if path else None for path in (sample_sheet, protocol_dir))
    submissions, unopened = plan(inputs, options, sheet, protocols)
    with tempfile.TemporaryDirectory() as scratch:
        return collect(chain(direct.analyse(submissions, Path(out or scratch)), unopened), out)


def normalize(
    test: ArrayLike,
    reference: ArrayLike,
    chromosome: ArrayLike | None = None,
    position: ArrayLike | None = None,
    *,
    row: ArrayLike | None = None,
    column: ArrayLike | None = None,
    gc: ArrayLike | None = None,
    **options: Any,
) -> Floats:
    """Linear intensities to log2 ratios without dye bias, one per probe in the order given.

    A probe with a missing or non-positive intensity gets NaN. `row` and `column` on the slide
    and the `gc` fraction switch on the corrections that need them. The result is not centred.
    """
    channel = as_floats("test", test)
    coordinates = Coordinates(channel.size, chromosome, position)
    columns: dict[str, Any] = {"chromosome": coordinates.codes, "position": coordinates.base_pairs}
    columns["test"] = np.where(coordinates.placed, channel, np.nan)
    for name, values in {"reference": reference, "gc": gc, "row": row, "column": column}.items():
        if values is not None:
            columns[name] = as_floats(name, values, channel.size)
    for name in columns.keys() & {"row", "column"}:
        if not np.isfinite(columns[name]).all():
            raise InputError(f"`{name}` has missing values. Give it for every spot, or not at all.")
        columns[name] = columns[name].astype(np.int32)
    parameters: Any = parse_options(NORMALIZATION.parameters, options)
    spots, log2 = usable_spots(None, columns), np.full(channel.size, np.nan)
    if spots.position.size:
        raw = RawSample(name="The array", genome=None, genome_source=None, hybridizations=(spots,))
        sample = NORMALIZATION(raw, parameters=parameters)
        log2[as_numpy(sample.probe.cast(pa.int64()))] = sample.profile.log2
    return log2


def centralize(
    log2: ArrayLike,
    chromosome: ArrayLike | None = None,
    position: ArrayLike | None = None,
    **options: Any,
) -> float:
    """The log2 level of unchanged DNA, to subtract. Doubts about it are raised as warnings."""
    values = as_floats("log2", log2)
    profile, _ = Coordinates(values.size, chromosome, position).profile(values)
    if not profile.log2.size:
        raise InputError("There is no finite log2 ratio to centre.")
    sample = CENTRALIZATION(
        Sample(name="The array", probe=pa.nulls(profile.log2.size), profile=profile),
        parameters=parse_options(CENTRALIZATION.parameters, options),
    )
    for finding in sample.findings:
        if finding.severity != "note":
            warnings.warn(finding.message, stacklevel=2)
    return float(sample.centring.offset)


def segment(
    log2: ArrayLike,
    chromosome: ArrayLike | None = None,
    position: ArrayLike | None = None,
    *,
    method: str = DEFAULT_METHOD,
    genome: str | None = None,
    **options: Any,
) -> "Segmentation":
    """Segment log2 ratios, which are taken as centred. Probes may come in any order.

    Keywords are the method's parameters (`alpha=0.05`) and those of calling (`sex="male"`).
    """
    from cghflow.segmentation import stage

    method, values = checked_name(method), as_floats("log2", log2)
    shared = {
        name: options.pop(name) for name in options_of(SegmentationParameters) & options.keys()
    }
    if genome:
        shared.setdefault("references", installed_references())
    parameters = (
        parse_options(SegmentationParameters, shared) if shared else SegmentationParameters()
    )
    own = method_parameters(
        method, stage.options_for(method, parameters.method_options) | _plain(options)
    )
    coordinates = Coordinates(values.size, chromosome, position)
    profile, order = coordinates.profile(values)
    build = load_genome(genome, parameters.references) if genome else None
    context = stage.context_for(profile, method, parameters, build)
    fitted, segments = stage.estimate(profile, method, own, context)

    def calls() -> tuple[Call, ...]:
        return stage.call(profile, method, fitted, segments, parameters, build).calls

    return Segmentation(coordinates, order, fitted, segments, calls)


def _plain(options: dict[str, Any]) -> dict[str, Any]:
    return {name: v.item() if isinstance(v, np.generic) else v for name, v in options.items()}


class Segmentation:
    """What `segment` returns. Chromosomes and positions are given back as they were passed."""

    def __init__(
        self,
        coordinates: Coordinates,
        order: Integers,
        fitted: Floats,
        segments: Segments,
        calls: Callable[[], tuple[Call, ...]],
    ) -> None:
        self._coordinates, self._order, self._segments, self._calls = (
            coordinates,
            order,
            segments,
            calls,
        )
        self.fitted = np.full(coordinates.codes.size, np.nan)
        """One estimate per input probe, in input order; NaN where the input was missing."""
        self.fitted[order] = fitted

    @cached_property
    def segments(self) -> "pd.DataFrame":
        """chromosome, start, end, probes, mean; in genome order."""
        bounds = self._segments.bounds
        return self._table(bounds[:-1], np.diff(bounds), {"mean": self._segments.mean})

    @cached_property
    def calls(self) -> "pd.DataFrame":
        """chromosome, start, end, probes, call, log2, q_value, copy_number, extent."""
        calls = self._calls()
        first, probes = (
            np.array([getattr(call, name) for call in calls], np.int64)
            for name in ("first_probe", "probes")
        )
        names = ("call", "log2", "q_value", "copy_number", "extent")
        return self._table(first, probes, {n: [getattr(c, n) for c in calls] for n in names})

    def _table(self, first: Integers, probes: Integers, more: dict[str, Any]) -> "pd.DataFrame":
        import pandas as pd

        start, end = self._order[first], self._order[first + probes - 1]
        place = {
            "chromosome": self._coordinates.labels_at(start),
            "start": self._coordinates.positions[start],
            "end": self._coordinates.positions[end],
            "probes": probes,
        }
        return pd.DataFrame(place | more)
