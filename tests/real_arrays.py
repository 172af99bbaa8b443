"""The real tumours and normal DNA in ../shared, for tests and benchmarks of the calls."""

from functools import cache

import numpy as np
import pandas as pd

from cghflow.model.files import InputFile
from cghflow.model.profile import Profile
from cghflow.pipeline.direct import centred_sample
from cghflow.pipeline.parameters import check_parameters
from cghflow.pipeline.stages import ingest
from tests.genomes import SimulatedGenome
from tests.support import shared

_GENEPIX = {"probe_map": "genepix-snapcgh/cloneinfo.txt", "position_unit": "mb", "test_dye": "cy3"}
_MANOR = {"probe_map": "spatial-manor/gradient.cloneValues.tsv.gz"}
TUMOURS = {
    "affymetrix-rcgh/Affy_cytoScan.cyhd.CN5.CNCHP.txt.bz2": {},
    "affymetrix-rcgh/Affy_snp6_cnchp.txt.bz2": {},
    "affymetrix-rcgh/oncoscan.tsv.bz2": {},
    "agilent-180k-rcgh/Agilent4x180K.txt.bz2": {},
    "agilent-44k-matrix/Data_Matrix.txt.gz": {
        "probe_map": "agilent-44k-probe-maps/hg19_agilentCgh4x44k.txt.gz",
        "genome": "hg19",
    },
    "bladder-ecp/ACGH.tsv.gz": {},
    "breast-244k-fcros/cghData.tsv.gz": {"probe_map": "breast-244k-fcros/cghInfo.tsv.gz"},
    "breast-244k-micma/micma.tsv.gz": {},
    "breast-lines-neve2006/NeveCGH.zip": {},
    "breast-roma-85k/ratexample.tsv.gz": {"scale": "ln"},
    "cnvkit/p2-9_2.cnr.gz": {"genome": "hg19"},
    "colorectal-acgh/colorectal.tsv.gz": {},
    "gbm-32k-smap/GBM.tsv.gz": {"scale": "ratio"},
    "gbm-lai2005/Lai2005fig3.tsv.gz": {},
    "gbm-lai2005/Lai2005fig4.tsv.gz": {},
    "genepix-snapcgh/10Mbslide28.gpr": _GENEPIX,
    "genepix-snapcgh/10Mbslide29.gpr": _GENEPIX,
    "igv/HindForGISTIC.hg16.cn.gz": {
        "scale": "copy-number",
        "samples": ["MCF7_Hind", "SKBR3_Hind", "ZR75-30_Hind"],
    },
    "leukemia-intensities/Leukemia.txt.gz": {},
    "spatial-manor/gradient.arrayValues.tsv.gz": _MANOR,
    "sproc-ucsf/sprocCR40.txt": {},
}


def centred_samples(path, **options):
    options = TUMOURS.get(path, {}) | options
    if "probe_map" in options:
        options["probe_map"] = shared(f"data/{options['probe_map']}")
    parameters = check_parameters(options)
    raws = ingest([InputFile.at(shared(f"data/{path}"))], parameters)
    return [centred_sample(raw, parameters) for raw in raws]


@cache
def _dilution_table(percent):
    """HCC1395 in its normal DNA: consecutive probes in each `region`, which is (minor, major)."""
    table = pd.read_csv(shared("truth/acnr-crl2324/GSE11976_CRL2324.tsv.gz"), sep="\t")
    table = table[np.isclose(table.cellularity, percent / 100) & (table.c > 0)]
    log2 = np.log2(table.c / 2)
    return table.assign(log2=log2 - log2[table.region == "(1,1)"].median())


def diluted_genome(percent, seed, homozygous=True, probes=20_000, breakpoints=20):
    """One chromosome of runs of real probes. Neighbouring runs differ in their total copies."""
    random, states = (
        np.random.default_rng([seed, percent]),
        _dilution_table(percent).groupby("region"),
    )
    states = {s: rows.log2.to_numpy() for s, rows in states if homozygous or s != "(0,0)"}
    shares = random.dirichlet(np.full(breakpoints + 1, 2))
    sizes = 20 + random.multinomial(probes - 20 * shares.size, shares)
    runs, truth = [], [None]
    for size in sizes:
        copies = {state: sum(map(int, state[1:-1].split(","))) for state in states}
        usable = [s for s, log2 in states.items() if copies[s] != truth[-1] and log2.size >= size]
        state = random.choice(usable)
        first = random.integers(states[state].size - size + 1)
        runs.append(states[state][first : first + size])
        truth.append(copies[state])
    profile = Profile(np.ones(probes, np.int32), np.arange(1, probes + 1) * 8000, np.hstack(runs))
    return SimulatedGenome(profile, np.repeat(truth[1:], sizes), np.cumsum(sizes)[:-1])


def diluted_snp_genome(percent, seed, chromosomes=22, homozygous=False):
    """Runs of real SNPs in any state, a third of the genome normal. Returns it with the states.

    Each chromosome has 1,000 probes, and there are about as many breakpoints as chromosomes.
    """
    random, table = np.random.default_rng([seed, percent, 1]), _dilution_table(percent)
    pools = {
        tuple(map(int, state[1:-1].split(","))): rows for state, rows in table.groupby("region")
    }
    states = [state for state in pools if homozygous or state != (0, 0)]
    chances = np.array([{(1, 1): 2.5, (0, 0): 0.4}.get(state, 1) for state in states])
    runs, truth = [], []
    for _ in range(chromosomes):
        count = random.integers(1, 4)
        sizes = 40 + random.multinomial(1000 - 40 * count, random.dirichlet(np.full(count, 2)))
        drawn = random.choice(len(states), count, replace=False, p=chances / chances.sum())
        for size, state in zip(sizes, (states[k] for k in drawn), strict=True):
            first = random.integers(len(pools[state]))
            runs.append(pools[state].take(np.arange(first, first + size) % len(pools[state])))
            truth += [state] * size
    rows, truth, index = pd.concat(runs), np.array(truth), np.arange(1000 * chromosomes)
    codes, position = (index // 1000 + 1).astype(np.int32), (index % 1000 + 1) * 30_000
    profile = Profile(codes, position, np.array(rows.log2), baf=np.array(rows.b))
    steps = np.setdiff1d(np.flatnonzero(np.diff(truth, axis=0).any(axis=1)) + 1, profile.bounds())
    return SimulatedGenome(profile, truth, steps)


def plain_changes(profile, peer_fits):
    """Autosomal runs of 20 probes or more that every fit puts 0.2 or more to one side of 0."""
    sides = []
    for fit in peer_fits:
        sizes = np.diff(fit.bounds)
        means = np.add.reduceat(profile.log2, fit.bounds[:-1]) / sizes
        sides.append(np.repeat(np.sign(means) * (np.abs(means) >= 0.2), sizes))
    side = np.where(np.equal(sides, sides[0]).all(axis=0) & (profile.chromosome < 23), sides[0], 0)
    bounds = np.union1d(np.flatnonzero(np.diff(side)) + 1, profile.bounds())
    runs = zip(bounds[:-1], bounds[1:], side[bounds[:-1]], strict=True)
    return [(first, stop, sign) for first, stop, sign in runs if sign and stop - first >= 20]


def uncalled(changes, profile, calls):
    """Those of which less than half is called in their direction."""
    side = np.zeros(profile.log2.size)
    for call in calls:
        side[call.first_probe : call.first_probe + call.probes] = np.sign(call.log2)
    return [each for each in changes if np.mean(side[each[0] : each[1]] == each[2]) < 0.5]
