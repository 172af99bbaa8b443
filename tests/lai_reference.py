"""The original programs' outputs on the profiles of Lai et al., and our methods run beside them."""

from functools import cache

import numpy as np
import pandas as pd

from cghflow.model.profile import Profile
from cghflow.segmentation.method import Context
from cghflow.segmentation.registry import method_module, method_parameters
from tests.support import shared

PROFILES = ("lai_fig1", "gbm31_chr13", "gbm29_chr7", "coriell_05296", "coriell_13330")


@cache
def reference(name):
    return pd.read_csv(shared(f"methods/reference/{name}.tsv.gz"), sep="\t")


@cache
def every_reference():
    """The five profiles and the grid's 400 chromosomes, as the originals were given them."""
    grid = reference("lai_grid").groupby(["width", "snr", "chromosome"])
    return [*map(reference, PROFILES), *(rows for _, rows in grid)]


def profile_of(table):
    columns = {"chromosome": np.int32, "position": np.int64, "log2ratio": np.float64}
    return Profile(*(table[name].to_numpy(kind, copy=True) for name, kind in columns.items()))


def fit(method, profile, context=None, **options):
    parameters = method_parameters(method, options)
    return method_module(method).fit(profile, parameters, context or Context())
