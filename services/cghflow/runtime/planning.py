"""From what a user names (files, folders, a sheet, options) to submissions."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from cghflow.model.builds import installed_references, load_genome
from cghflow.model.errors import InputError
from cghflow.model.files import InputFile
from cghflow.numerics.threads import core_count
from cghflow.runtime.options import Options, narrow, tidy_options
from cghflow.runtime.parameters import Parameters
from cghflow.runtime.protocol import with_protocol
from cghflow.runtime.result import SampleResult
from cghflow.runtime.sheet import Sheet, SheetRow, read_sheet
from cghflow.runtime.shelf import Shelf, barcode_at, by_name, relative_name
from cghflow.runtime.stages import INGESTION
from cghflow.runtime.submission import Submission

H = TypeVar("H")
Inputs = str | PathLike[str] | Iterable[str | PathLike[str]]
Resolve = Callable[[dict[str, Any]], Parameters]
"""A row's own options to all its parameters."""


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
        shelf, named = local_shelf(sheet, paths)
        return plan_sheet(read_sheet(InputFile.at(sheet)), shelf, resolve, named), []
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


def local_shelf(sheet: Path, inputs: Sequence[Path]) -> tuple[Shelf[Path], dict[str, Path]]:
    """With the files that the user named one by one, for each of which the sheet needs a row."""
    given = dict.fromkeys(path.resolve() for path in _files_in(inputs))
    singly = {path.resolve() for path in inputs if not path.is_dir()} - {sheet.resolve()}
    counts = Counter(path.name for path in given)
    among_inputs = by_name({path.name: path for path in given if counts[path.name] == 1})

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
        return other or beside

    candidates = given or [path.resolve() for path in _files_in([sheet.parent])]
    shelf = Shelf(candidates, named, cache(barcode_at), cache(InputFile.at))
    return shelf, {path.name: path for path in sorted(singly)}


def plan_sheet(
    sheet: Sheet, shelf: Shelf[H], resolve: Resolve, expected: dict[str, H]
) -> list[Submission]:
    """One submission per sample, or an InputError that lists all the sheet's problems."""
    found: dict[int, list[H]] = {}
    for row in (row for rows in sheet.samples for row in rows if row.files or row.barcode):
        try:
            found[row.line] = shelf.find(row)
        except InputError as error:
            if not any(line == row.line and "barcode" in text for line, text in sheet.problems):
                sheet.problems.append((row.line, str(error)))
    used = {handle for handles in found.values() for handle in handles}
    sheet.problems += [
        (0, f"no row is for {name}.") for name, handle in expected.items() if handle not in used
    ]
    shared = shared_lines(sheet, shelf, found)
    parameters = sample_parameters(sheet, resolve)
    sheet.refuse_if_wrong()
    return [
        sheet_submission(
            rows,
            [shelf.open(handle) for row in rows for handle in found[row.line]],
            parameters[rows[0].line],
            shared=rows[0].line in shared,
        )
        for rows in sheet.samples
    ]


def shared_lines(sheet: Sheet, shelf: Shelf[H], found: dict[int, list[H]]) -> set[int]:
    """The rows that share a file with another. Only a table of samples can be shared."""
    users: dict[H, list[int]] = {}
    for line, handles in found.items():
        for handle in handles:
            users.setdefault(handle, []).append(line)
    shared = {handle: lines for handle, lines in users.items() if len(lines) > 1}
    for handle, lines in shared.items():
        if barcode := shelf.barcode(handle):
            sheet.problems.append((lines[-1], f"the array {barcode} is also on line {lines[0]}."))
    return {line for lines in shared.values() for line in lines}


def sample_parameters(sheet: Sheet, resolve: Resolve) -> dict[int, Parameters]:
    """By the first line of each sample. What is wrong goes to the sheet's problems."""
    parameters = {}
    for rows in sheet.samples:
        options = {name: value for row in rows for name, value in row.options.items()}
        if len(rows) > 1:
            dyes = [row.options["test_dye"] for row in rows if "test_dye" in row.options]
            options |= {"test_dye": None, "replicate_dyes": dyes}
        try:
            parameters[rows[0].line] = resolve(options)
        except InputError as error:
            sheet.problems.append((rows[0].line, str(error)))
    return parameters


def sheet_submission(
    rows: Sequence[SheetRow], files: Sequence[InputFile], parameters: Parameters, shared: bool
) -> Submission:
    first = rows[0]
    # Where replicates differ in a column, each value comes back.
    columns = {
        heading: "; ".join(dict.fromkeys(filter(None, (row.columns[heading] for row in rows))))
        for heading in first.columns
    }
    return Submission(
        files=tuple(files),
        parameters=parameters,
        sample_id=first.sample_id,
        sample_in_file=first.sample_in_file or (first.sample_id if shared else None),
        sheet_columns=columns,
    )
