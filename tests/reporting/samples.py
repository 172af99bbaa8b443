"""A tumour with known events, analysed without a segmenter so that the outputs are known too."""

import csv
import io

import numpy as np
import pyarrow as pa

from cghflow.annotation.parameters import AnnotationParameters
from cghflow.annotation.stage import annotate
from cghflow.model.centring import Centring, Component
from cghflow.model.files import InputFile
from cghflow.model.fit import Call, Fit, Segments
from cghflow.model.normalization import Normalization, RidgeTrace, SlideImage
from cghflow.model.parameters import FOCAL_BASES
from cghflow.model.raw import Source
from cghflow.model.record import Record
from cghflow.model.sample import Sample
from cghflow.references.builds import load_genome
from cghflow.reporting.parameters import ReportingParameters
from cghflow.reporting.stage import report
from tests.genomes import plant

HOSTILE_NAMES = ("../x", "=1+1", "</script><img src=x>", 'a\t"b"\n<!--', "Проба 样本")

# Chromosome, start, end, kind, log2; on hg19.
EVENTS = (
    (7, 54_600_000, 55_700_000, "amplification", 2.4),
    (9, 21_500_000, 22_400_000, "deep_deletion", -2.2),
    (10, 1, 135_534_747, "loss", -0.7),
    (12, 1, 34_000_000, "gain", 0.45),
)


def tumour(probes=20_000, events=EVENTS, genome="hg19"):
    random = np.random.default_rng(probes)
    lengths = load_genome("hg19").lengths
    ends = np.cumsum([lengths[code] for code in range(1, 24)])
    place = ((np.arange(probes) + random.random(probes)) * (ends[-1] - 1) / probes).astype(np.int64)
    index = np.searchsorted(ends, place, side="right")
    position = place - np.concatenate(([0], ends))[index] + 1
    changes = [(*place, level) for *place, _, level in events]
    profile = plant(changes, ((index + 1).astype(np.int32), position), 0.15, probes).profile
    numbers = random.choice(90_000_000, probes, replace=False) + 10_000_000
    source = Source(
        files=(InputFile("scan.txt", "ab" * 32),),
        format="agilent",
        barcode="252206042390_1_1",
        test_dye="cy5",
        test_dye_source="header",
        rows=probes + 12,
        dropped={"control": 9, "flagged_saturated": 3},
    )
    x = np.linspace(-1, 1, 81)
    return Sample(
        name="scan",
        genome=genome,
        genome_source=genome and "header",
        probe=pa.array([f"A_16_P{number}" for number in numbers.tolist()]),
        profile=profile,
        sources=(source,),
        normalizations=(_normalization(random),),
        centring=Centring(
            offset=0.1,
            rule="highest_peak",
            alternatives=(-0.6,),
            mixture=(Component(0.9, 0.1, 0.1), Component(0.1, -0.6, 0.1)),
            density_x=x,
            density_y=3.6 * np.exp(-50 * (x - 0.1) ** 2),
        ),
    )


def _normalization(random):
    grid = np.linspace(6, 14, 32)
    density = np.exp(-((grid[:, None] - grid) ** 2))
    line = {f"{name}_{axis}": grid for name in ("ridge", "curve") for axis in "xy"}
    trace = RidgeTrace(
        extent=(6.0, 14.0, 6.0, 14.0), density_before=density, density_after=density, **line
    )
    slide = random.normal(0, 0.1, (12, 20))
    slide[0, 0] = np.nan
    return Normalization(method="ridge", trace=trace, slide=SlideImage(before=slide, after=slide))


def spans(profile, events):
    for chromosome, start, end, kind, level in events:
        inside = (profile.position >= start) & (profile.position <= end)
        found = np.flatnonzero((profile.chromosome == chromosome) & inside)
        if found.size:
            yield int(found[0]), int(found[-1]) + 1, kind, level


def fit_of(profile, called, method="strata"):
    """`called` holds first probe, stop, kind and level, in genome order."""
    bounds = np.unique([*profile.bounds(), *(end for span in called for end in span[:2])])
    means = np.add.reduceat(profile.log2, bounds[:-1]) / np.diff(bounds)

    def narrow(first, stop):
        size = profile.position[stop - 1] - profile.position[first]
        return "focal" if size < FOCAL_BASES else "regional"

    calls = tuple(
        Call(
            chromosome=int(profile.chromosome[first]),
            start=int(profile.position[first]),
            end=int(profile.position[stop - 1]),
            outer_start=int(profile.position[first]) - 1,
            outer_end=int(profile.position[stop - 1]) + 1,
            first_probe=first,
            probes=stop - first,
            call=kind,
            log2=float(profile.log2[first:stop].mean()),
            q_value=1e-12,
            copy_number=2 * 2**level,
            extent="chromosome" if {first, stop} <= set(profile.bounds()) else narrow(first, stop),
        )
        for first, stop, kind, level in called
    )
    fitted = np.repeat(means, np.diff(bounds))
    return Fit(method=method, fitted=fitted, segments=Segments(bounds, means), calls=calls)


def analyse(sample, events=EVENTS, method="strata"):
    fit = fit_of(sample.profile, list(spans(sample.profile, events)), method)
    return annotate(sample, fit, AnnotationParameters())


def result_files(sample, /, analyses=None, exports=(), **record):
    record = {"sample": "T1", "created": "2024-05-06T07:08:09Z", "parameters": {}} | record
    parameters = ReportingParameters(exports=exports)
    return report(sample, analyses or [analyse(sample)], Record(**record), parameters).files


def rows(content):
    return list(csv.DictReader(io.StringIO(content.decode()), delimiter="\t"))
