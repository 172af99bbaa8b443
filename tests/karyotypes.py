"""Arrays simulated from real karyotypes: ASCAT's fits of TCGA tumours, with subclones added."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from cghflow.model.arrays import Floats, Integers
from cghflow.model.chromosomes import X, Y, chromosome_code
from cghflow.model.profile import Profile
from cghflow.numerics.intervals import place_keys
from cghflow.references.builds import load_genome
from tests.genomes import errors, varied_conditions
from tests.profiles import analysed
from tests.support import shared

UNSTABLE = 0.6
"""Of the genome, off the usual state of its ploidy: ASCAT's genomic instability."""


class Karyotype(NamedTuple):
    name: str
    male: bool
    purity: float
    instability: float
    segments: Integers
    """Rows of chromosome, start, major copies and minor copies."""


class Tumour(NamedTuple):
    profile: Profile
    copies: Integers
    """At each probe, in most of the tumour's cells."""
    truth: Floats
    """The log2 ratios without noise."""
    karyotype: Karyotype


def read_karyotypes(samples, segments):
    segments = segments.assign(chr=segments.chr.astype(str).map(chromosome_code))
    rows = dict(list(segments.groupby("sample")[["chr", "startpos", "nMajor", "nMinor"]]))
    return [
        Karyotype(row.name, row.sex == "XY", row.purity, row.GI, rows[row.name].to_numpy())
        for row in samples.itertuples()
    ]


@cache
def karyotypes():
    """None of these went into the bundled prior."""
    tables = (shared(f"truth/tcga-ascat/{name}.tsv.gz") for name in ("samples", "segments_hg19"))
    return read_karyotypes(*(pd.read_csv(path, sep="\t", dtype={"chr": str}) for path in tables))


def drawn(count, seed, least_instability=0.0):
    pool = [each for each in karyotypes() if each.instability >= least_instability]
    return [pool[k] for k in np.random.default_rng(seed).permutation(len(pool))[:count]]


@cache
def design(probes):
    """At random places of hg19, with none on the short arms that arrays leave out."""
    genome, random = load_genome("hg19"), np.random.default_rng(probes)
    spans = {
        code: (genome.centromeres[code] if code in (13, 14, 15, 21, 22) else 1, length)
        for code, length in genome.lengths.items()
    } | {Y: (2_700_000, 28_000_000)}
    density = probes / sum(end - start for start, end in spans.values())
    places = {
        code: np.sort(random.integers(start, end, round(density * (end - start))))
        for code, (start, end) in sorted(spans.items())
    }
    codes = np.repeat(list(places), [each.size for each in places.values()]).astype(np.int32)
    return codes, np.concatenate(list(places.values()))


def simulate_tumour(karyotype, seed, probes=60_000, male_reference=None):
    """The response, 0.75 to 0.95, shrinks the log ratios of half of the arrays and the ratios of
    the others. The reference is of the tumour's sex unless one is given."""
    random = np.random.default_rng([seed, *karyotype.name.encode()])
    chromosome, position = design(probes)
    code, start, major, minor = karyotype.segments.T
    row = np.searchsorted(code * 10**9 + start, chromosome * np.int64(10**9) + position, "right")
    row = np.maximum(row - 1, np.searchsorted(code, np.minimum(chromosome, X)))
    copies = (major + minor)[row]
    # ASCAT leaves Y out. It doubles with the genome, and three men in ten lose it.
    copies[chromosome == Y] = karyotype.male * (random.random() > 0.3) * round(copies.mean() / 2)
    arm = 2 * chromosome + (position > _centromeres()[chromosome])
    mean = copies + (copies > 0) * _subclones((row, arm, chromosome)[random.integers(3)], random)

    own = _germline(karyotype.male, chromosome, position)
    other = _germline(karyotype.male if male_reference is None else male_reference, *design(probes))
    amount = karyotype.purity * mean + (1 - karyotype.purity) * own
    amount *= 2 / amount[chromosome < X].mean()
    response, background = random.uniform(0.75, 0.95), 0.02 * other + 0.1 * (other == 0)
    if random.random() < 0.5:
        truth = response * np.log2((amount + background) / (other + background))
    else:
        truth = np.log2(1 + response * ((amount + background) / (other + background) - 1))
    conditions = varied_conditions(
        int(random.integers(10**6)), probes=copies.size, waves=random.uniform(0.1, 0.4)
    )
    scatter = conditions.noise * (1 + 0.3 * np.maximum(-truth, 0) + 1.5 * (other == 0))
    drift = random.normal(0, random.uniform(0, 0.02), Y + 1)[chromosome]
    log2 = truth + drift + scatter * errors(conditions, random)
    return Tumour(Profile(chromosome, position, log2), copies, truth, karyotype)


def _centromeres():
    return np.array([load_genome("hg19").centromeres.get(code, 0) for code in range(Y + 1)])


def _germline(male, chromosome, position):
    single = (chromosome >= X) & (position > 2_699_520) & (position < 154_931_044)
    return np.where(single, 1 if male else 2 * (chromosome == X), 2)


def _subclones(part, random):
    """A quarter of the parts, on average, differ by a copy in 15% to 50% of the tumour's cells.

    These belong to one subclone, to two, or each to its own.
    """
    count = part.max() + 1
    fractions = random.uniform(0.15, 0.5, random.choice([1, 2, count]))
    change = random.choice(fractions, count) * random.choice([-1, 1], count)
    return (change * (random.random(count) < random.uniform(0.05, 0.45)))[part]


def channels(tumour, seed):
    """Test and reference intensities, with a dye bias, and regions that differ in brightness."""
    random, log2 = (
        np.random.default_rng([seed, 2, *tumour.karyotype.name.encode()]),
        tumour.profile.log2,
    )
    regions = np.repeat(random.normal(0, 0.12, 100), -(-log2.size // 100))[: log2.size]
    level = random.normal(9.5, 0.75, log2.size) + regions
    level += np.log2(0.2 + 0.4 * _germline(tumour.karyotype.male, *design_of(tumour.profile)))
    noise = (log2 - tumour.truth) / 2
    test = level + tumour.truth + noise
    return 2 ** (test + random.uniform(-0.2, 0.2) * (test - 9.5)), 2 ** (level - noise)


def score(tumour, **options):
    """Of the default analysis. Shares are of the autosomes' probes."""
    profile, true = tumour.profile, tumour.copies
    analysis = analysed(profile, "hg19", **options)
    fit, autosomal = analysis.fit, profile.chromosome < X
    keys = place_keys(*design_of(profile))
    starts = place_keys(*np.array([(state.chromosome, state.start) for state in fit.states]).T)
    stated = np.array([state.copy_number for state in fit.states], dtype=float)
    stated = stated[np.searchsorted(starts, keys, "right") - 1]
    bounds, first = fit.segments.bounds, fit.model.candidates[0]
    likeliest = np.repeat(
        [round(first.copies_at(mean)) for mean in fit.segments.mean], np.diff(bounds)
    )

    deep = [c for c in fit.calls if c.call == "deep_deletion" and c.chromosome < X]
    spans = [slice(call.first_probe, call.first_probe + call.probes) for call in deep]
    called = np.zeros(true.size, dtype=bool)
    for span in spans:
        called[span] = True
    edges = np.flatnonzero(np.diff((true == 0) & autosomal, prepend=False, append=False))
    absent = [slice(*run) for run in edges.reshape(-1, 2) if run[1] - run[0] >= 5]
    purity, sex = first.purity if fit.model.sure else None, fit.sexes.sample
    return {
        "sure": fit.model.sure,
        "probability": first.probability,
        "right": np.mean((stated == true)[autosomal]),
        "wrong": np.mean((np.abs(stated - true) > 0)[autosomal]),
        "first_right": np.mean((likeliest == true)[autosomal]),
        "even": np.mean(true[autosomal] % 2 == 0) > 0.9 and np.median(true) > 2,
        "review": "; ".join(analysis.quality.review_reasons),
        "deep_calls": len(deep),
        "true_deep_calls": sum(np.mean(true[span] == 0) >= 0.5 for span in spans),
        "deep": len(absent),
        "found_deep": sum(called[span].mean() >= 0.5 for span in absent),
        "purity_error": abs(purity - tumour.karyotype.purity) if purity else np.nan,
        "sex_right": float((sex == "male") == tumour.karyotype.male) if sex else np.nan,
    }


def design_of(profile):
    return profile.chromosome, profile.position
