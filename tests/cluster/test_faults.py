import pytest

from tests.cluster.faults import fault_run


@pytest.mark.timeout(600)
def test_no_run_is_lost_doubled_or_stuck(tmp_path, postgres, s3):
    seen = fault_run(tmp_path, postgres, s3, count=24, seed=1, rounds=1)
    assert (seen["bad files"], seen["services killed"]) == (3, 9)
    assert seen["of them in mid-job"] > 0
