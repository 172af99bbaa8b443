import numpy as np
import pandas as pd
import pytest

from cghflow.evaluation import lai
from cghflow.evaluation.roc import roc_curve
from tests.support import shared


def test_area_is_the_share_of_rightly_ordered_pairs():
    random = np.random.default_rng(0)
    altered = random.random(300) < 0.3
    score = np.round(random.normal(altered.astype(float)), 1)
    difference = score[altered, None] - score[~altered]
    assert roc_curve(score, altered).area == pytest.approx((np.sign(difference).mean() + 1) / 2)


def test_the_grid_and_its_scores_agree_with_the_reference():
    table = pd.read_csv(shared("methods/reference/lai_grid.tsv.gz"), sep="\t")
    grid = lai.simulate_grid(chromosomes=25)
    curves = {}
    for cell, rows in table.groupby(["width", "snr"]):
        truth = rows["truth"].to_numpy().reshape(25, 100)
        np.testing.assert_array_equal(grid[cell].truth, truth)
        curves[cell] = lai.score_cell(rows["dnacopy"].to_numpy().reshape(25, 100), truth)
    assert curves[5, 2].area == pytest.approx(0.786, abs=5e-4)
    assert lai.mean_area(curves) == pytest.approx(0.911, abs=5e-4)


def test_aberrations_anywhere_take_every_place_and_both_signs():
    log2, truth = lai.simulate_grid(1, 400, anywhere=True)[40, 2]
    assert set(truth.sum(axis=1)) == {-20, 20}
    assert truth[:, 0].any() and truth[:, -1].any()
    assert np.std(log2 - truth) == pytest.approx(0.25, abs=0.005)
    assert lai.score_cell(truth, truth).area == 1
