"""Small profiles with known changes, and the segmentation stage run on them."""

import numpy as np
import pandas as pd
import pyarrow as pa

from cghflow.model.profile import Profile
from cghflow.model.sample import Sample
from cghflow.references.builds import load_genome
from cghflow.segmentation.parameters import SegmentationParameters
from cghflow.segmentation.stage import segment
from tests.support import shared

MB = 1_000_000


def analyse(profile, method="strata", genome=None, **parameters):
    sample = Sample(name="sample", genome=genome, probe=pa.array([]), profile=profile)
    return segment(sample, method, SegmentationParameters(**parameters))


def planted(*changes, sd=0.12, seed=0, chromosomes=24, spacing=200_000):
    """Even probes on hg19. A change is (chromosome, from Mb, to Mb, log2); later ones win."""
    lengths = load_genome("hg19").lengths
    places = [np.arange(100_000, lengths[code], spacing) for code in range(1, chromosomes + 1)]
    chromosome = np.repeat(np.arange(1, chromosomes + 1, dtype=np.int32), list(map(len, places)))
    position = np.concatenate(places)
    log2 = np.zeros(position.size)
    for code, start, end, level in changes:
        log2[(chromosome == code) & (position >= start * MB) & (position <= end * MB)] = level
    return Profile(
        chromosome, position, log2 + np.random.default_rng(seed).normal(0, sd, log2.size)
    )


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
