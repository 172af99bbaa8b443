"""Which way round an array is: by the user, the file, or else the channels themselves."""

from typing import NamedTuple

from cghflow.ingestion.brightness import DyeEvidence
from cghflow.ingestion.reading import Reading
from cghflow.model.findings import Finding
from cghflow.model.raw import Dye

_CERTAIN_ODDS = 6.0
"""An array that is turned round on less goes to review."""


class Orientation(NamedTuple):
    dye: Dye | None
    source: str
    swapped: bool
    """The file's numerator is the reference."""
    odds: float | None = None
    findings: tuple[Finding, ...] = ()


def of_ratios(reading: Reading, given: Dye | None, invert: bool, name: str) -> Orientation:
    stated = _stated(reading, given)
    if stated.source == "default" and not reading.two_colour:
        stated = Orientation(None, "assumed", False)
    if stated.swapped and reading.test_dye is None and not invert:
        message = (
            f"The ratios of {name} were taken as Cy5 over Cy3 and inverted, because the test "
            "dye is cy3. If they already are test over reference, give no test dye."
        )
        return stated._replace(findings=(Finding("ratios_inverted", "warning", message),))
    return stated._replace(source="user", swapped=not stated.swapped) if invert else stated


def of_channels(
    reading: Reading, given: Dye | None, evidence: DyeEvidence, name: str
) -> Orientation:
    """`evidence` is that the file's numerator is the test."""
    stated = _stated(reading, given)
    odds = -evidence.own if stated.swapped else evidence.own
    if stated.source != "default":
        message = (
            f"Test and reference may be swapped: in {name} it is the reference whose brightness "
            "follows the copy number. The calls follow what was stated. Check --test-dye, or "
            "which column is the test's."
        )
        against = [Finding("possible_dye_swap", "review", message)] * (
            evidence.decisive and odds < 0
        )
        return stated._replace(odds=odds, findings=tuple(against))
    silent = f"{name} does not say which dye is the test"
    if not evidence.decisive:
        message = (
            f"{silent}; Cy5 was assumed. If it is Cy3, gains and losses are reversed: "
            "give --test-dye cy3."
        )
        return stated._replace(odds=odds, findings=(Finding("test_dye_assumed", "note", message),))
    dye: Dye = "cy5" if odds > 0 else "cy3"
    message = (
        f"{silent}. {dye.capitalize()} was used, since that channel's brightness follows the copy "
        f"number (log odds {abs(odds):.0f}). --test-dye overrides this."
    )
    told = Finding("test_dye_from_data", "review" if -_CERTAIN_ODDS < odds < 0 else "note", message)
    return Orientation(dye, "data", reading.numerator_dye != dye, abs(odds), (told,))


def _stated(reading: Reading, given: Dye | None) -> Orientation:
    dye, source = given or reading.test_dye, "user" if given else "header"
    if dye is None:
        dye, source = ("cy5", "default") if reading.numerator_dye else (None, "columns")
    return Orientation(dye, source, reading.numerator_dye not in (None, dye))
