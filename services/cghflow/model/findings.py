"""What a stage has to tell the user about a sample."""

from typing import Literal

from msgspec import Struct

Severity = Literal["note", "warning", "review", "fail"]


class Finding(Struct, frozen=True):
    """A note records an assumption. `review` and `fail` also bound the QC verdict."""

    code: str
    """Stable, for programs: `short_file`, `ambiguous_baseline`."""
    severity: Severity
    message: str


def possible_dye_swap(sign: str) -> Finding:
    """For a sign that ratios alone can give."""
    message = (
        f"Test and reference may be swapped: {sign}. Check --test-dye, or give --invert for a "
        "table of ratios."
    )
    return Finding("possible_dye_swap", "review", message)
