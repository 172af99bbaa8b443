import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread
from typer.testing import CliRunner

from cghflow.cli.main import build_app
from cghflow.evaluation import lai
from cghflow.evaluation.lai_figures import stacked_fits
from cghflow.model.errors import InputError


def evaluate(*arguments):
    arguments = ["evaluate", "segmentation", *map(str, arguments)]
    run = CliRunner().invoke(build_app("evaluate"), arguments, catch_exceptions=False)
    assert run.exit_code == 0, run.output
    return run.output


@pytest.fixture
def table(tmp_path):
    log2 = np.random.default_rng(0).normal(0, 0.2, 200)
    rows = {"chromosome": np.repeat([1, 7], 100), "position": np.arange(1, 201) * 500_000}
    pd.DataFrame(rows | {"log2": log2}).to_csv(tmp_path / "a$^$.csv", index=False)
    return tmp_path / "a$^$.csv"


def test_repeats_the_papers_simulation(tmp_path):
    methods = ["--method", "lowess", "--method", "ace", "--method-option", "lowess.window=20"]
    output = evaluate("--out", tmp_path, "--replicates", 5, "--seed", 3, *methods)
    areas = pd.read_csv(tmp_path / "areas.tsv", sep="\t", index_col="method")
    curves = lai.score_grid(lai.simulate_grid(3, 5), lai.estimator("lowess", {"window": 20}))
    assert areas.shape == (2, 17)
    assert areas.loc["lowess", "5/1"] == pytest.approx(curves[5, 1].area, abs=6e-4)
    assert f"{lai.mean_area(curves):.3f}" in output
    for name in ("roc.png", "five-aberrations.png"):
        assert imread(tmp_path / name).std() > 0.05


def test_draws_a_profile(table, tmp_path):
    evaluate(table, "--out", tmp_path / "out", "--method", "wavelet", "--chromosome", "chr7")
    (figure,) = (tmp_path / "out").glob("*.png")
    assert imread(figure).std() > 0.05
    with pytest.raises(InputError, match="no probes on chromosome '9'"):
        evaluate(table, "--out", tmp_path, "--chromosome", 9)


def test_each_panel_shows_its_own_method():
    log2, truth = lai.simulate_five_aberrations()
    fits = {"cbs": truth, "lowess": truth / 2}
    panels = stacked_fits(lai.one_chromosome(log2), fits, "title").axes
    for panel, (method, fitted) in zip(panels, fits.items(), strict=True):
        assert panel.get_ylabel() == method
        np.testing.assert_array_equal(panel.lines[-1].get_ydata(), fitted)
