"""SNP arrays with known allele counts, and their true fits, to test all that follows calling."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from cghflow.annotation.parameters import AnnotationParameters
from cghflow.annotation.stage import annotate
from cghflow.model.fit import Alleles, CopyState, Segments, Sexes
from cghflow.model.karyotype import Candidate, SampleModel
from tests.reporting.samples import fit_of, spans, tumour

END = 300_000_000


class Event(NamedTuple):
    chromosome: int
    start: int
    end: int
    major: int
    minor: int
    cell_fraction: float | None = None

    @property
    def kind(self):
        return {1: "loss", 2: "loh"}.get(self.major + self.minor, "gain")


# On hg19. The focal LOH holds PTEN, the mosaic one WT1, and 17p TP53.
EVENTS = (
    Event(3, 1, 90_000_000, 1, 0),
    Event(7, 1, END, 2, 1),
    Event(8, 48_000_000, END, 3, 0),
    Event(10, 87_000_000, 93_000_000, 2, 0),
    Event(11, 1, 35_000_000, 2, 0, 0.4),
    Event(13, 1, END, 2, 0),
    Event(17, 1, 23_000_000, 2, 0),
)


def snp_case(events=EVENTS, probes=20_000, purity=0.8, **facts):
    """A female sample, of whose probes every fourth is no SNP. `facts` are fields of `Alleles`."""

    def mixed(event, copies, normal):
        share = purity * (event.cell_fraction or 1)
        return share * copies + (1 - share) * normal

    levels = [(*e[:3], e.kind, np.log2(mixed(e, e.major + e.minor, 2) / 2)) for e in events]
    sample = tumour(probes, levels)
    profile = sample.profile
    fit = fit_of(profile, list(spans(profile, levels)))
    calls = {
        call.first_probe: replace(
            call,
            copy_number=float(event.major + event.minor),
            minor_copies=event.minor,
            cell_fraction=event.cell_fraction,
        )
        for call, event in zip(fit.calls, events, strict=True)
    }
    of_probe = dict(zip(calls, events, strict=True))
    states, bands = [], []
    for first, stop in pairwise(fit.segments.bounds.tolist()):
        event = of_probe.get(first, Event(0, 0, 0, 1, 1))
        bands.append(mixed(event, event.minor, 1) / mixed(event, event.major + event.minor, 2))
        major, minor = (1, 1) if event.cell_fraction else (event.major, event.minor)
        states.append(
            CopyState(
                chromosome=int(profile.chromosome[first]),
                start=int(profile.position[first]),
                end=int(profile.position[stop - 1]),
                copy_number=major + minor,
                minor_copies=minor,
            )
        )
    random = np.random.default_rng(probes)
    band = np.repeat(bands, np.diff(fit.segments.bounds))
    rarer = np.where(random.random(probes) < 0.3, band, 0) + random.normal(0, 0.03, probes)
    baf = np.where(random.random(probes) < 0.5, rarer, 1 - rarer).clip(0, 1)
    baf[::4] = np.nan
    candidate = Candidate(
        probability=1.0, purity=purity, ploidy=2.05, response=1.0, baseline=0.0, baseline_copies=2
    )
    return replace(sample, profile=replace(profile, baf=baf)), replace(
        fit,
        calls=tuple(calls.values()),
        states=tuple(states),
        sexes=Sexes(sample="female"),
        model=SampleModel(candidates=(candidate,), sure=True, zero_below=-2.0),
        alleles=Alleles(bands=Segments(fit.segments.bounds, np.array(bands)), noise=0.03, **facts),
    )


def analysed(sample, fit):
    return annotate(sample, fit, AnnotationParameters())


def write_snp_table(path):
    """The tumour of `snp_case`, as a file."""
    sample, _ = snp_case()
    profile = sample.profile
    rows = zip(profile.chromosome, profile.position, profile.log2, profile.baf, strict=True)
    lines = (
        f"rs{index}\t{code}\t{place}\t{log2:.4f}\t{baf:.4f}\n".replace("nan", "")
        for index, (code, place, log2, baf) in enumerate(rows)
    )
    path.write_text("probe\tchromosome\tposition\tlog2\tbaf\n" + "".join(lines))
    return path
