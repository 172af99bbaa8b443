"""Samples with exact, known fits, so that annotation is tested apart from segmentation."""

from itertools import pairwise

import numpy as np

from cghflow.annotation.parameters import AnnotationParameters
from cghflow.annotation.stage import annotate
from cghflow.model.arrow import as_strings
from cghflow.model.files import InputFile
from cghflow.model.fit import Call, Fit, Segments
from cghflow.model.parameters import FOCAL_BASES
from cghflow.model.sample import Sample
from tests.genomes import grid, plant

MB = 1_000_000
END = 300 * MB


def case(events=(), probes=None, *, genome="hg19", noise=0.1, seed=0):
    """A sample and its true fit. An event is (chromosome, start, end, log2)."""
    chromosome, position = probes = probes or grid()
    profile, level, steps = plant(events, probes, noise, seed)
    bounds = np.union1d(steps, profile.bounds())
    calls = tuple(
        _call(chromosome, position, first, stop, level[first])
        for first, stop in pairwise(bounds.tolist())
        if level[first]
    )
    sample = Sample(
        name="case", genome=genome, probe=as_strings([""] * level.size), profile=profile
    )
    segments = Segments(bounds, level[bounds[:-1]])
    return sample, Fit(method="truth", fitted=level, segments=segments, calls=calls)


def _call(chromosome, position, first, stop, log2):
    kinds = ("gain", "amplification") if log2 > 0 else ("loss", "deep_deletion")
    start, end = int(position[first]), int(position[stop - 1])
    opens = first == 0 or chromosome[first - 1] != chromosome[first]
    closes = stop == position.size or chromosome[stop] != chromosome[first]
    return Call(
        chromosome=int(chromosome[first]),
        start=start,
        end=end,
        outer_start=1 if opens else int(position[first - 1]) + 1,
        outer_end=END if closes else int(position[stop]) - 1,
        first_probe=first,
        probes=stop - first,
        call=kinds[bool(abs(log2) > 1.3)],
        log2=float(log2),
        q_value=0.0,
        copy_number=2 * 2 ** float(log2),
        extent="focal" if end - start < FOCAL_BASES else "arm",
    )


def analyse(sample, fit, **parameters):
    return annotate(sample, fit, AnnotationParameters(**parameters))


def saved(folder, name, text, encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return InputFile.at(folder / name)


def codes(analysis):
    return [finding.code for finding in analysis.quality.findings]
