"""Finding the array that a row of a sample sheet means, by file name or by barcode."""

from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path, PureWindowsPath

from cghflow.model.errors import InputError
from cghflow.model.files import InputFile
from cghflow.sheets.reading import SheetRow
lazy from cghflow.ingestion.scan import read_barcode, subarray_of


class Missing(InputError):
    """The file is not there. In a watched folder, it may still come."""


class ArrayFiles[H]:
    """Candidate files, wherever they lie. `H` is a handle that costs nothing until opened."""

    def __init__(
        self,
        handles: Iterable[H],
        named: Callable[[str], H | None],
        barcode: Callable[[H], str | None],
        open_file: Callable[[H], InputFile],
        fetch: Callable[[H], InputFile] | None = None,
    ) -> None:
        """`fetch` gives a local copy, where `open_file` does not."""
        self._handles, self.named = handles, named
        self.barcode, self.open, self.local = barcode, open_file, fetch or open_file

    @cached_property
    def _by_slide(self) -> dict[str, list[tuple[str, H]]]:
        slides: dict[str, list[tuple[str, H]]] = {}
        for handle in self._handles:
            if barcode := self.barcode(handle):
                slides.setdefault(barcode.partition("_")[0], []).append((barcode, handle))
        return slides

    def find(self, row: SheetRow) -> list[H]:
        if not row.files:
            return [self._by_barcode(row)]
        found = []
        for name in row.files:
            if (handle := self.named(name)) is None:
                raise Missing(f"there is no file {name!r}.")
            if row.barcode and (barcode := self.barcode(handle)) and not _fits(barcode, row):
                raise InputError(f"{name} has the barcode {barcode}, which is not this row's.")
            found.append(handle)
        return found

    def fitting(self, row: SheetRow) -> list[H]:
        """The files that have the row's barcode."""
        on_slide = self._by_slide.get(row.barcode.partition("_")[0], [])
        return [handle for barcode, handle in on_slide if _fits(barcode, row)]

    def _by_barcode(self, row: SheetRow) -> H:
        fitting = self.fitting(row)
        if not fitting:
            subarray = f" and the subarray {row.subarray}" if row.subarray else ""
            raise Missing(f"no file has the barcode {row.barcode}{subarray}.")
        # Even one file will not do: it may be only the first of its slide to have arrived.
        if not row.subarray and "_" not in row.barcode and "_" in (self.barcode(fitting[0]) or ""):
            raise InputError(f"give the subarray of {row.barcode}; 1 if the slide has only one.")
        files = {file.sha256: file.name for file in map(self.open, fitting)}
        if len(files) > 1:
            names = " and ".join(sorted(files.values()))
            raise InputError(f"{names} differ but have this barcode; name the file to use.")
        return fitting[0]


def _fits(barcode: str, row: SheetRow) -> bool:
    slide, _, place = barcode.partition("_")
    row_slide, _, row_place = row.barcode.partition("_")
    spellings = {"", place, str(subarray_of(barcode) or "") if place else "1"}
    return slide == row_slide and {row_place, row.subarray.lstrip("0")} <= spellings


def relative_name(written: str) -> str:
    """A sheet's file name with forward slashes. Of a path on another machine, only the name."""
    path = PureWindowsPath(written)
    return path.name if path.drive else path.as_posix()


def by_name[H](handles: dict[str, H]) -> Callable[[str], H | None]:
    """Finds a name as it is written, else its last part, else that in any letter case."""
    folded: dict[str, list[H]] = {}
    for name, handle in handles.items():
        folded.setdefault(name.casefold(), []).append(handle)

    def named(written: str) -> H | None:
        last = PureWindowsPath(written).name
        alike = folded.get(last.casefold(), [])
        exact = handles.get(written) or handles.get(last)
        return exact or (alike[0] if len(alike) == 1 else None)

    return named


def barcode_at(path: Path) -> str | None:
    try:
        return read_barcode(path)
    except InputError, OSError:
        return None
