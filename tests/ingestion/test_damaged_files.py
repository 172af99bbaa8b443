"""A damaged file gives a result or a message; one past a limit is refused before it is read."""

import gzip
import random
import zipfile

import numpy as np
import openpyxl
import pytest

from cghflow.ingestion.scan import identify
from cghflow.model.raw import Unreadable
from cghflow.tables import limits
from tests.ingestion import writers
from tests.ingestion.test_saved_forms import workbook, zipped
from tests.ingestion.writers import as_text, read_array, read_table, refusal

OPENING = b"chr\tpos\tlog2\n" + b"1\t1000000\t-0.5\n" * 400
JUNK = ["", "NA", "x", "-1", "0", "1e999", "1e300", "-1e300", '"', "#", "1,234", "chr", ":", "٣"]


def damage_rows(rows, chance):
    rows = [list(row) for row in rows]
    for _ in range(chance.choice([1, 1, 3])):
        index = chance.randrange(min(len(rows), chance.choice([12, 1000])))
        column = chance.randrange(max(map(len, rows)) or 1)
        match chance.randrange(7):
            case 0:
                rows[index][column : column + 1] = [chance.choice(JUNK)]
            case 1:
                del rows[index : index + chance.choice([1, 1000])]
            case 2:
                rows.insert(index, list(chance.choice(rows)))
            case 3:
                rows = [row[:column] + row[column + 1 :] for row in rows]
            case 4:
                junk = chance.choice(JUNK)
                for row in rows[index:]:
                    row[column : column + 1] = [junk]
            case 5:
                rows[index] = rows[index][:column]
            case 6:
                chance.shuffle(rows)
        rows = rows or [[]]
    return rows


def damage_bytes(content, chance):
    at = chance.randrange(len(content))
    noise = chance.randbytes(chance.choice([1, 20]))
    return chance.choice(
        [content[:at], content[at:], content[:at] + noise + content[at + len(noise) :]]
    )


def damaged(rows, chance):
    if chance.random() < 0.3:
        return as_text(rows)
    if chance.random() < 0.7:
        return as_text(damage_rows(rows, chance), chance.choice("\t\t,;"))
    plain = as_text(rows).encode()
    pack = chance.choice([None, None, None, zipped, lambda _: gzip.compress(plain), workbook])
    return damage_bytes(pack(rows) if pack else plain, chance)


def check_damage(folder, writer, seed):
    chance = random.Random(f"{writer.__name__} {seed}")
    array = writer()
    results = read_array(folder, array, lambda rows: damaged(rows, chance))
    identify(folder / next(iter(array.files)))
    assert results
    for result in results:
        if isinstance(result, Unreadable):
            assert any(name in result.message for name in (*array.files, "map.txt"))
            continue
        spots = result.hybridizations[0]
        assert np.isfinite(writers.log2_of(spots)).all()
        assert (spots.position >= 1).all()
        assert len(spots.probe) + sum(spots.source.dropped.values()) == spots.source.rows


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("writer", writers.WRITERS)
def test_a_result_or_a_message_that_names_the_file(tmp_path, writer):
    for seed in range(20):
        check_damage(tmp_path, writer, seed)


@pytest.mark.parametrize("writer", writers.WRITERS)
def test_a_file_cut_in_mid_row_is_refused_as_such(tmp_path, writer):
    def cut(rows):
        return as_text(rows[:-9]) + as_text([rows[-9][: len(rows[-9]) // 2]]).rstrip("\n")

    array = writer()
    array.probe_map = None
    for result in read_array(tmp_path, array, cut):
        assert isinstance(result, Unreadable)
        assert " is cut " in result.message


@pytest.mark.parametrize("lost", range(1, 7))
def test_a_file_cut_in_its_last_cell_is_refused(tmp_path, lost):
    rows = writers.ratio_table().files["a.txt"]
    text = as_text(rows, cell=lambda value: f"{value:.4f}" if isinstance(value, float) else value)
    assert "cut in mid-row" in refusal(read_table(tmp_path, text.rstrip()[:-lost]))


def test_a_cut_archive_is_refused(tmp_path):
    packed = gzip.compress(as_text(writers.ratio_table().files["a.txt"]).encode())
    assert "cut short" in refusal(read_table(tmp_path, packed[:-20]))


def test_a_row_that_lost_a_cell_is_never_shifted(tmp_path):
    rows = writers.intensity_table().files["a.txt"]
    del rows[20][3]
    assert "a.txt, line 21: the row that starts with 'P019'" in refusal(read_table(tmp_path, rows))


def test_a_bad_number_is_named_with_its_line_and_column(tmp_path):
    rows = writers.ratio_table().files["a.txt"]
    rows[20][3] = "0.3x"
    assert "line 23, column 'log2': '0.3x'" in refusal(read_table(tmp_path, [["Title"], [], *rows]))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "is empty"),
        (b"II*\0" + bytes(range(256)) * 9, "neither a text table"),
        (gzip.compress(b"a" * (limits.LINE_LENGTH + 9)), "line longer than"),
        (gzip.compress(b"\n" * 10**6), "no table in its first"),
        (b"a\tb\n" + b"0.5\t-0.5\n" * 400 + b"1" * limits.LINE_LENGTH + b"1\n", "line longer than"),
        (gzip.compress(OPENING + b"\n" * 4 * 10**6), "more empty lines"),
        (gzip.compress(OPENING + (b"1\t5\t" + b"1" * 10**6 + b"\n") * 40, 1), "cells far longer"),
        (b"S\t" * limits.COLUMNS + b"S\n", "more columns"),
    ],
    ids=["empty", "image", "one line", "blank", "late line", "late blank", "cells", "columns"],
)
def test_what_is_no_table_is_refused(tmp_path, content, words):
    assert words in refusal(read_table(tmp_path, content))


@pytest.mark.parametrize(
    ("limit", "value", "words"),
    [("PROBES", 50, "more probes"), ("SAMPLES", 0, "more samples"), ("BYTES", 1000, "unpacks to")],
)
def test_limits(tmp_path, monkeypatch, limit, value, words):
    monkeypatch.setattr(limits, limit, value)
    packed = gzip.compress(as_text(writers.ratio_table().files["a.txt"]).encode())
    assert words in refusal(read_table(tmp_path, packed))


def test_a_column_name_of_any_length_stays_a_name(tmp_path):
    name = "a" + "_" * 50_000 + "a"
    assert read_table(tmp_path, OPENING.replace(b"log2", name.encode()))[0].name == name


def test_a_stray_cell_far_away_does_not_fill_the_memory(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(tmp_path / "far.xlsx")
    assert "XFD1048576" in refusal(read_table(tmp_path, (tmp_path / "far.xlsx").read_bytes()))


def test_a_zip_of_several_files_is_not_read_in_part(tmp_path):
    with zipfile.ZipFile(tmp_path / "two.zip", "w") as archive:
        for name in "ab":
            archive.writestr(name, as_text(writers.ratio_table().files["a.txt"]))
    assert "zip of 2 files" in refusal(read_table(tmp_path, (tmp_path / "two.zip").read_bytes()))
