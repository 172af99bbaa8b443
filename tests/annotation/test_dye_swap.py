import pytest
from msgspec.structs import replace

from cghflow.model.chromosomes import X, Y
from cghflow.model.fit import Sexes
from tests.annotation.cases import END, MB, analyse, case, codes
from tests.annotation.real_swaps import suspected_swaps

TUMOURS = {
    "amplified ERBB2": [(17, 37_500_000, 38_200_000, 3.0)],
    "deleted CDKN2A": [(9, 21_500_000, 22_500_000, -2.5)],
    "carcinoma": [
        *((code, start * MB, END, 0.4) for code, start in ((1, 145), (8, 48), (20, 30))),
        *((code, 0, end * MB, -0.5) for code, end in ((8, 43), (17, 22), (18, 80))),
    ],
}


def suspected(events, sample_sex=None, reference_sex=None):
    sample, fit = case(events)
    sexes = Sexes(
        sample=sample_sex or "female",
        sample_source="declared" if sample_sex else "inferred",
        reference=reference_sex or "male",
        reference_source="declared" if reference_sex else "inferred",
    )
    analysis = analyse(sample, replace(fit, sexes=sexes))
    assert ("possible_dye_swap" in codes(analysis)) == (analysis.quality.verdict == "review")
    return "possible_dye_swap" in codes(analysis)


@pytest.mark.parametrize("tumour", TUMOURS)
def test_a_tumour_is_suspected_only_when_mirrored(tumour):
    assert not suspected(TUMOURS[tumour])
    assert suspected([(*place, -log2) for *place, log2 in TUMOURS[tumour]])


@pytest.mark.parametrize(
    "events",
    [
        [(code, 0, END, 0.5) for code in (4, 6, 10, 14, 17, 18, 21, 22)],  # hyperdiploid leukaemia
        [(code, 0, END, -0.8) for code in (1, 2, 3, 5, 7, 20)],  # hypodiploid
        [(13, 48 * MB, 50 * MB, 2.0), (17, 37_500_000, 38_200_000, 3.0)],  # RB1 as a passenger
        [(2, 15 * MB, 17 * MB, -1.0)],  # one copy of MYCN
    ],
)
def test_unusual_tumours_are_not_suspected(events):
    assert not suspected(events)


@pytest.mark.parametrize(
    ("x", "y", "sample", "reference", "expected"),
    [
        (-0.7, 1.2, "female", "male", True),
        (0.7, -1.2, "male", "female", True),
        (-0.7, 1.2, "female", None, True),
        (-0.7, 1.2, None, "male", True),
        (0.7, -1.2, "female", "male", False),
        (-0.7, 1.2, "male", "female", False),
        (-0.7, 1.2, None, None, False),
        (0.7, -1.2, "male", None, False),  # a man's tumour that gained X and lost Y
        (0.7, -1.2, "male", "male", False),
        (-0.7, -1.2, "female", "male", False),
    ],
)
def test_declared_sexes_expose_a_swap(x, y, sample, reference, expected):
    assert suspected([(X, 0, END, x), (Y, 0, END, y)], sample, reference) == expected


def test_real_breast_lines_are_suspected_only_when_mirrored():
    lines, as_measured, mirrored = suspected_swaps(
        "breast-lines-neve2006/NeveCGH.zip", genome="hg16", position_unit="kb"
    )
    assert (lines, as_measured) == (53, 0)
    assert mirrored >= 8
