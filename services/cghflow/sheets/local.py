"""From what a user names (files, folders, a sheet, options) to submissions."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

from cghflow.model.errors import InputError
from cghflow.model.files import InputFile
from cghflow.numerics.threads import core_count
from cghflow.pipeline.options import Options, narrow, tidy_options
from cghflow.pipeline.parameters import Parameters
from cghflow.pipeline.protocol import with_protocol
from cghflow.pipeline.result import SampleResult
from cghflow.pipeline.stages import INGESTION
from cghflow.pipeline.submission import Submission
from cghflow.references.builds import installed_references, load_genome
from cghflow.sheets.matching import ArrayFiles, barcode_at, by_name, relative_name
from cghflow.sheets.planning import plan_sheet
from cghflow.sheets.reading import read_sheet

Inputs = str | PathLike[str] | Iterable[str | PathLike[str]]


def plan(
    inputs: Inputs, options: Options, sheet: Path | None = None, protocol_dir: Path | None = None
) -> tuple[list[Submission], list[SampleResult]]:
    """The submissions for local files, and the inputs that could not be opened."""
    given, beneath = tidy_options(Parameters, options), {"references": installed_references()}

    def resolve(row: dict[str, Any]) -> Parameters:
        parameters = with_protocol(given | row, protocol_dir, beneath)
        if parameters.genome:
            load_genome(parameters.genome, parameters.references)
        return parameters

    parameters, paths = resolve({}), as_paths(inputs)
    if sheet:
        arrays, named = local_arrays(sheet, paths)
        return plan_sheet(read_sheet(InputFile.at(sheet)), arrays, resolve, named), []
    files, unopened = open_files(paths)
    groups = group_arrays(files, parameters)
    return [Submission(files=group, parameters=parameters) for group in groups], unopened


def as_paths(inputs: Inputs) -> list[Path]:
    return [Path(inputs)] if isinstance(inputs, str | PathLike) else list(map(Path, inputs))


def open_files(paths: Sequence[Path]) -> tuple[list[InputFile], list[SampleResult]]:
    def open_file(path: Path) -> InputFile | SampleResult:
        try:
            return InputFile.at(path)
        except InputError as error:
            return SampleResult(path.name, error=str(error))

    found = list(dict.fromkeys(_files_in(paths)))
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
    from cghflow.ingestion.stage import group_files

    return group_files(files, narrow(parameters, INGESTION.parameters))


def _files_in(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        if path.is_dir():
            yield from sorted(p for p in path.iterdir() if p.is_file() and p.name[0] != ".")
        else:
            yield path


def local_arrays(sheet: Path, inputs: Sequence[Path]) -> tuple[ArrayFiles[Path], dict[str, Path]]:
    """With the files that the user named one by one, for each of which the sheet needs a row."""
    # A link goes by its own name, as the user sees it.
    given = {path.resolve(): path.name for path in _files_in(inputs)}
    singly = {path.resolve(): path for path in inputs if not path.is_dir()}
    singly.pop(sheet.resolve(), None)
    counts = Counter(given.values())
    among_inputs = by_name({name: path for path, name in given.items() if counts[name] == 1})

    @cache
    def in_folder(folder: Path) -> Callable[[str], Path | None]:
        return by_name(
            {path.name: path.resolve() for path in _files_in([folder]) if path.is_file()}
        )

    def named(written: str) -> Path | None:
        relative = Path(relative_name(written))
        beside = in_folder((sheet.parent / relative).parent)(relative.name)
        other = among_inputs(relative.name)
        # `day2/a.txt` is not the `a.txt` of some other folder, unless the user gave that very file.
        if beside in given or (len(relative.parts) > 1 and other not in singly):
            return beside
        if counts[relative.name] > 1:
            raise InputError(f"several inputs are named {relative.name!r}; write its folder too.")
        return other or beside

    candidates = given or [path.resolve() for path in _files_in([sheet.parent])]
    arrays = ArrayFiles(candidates, named, cache(barcode_at), cache(InputFile.at))
    return arrays, {
        path.name if counts[path.name] == 1 else str(file): file for file, path in singly.items()
    }
