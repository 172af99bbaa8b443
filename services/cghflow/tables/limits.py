"""The largest input that is read. Anything beyond is refused as soon as that is known."""

BYTES = 8 << 30
"""Of one file, after decompression."""
WORKBOOK_BYTES = 512 << 20
"""A workbook is held in memory whole, so its limits are lower."""
WORKBOOK_CELLS = 30_000_000
LINE_LENGTH = 2 << 20
HEADER_LINES = 20_000
PROBES = 10_000_000
SAMPLES = 10_000
COLUMNS = 50_000
EMPTY_LINES = 2_000_000
"""In a run; a spreadsheet may save its million unused rows."""
CELL_LENGTH = 256
"""On average, in the columns that are read."""
NAME_LENGTH = 300
"""A longer column name is not searched for a meaning, which takes quadratic time."""
