"""Small profiles with known changes, and the segmentation stage run on them."""

import numpy as np
import pandas as pd
import pyarrow as pa

from cghflow.annotation.stage import annotate
from cghflow.centralization.stage import centralize
from cghflow.model.profile import Profile
from cghflow.model.sample import Sample
from cghflow.pipeline.parameters import check_parameters
from cghflow.segmentation.parameters import SegmentationParameters
from cghflow.segmentation.stage import call, segment
from tests.genomes import grid, plant
from tests.support import shared

MB = 1_000_000


def sample_of(profile, genome=None, **fields):
    return Sample(name="sample", genome=genome, probe=pa.array([]), profile=profile, **fields)


def analyse(profile, method="strata", genome=None, **parameters):
    sample = sample_of(profile, genome)
    chosen = SegmentationParameters(**parameters)
    return call(sample, segment(sample, method, chosen), chosen)


def analysed(profile, genome=None, sources=(), **options):
    """From centralization to annotation."""
    parameters = check_parameters(options)
    sample = centralize(sample_of(profile, genome, sources=sources), parameters)
    return annotate(
        sample, call(sample, segment(sample, "strata", parameters), parameters), parameters
    )


def planted(*changes, sd=0.12, seed=0, chromosomes=24, spacing=200_000):
    """Even probes on hg19. A change is (chromosome, from Mb, to Mb, log2); later ones win."""
    in_bp = [(code, start * MB, end * MB, level) for code, start, end, level in changes]
    return plant(in_bp, grid(spacing, range(1, chromosomes + 1)), sd, seed).profile


def with_log2(profile, log2):
    return Profile(profile.chromosome, profile.position, log2)


def real_profile(path, chromosome="chromosome", position="position", log2="log2ratio", unit=1):
    table = pd.read_csv(shared(path), sep="\t").dropna(subset=[log2, position])
    table = table.sort_values([chromosome, position], kind="stable")
    return Profile(
        np.array(table[chromosome], dtype=np.int32),
        np.array(table[position] * unit, dtype=np.int64),
        np.array(table[log2], dtype=np.float64),
    )
