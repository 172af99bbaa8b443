import pytest

from tests.annotation.cases import MB, analyse, case, codes
from tests.annotation.real_swaps import suspected_swaps

TUMOURS = {
    "amplified ERBB2": [(17, 37_500_000, 38_200_000, 3.0)],
    "deleted CDKN2A": [(9, 21_500_000, 22_500_000, -2.5)],
}


def suspected(events):
    analysis = analyse(*case(events))
    assert ("possible_dye_swap" in codes(analysis)) == (analysis.quality.verdict == "review")
    return "possible_dye_swap" in codes(analysis)


@pytest.mark.parametrize("tumour", TUMOURS)
def test_a_tumour_is_suspected_only_when_mirrored(tumour):
    assert not suspected(TUMOURS[tumour])
    assert suspected([(*place, -log2) for *place, log2 in TUMOURS[tumour]])


@pytest.mark.parametrize(
    "events",
    [
        [(13, 48 * MB, 50 * MB, 2.0), (17, 37_500_000, 38_200_000, 3.0)],  # RB1 as a passenger
        [(2, 15 * MB, 17 * MB, -1.0)],  # one copy of MYCN
    ],
)
def test_unusual_tumours_are_not_suspected(events):
    assert not suspected(events)


def test_real_breast_lines_are_suspected_only_when_mirrored():
    lines, as_measured, mirrored = suspected_swaps(
        "breast-lines-neve2006/NeveCGH.zip", genome="hg16", position_unit="kb"
    )
    assert (lines, as_measured) == (53, 0)
    assert mirrored >= 40
