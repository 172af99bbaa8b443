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
