import numpy as np

from cghflow.model.profile import Panel, Profile
from cghflow.numerics.panel import align_panel


def test_probes_are_matched_by_place_and_those_at_one_place_in_order():
    log2 = np.arange(10.0).reshape(2, 5)
    panel = Panel(("a", "b"), np.int32([1, 1, 1, 2, 2]), np.array([5, 7, 7, 5, 9]), log2)
    profile = Profile(np.int32([1, 1, 1, 2, 2, 3]), np.array([7, 7, 7, 5, 9, 1]), np.zeros(6))
    expected = [[1, 2, np.nan, 3, 4, np.nan], [6, 7, np.nan, 8, 9, np.nan]]
    np.testing.assert_array_equal(align_panel(panel, profile), expected)
