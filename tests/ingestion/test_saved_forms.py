"""Every format, saved as people and spreadsheets save it, gives the known array."""

import bz2
import csv
import gzip
import io
import lzma
import zipfile

import openpyxl
import pytest

from tests.ingestion import writers
from tests.ingestion.writers import Chromosome, Heading, as_text, assert_known, only, read_array


def cells(kind, change, **how):
    return lambda rows: as_text(
        rows, cell=lambda value: change(value) if isinstance(value, kind) else str(value), **how
    )


def grouped(thousands, decimal):
    marks = str.maketrans({",": thousands, ".": decimal})
    return lambda number: f"{number:,}".translate(marks) if "e" not in str(number) else number


def padded(rows):
    """A spreadsheet gives every row the width of the widest."""
    width = max(map(len, rows))
    return [[*row, *[""] * (width - len(row))] for row in rows]


def zipped(rows):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("folder/data.txt", as_text(rows))
        archive.writestr("__MACOSX/folder/._data.txt", "resource fork")
    return content.getvalue()


def workbook(rows):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append([str(value) if isinstance(value, str) else value for value in row])
    book.save(content)
    return content.getvalue()


def with_gaps(rows):
    return [[], *rows[:-9], [], *rows[-9:], [], []]


FORMS = {
    "clean": as_text,
    "commas": lambda rows: as_text(rows, ","),
    "decimal commas": cells(float, lambda value: str(value).replace(".", ","), separator=";"),
    "quoted decimal commas": cells(float, lambda v: str(v).replace(".", ","), separator=","),
    "thousands": cells(int | float, grouped(",", "."), separator=","),
    "German thousands": cells(int | float, grouped(".", ","), separator=";"),
    "French thousands": cells(int | float, grouped("\u00a0", ","), separator=";"),
    "minus signs": cells(float, lambda value: str(value).replace("-", "\u2212")),
    "byte-order mark": lambda rows: as_text(rows).encode("utf-8-sig"),
    "UTF-16": lambda rows: as_text(rows, line_end="\r\n").encode("utf-16"),
    "Windows title": lambda rows: as_text([["Mesures de Müller, µg"], [], *rows]).encode("cp1252"),
    "old Mac": lambda rows: as_text(rows, line_end="\r"),
    "no last line end": lambda rows: as_text(rows).rstrip("\n"),
    "quotes": lambda rows: as_text(rows, ",", quoting=csv.QUOTE_ALL),
    "padded titles": lambda rows: as_text(padded([["Results"], ["Date", "2020"], [], *rows]), ";"),
    "empty rows": lambda rows: as_text(with_gaps(rows)),
    "padded empty rows": lambda rows: as_text(padded(with_gaps(rows)), ","),
    "trailing separators": lambda rows: as_text([[*row, ""] for row in rows]),
    "stray spaces": cells(object, lambda value: f" {value} "),
    "upper case": cells(Heading, str.upper),
    "lower case": cells(Heading | Chromosome, str.lower),
    "Chr01": cells(Chromosome, lambda c: "Chr" + (n := c.lstrip("chrCHR")).zfill(1 + n.isdigit())),
    "gzip": lambda rows: gzip.compress(as_text(rows).encode()),
    "bzip2": lambda rows: bz2.compress(as_text(rows).encode()),
    "xz": lambda rows: lzma.compress(as_text(rows).encode(), preset=0),
    "zip": zipped,
    "xlsx": workbook,
}


@pytest.mark.parametrize("writer", writers.WRITERS)
def test_every_form_gives_the_known_array(tmp_path, subtests, writer):
    array = writer()
    clean = only(read_array(tmp_path, array))
    for name, form in FORMS.items():
        with subtests.test(name):
            sample = only(read_array(tmp_path, array, form))
            assert sample.name == "a"
            assert sample.hybridizations[0].source.format == array.format
            assert_known(sample.hybridizations[0])
            assert (sample.genome, sample.findings) == (clean.genome, clean.findings)


def test_the_sheet_with_the_table_is_found_or_chosen(tmp_path):
    book = openpyxl.load_workbook(io.BytesIO(workbook(writers.ratio_table().files["a.txt"])))
    book.create_sheet("Notes", 0).append(["Scanned on Monday"])
    book.save(tmp_path / "book.xlsx")
    content = (tmp_path / "book.xlsx").read_bytes()
    sample = only(writers.read_table(tmp_path, content))
    assert_known(sample.hybridizations[0])
    assert "other_sheets" in writers.codes(sample)
    assert "Notes, Sheet" in writers.refusal(writers.read_table(tmp_path, content, worksheet="x"))


@pytest.mark.parametrize(
    "word",
    ["", "NA", "n/a", "#N/A", "NaN", "null", "None", "-", ".", "?", "#NUM!", "#DIV/0!", "Inf"],
)
def test_words_for_missing_are_dropped_and_counted(tmp_path, word):
    array = writers.ratio_table()
    array.files["a.txt"][1][3] = word
    spots = writers.spots_of(read_array(tmp_path, array))
    assert spots.source.dropped == {"missing": 1}
    assert_known(spots, writers.PROBES[1:])


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *((name, "utf-8") for name in ("../x", "=1+1", "試料 1", "عينة", "007", "3", "a,b", "1.5")),
        *((name, "cp1252") for name in ("Müller", "Échantillon 1", "Søren", "Straße", "5 µg")),
        ("Образец", "utf-8"),
        ("é", "utf-8"),
        ("样本", "utf-16"),
    ],
)
def test_sample_names_survive(tmp_path, name, encoding):
    array = writers.ratio_table()
    array.files["a.txt"][0][3] = name
    results = read_array(tmp_path, array, lambda rows: as_text(rows, ",").encode(encoding))
    assert only(results).name == name
