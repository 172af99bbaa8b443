import numpy as np
import pytest

from cghflow.cli.evaluate_normalization import command
from cghflow.evaluation.chen import curve_distance


def test_the_score_is_the_distance_at_right_angles():
    x, line = np.linspace(2, 8, 50), np.linspace(0, 10, 4)
    assert curve_distance(x, x + 0.2, line, line) == pytest.approx(0.2 / np.sqrt(2))


def test_the_experiment_ranks_the_curves_as_the_paper_does(tmp_path, capsys):
    command(tmp_path, replicates=4, probes=[40_000])
    rows = [line.split("\t") for line in (tmp_path / "normalization.tsv").read_text().splitlines()]
    curved = {row[2]: float(row[4]) for row in rows if row[1] == "nonlinear"}
    assert curved["refined"] < curved["spline"] < curved["line"] / 2 < curved["lowess"] / 2
    assert "| 40,000 | noisy |" in capsys.readouterr().out
    assert (tmp_path / "normalization.png").read_bytes().startswith(b"\x89PNG")
