import re

import pytest

from tests.frozen.runs import CASES, FOLDER, frozen_text

_DECIMAL = re.compile(r"-?\d+\.\d+(?:e-?\d+)?")


@pytest.mark.parametrize("case", CASES)
def test_results_are_as_frozen(case):
    """If they are meant to change, run `make freeze` and read the diff."""
    now, frozen = frozen_text(case), (FOLDER / f"{case}.txt").read_text(encoding="utf-8")
    assert _DECIMAL.sub("#", now) == _DECIMAL.sub("#", frozen)
    # Another processor may round the last digit the other way.
    ours, kept = (list(map(float, _DECIMAL.findall(text))) for text in (now, frozen))
    assert ours == pytest.approx(kept, rel=1e-3, abs=1.1e-4)
