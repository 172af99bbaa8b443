"""The reader of small tables, and numbers as people write them."""

import numpy as np
import pytest

from cghflow.model.arrow import as_strings
from cghflow.model.files import InputFile
from cghflow.tables.numbers import NotANumber, parse_numbers
from cghflow.tables.rows import find_header, read_rows


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", ["\t", ",", ";"])
def test_cells_stay_text_and_keep_their_line(tmp_path, separator, encoding):
    lines = ["Run 12", "", "Sample ID|File", '007| "a, b; c"', "|", "Müller|1E5"]
    path = tmp_path / "sheet"
    path.write_bytes("\r\n".join(lines).replace("|", separator).encode(encoding))
    rows = read_rows(InputFile.at(path))
    assert rows[2:] == [(4, ["007", "a, b; c"]), (6, ["Müller", "1E5"])]
    assert find_header(rows, lambda keys: "sampleid" in keys).line == 3


@pytest.mark.parametrize(
    ("cells", "mark", "expected"),
    [
        (["1,234", "0,5"], None, [1.234, 0.5]),
        (["1,234", "1,234,567"], None, [1234, 1234567]),
        (["1.234", "987"], ",", [1234, 987]),
        (["1.234", "0.987"], ",", [1.234, 0.987]),
        (["1,234", "987"], ".", [1234, 987]),
        (
            ["1 234,5", "1'000", "\u22122,5E-1", "n/a", "inf"],
            None,
            [1234.5, 1e3, -0.25, None, None],
        ),
    ],
)
def test_the_column_then_the_table_settles_the_decimal_mark(cells, mark, expected):
    np.testing.assert_array_equal(parse_numbers(as_strings(cells), mark), np.array(expected, float))


@pytest.mark.parametrize("cells", [["1", "1,234"], ["0.5", "1,234", "0,5"], ["1", "1.2.3"]])
def test_a_doubtful_number_is_not_guessed(cells):
    with pytest.raises(NotANumber) as raised:
        parse_numbers(as_strings(cells), None)
    assert raised.value.index == 1
