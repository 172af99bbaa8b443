"""From what a user names (files, folders, DataFrames) to the files that are read together."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from os import PathLike
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.csv
lazy import pandas as pd

from cghflow.model.errors import InputError
from cghflow.model.files import InputFile
from cghflow.numerics.threads import core_count
from cghflow.pipeline.parameters import Parameters
from cghflow.pipeline.result import SampleResult
lazy from cghflow.ingestion.stage import group_files

type Input = str | PathLike[str] | pd.DataFrame
type Inputs = Input | Iterable[Input]


def as_paths(inputs: Inputs, scratch: Path) -> list[Path]:
    """A DataFrame is saved as a table in `scratch`, so that it is read as any file is."""
    one = isinstance(inputs, str | PathLike) or hasattr(inputs, "columns")
    given: list[Any] = [inputs] if one else list(inputs)  # type: ignore[arg-type]
    return [
        Path(each) if isinstance(each, str | PathLike) else _saved(each, scratch / str(number))
        for number, each in enumerate(given)
    ]


def _saved(frame: object, folder: Path) -> Path:
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"Give paths or pandas DataFrames, not a {type(frame).__name__}.")
    # An index without a name holds either the probes' names or mere row numbers.
    if any(frame.index.names) or not pd.api.types.is_numeric_dtype(frame.index):
        names = [name or "probe" for name in frame.index.names]
        frame = frame.reset_index(names=names, drop=set(names) <= set(frame.columns))
    columns = (c if c.dtype.kind in "iuf" else c.astype("string") for _, c in frame.items())
    table = pa.Table.from_arrays(list(map(pa.array, columns)), list(map(str, frame.columns)))
    folder.mkdir()
    pyarrow.csv.write_csv(table, folder / "frame.tsv", pyarrow.csv.WriteOptions(delimiter="\t"))
    return folder / "frame.tsv"


def open_files(paths: Sequence[Path]) -> tuple[list[InputFile], list[SampleResult]]:
    def open_file(path: Path) -> InputFile | SampleResult:
        try:
            return InputFile.at(path)
        except InputError as error:
            return SampleResult(path.name, error=str(error))

    found = list(dict.fromkeys(files_in(paths)))
    if not found:
        raise InputError("Give an array file, a folder that holds some, or --sample-sheet.")
    with ThreadPoolExecutor(core_count()) as pool:
        opened = list(pool.map(open_file, found))
    files = [each for each in opened if isinstance(each, InputFile)]
    return files, [each for each in opened if isinstance(each, SampleResult)]


def group_arrays(files: Sequence[InputFile], parameters: Parameters) -> list[tuple[InputFile, ...]]:
    """The files that are read together."""
    # A sample that is asked for by name need only be in one of the files.
    if len(files) < 2 or parameters.samples:
        return [tuple(files)] if files else []

    return group_files(files, parameters)


def files_in(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        if path.is_dir():
            yield from sorted(p for p in path.iterdir() if p.is_file() and p.name[0] != ".")
        else:
            yield path
