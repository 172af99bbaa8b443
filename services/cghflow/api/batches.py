"""Whole analyses: making results, opening stored ones, and comparing them."""

import tempfile
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from cghflow.cohort.parameters import SegParameters
from cghflow.model.files import InputFile
from cghflow.pipeline.batch import Batch
from cghflow.pipeline.inputs import Inputs, as_paths
from cghflow.pipeline.options import parse_options
from cghflow.pipeline.result import CohortResult, SampleResult, collect
from cghflow.references.builds import installed_references
from cghflow.reporting.folder import (
    FolderFiles,
    batch_folders,
    is_result,
    result_folders,
    save_files,
)
from cghflow.sheets.local import plan
lazy from cghflow.cohort.members import member_from_result
lazy from cghflow.cohort.seg_members import members_from_seg
lazy from cghflow.cohort.stage import summarize

CohortInput = SampleResult | str | Path


def run(
    inputs: Inputs = (),
    *,
    out: str | Path | None = None,
    sample_sheet: str | Path | None = None,
    protocol_dir: str | Path | None = None,
    overwrite: bool = False,
    skip_existing: bool = False,
    **options: Any,
) -> list[SampleResult]:
    """Analyse files or DataFrames, with the options of `cghflow run`: one result per sample.

    A sample that fails has `ok` false and an `error`; if all fail, InputError is raised. With
    `out`, each result is written there and read back on demand, so memory stays flat.
    """
    sheet, protocols = (Path(path) if path else None for path in (sample_sheet, protocol_dir))
    with tempfile.TemporaryDirectory() as scratch:
        submissions, unopened = plan(as_paths(inputs, Path(scratch)), options, sheet, protocols)
        return collect(Batch(out, overwrite).analyse(submissions, unopened, skip_existing))


def load(folder: str | Path) -> list[SampleResult]:
    """The results in a sample's or a batch's folder, by name. A damaged one has `ok` false."""
    return collect(map(SampleResult.at, result_folders(Path(folder))))


def cohort(
    inputs: CohortInput | Iterable[CohortInput], *, out: str | Path | None = None, **options: Any
) -> CohortResult:
    """What recurs in results, their folders or .seg files. Options as for `cghflow cohort`."""
    parameters = parse_options(SegParameters, {"references": installed_references()} | options)
    members, paths = [], []
    for each in [inputs] if isinstance(inputs, CohortInput) else inputs:
        if not isinstance(each, SampleResult):
            paths += _sources(Path(each))
        elif not each.ok:
            warnings.warn(f"{each.name} is left out: {each.error}", stacklevel=2)
        elif each.folder:
            paths.append(each.folder)
        else:
            members.append(member_from_result(each.files, "a result in memory"))
    for whole, path in {path.resolve(): path for path in paths}.items():
        if path.is_dir():
            # Two levels tell the batches apart and keep the user's own paths out of the report.
            members.append(member_from_result(FolderFiles(path), "/".join(whole.parts[-2:])))
        else:
            members += members_from_seg(InputFile.at(path), parameters)
    files = CohortResult(summarize(members, parameters).files)
    if out:
        save_files(files, Path(out))
    return files


def _sources(path: Path) -> list[Path]:
    """A folder stands for its results, or without any for its .seg files."""
    if not path.is_dir():
        return [path]
    files = sorted([*path.glob("[!.]*.seg"), *path.glob("[!.]*.seg.gz")])
    has_results = is_result(path) or batch_folders(path)
    return files if files and not has_results else result_folders(path)
