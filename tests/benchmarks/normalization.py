"""Accuracy and CPU time of normalization and centring, beside limma's loess.

python -m tests.benchmarks.normalization [--seed N]
"""

import argparse
import secrets
import statistics
import time
from collections import Counter

import numpy as np

from cghflow.evaluation.simulator.karyotype import Stretch, paint
from cghflow.model.files import InputFile
from cghflow.numerics.spread import derivative_spread
from cghflow.references.builds import load_genome
from tests.normalization.cases import (
    aneuploid,
    chromosome_medians,
    group_error,
    limma_loess,
    manor,
    prepared,
    real,
    rearranged,
    simulated,
    swap_agreement,
)
from tests.support import shared

SWAP = ("agilent-44b-cghmcr/sample1.agi.gz", "agilent-44b-cghmcr/sample2.agi.gz")
GENEPIX = ("genepix-snapcgh/10Mbslide28.gpr", "genepix-snapcgh/10Mbslide29.gpr")
RAW_ARRAYS = (
    "leukemia-intensities/Leukemia.txt.gz",
    "agilent-180k-rcgh/Agilent4x180K.txt.bz2",
    "agilent-44k-pycgh/test_agilent.txt.gz",
    *SWAP,
)


def table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(f"{c:.3f}" if isinstance(c, float) else str(c) for c in row), "|")
    print()


def accuracy(seed):
    arrays = [aneuploid(seed + number, 60_000) for number in range(30)]
    raws = [array.raw() for array in arrays]
    ratios = {
        method: [prepared(raw, normalization=method).profile.log2 for raw in raws]
        for method in ("refined", "spline")
    }
    ratios["limma loess"] = [log2 for log2, _ in limma_loess(raws)]
    ratios["limma loess, given the true baseline"] = [
        log2 - log2[array.truth[array.usable] == 0].mean()
        for log2, array in zip(ratios["limma loess"], arrays, strict=True)
    ]
    errors = {
        name: list(map(group_error, own, arrays, strict=True)) for name, own in ratios.items()
    }
    rows = [(name, np.mean(own), np.median(own), max(own)) for name, own in errors.items()]
    table(("Group error, log2", "Mean", "Median", "Worst"), rows)


def baselines(seed):
    rng = np.random.default_rng(seed)

    def tumour(altered, gain_share):
        return lambda: {"altered": rng.uniform(*altered), "gain_share": gain_share}

    def ten_lost():
        lost = [Stretch(code + 1, 1, 10**9, 1.0) for code in rng.permutation(22)[:10].tolist()]
        return {"karyotype": paint(load_genome("hg19"), lost)}

    kinds = {
        "5-30% altered, half gained": tumour((0.05, 0.3), 0.5),
        "30-60% altered, mostly gained": tumour((0.3, 0.6), 0.8),
        "45-60% gained, no loss": tumour((0.45, 0.6), 1.0),
        "30-50% altered, mostly lost": tumour((0.3, 0.5), 0.2),
        "ten chromosomes lost": ten_lost,
    }
    rows = []
    for name, options in kinds.items():
        outcomes, by_peak = Counter(), 0
        for number in range(1, 61):
            array = simulated(
                number,
                seed=seed,
                probes=10_000,
                waves=0.03,
                purity=rng.uniform(0.4, 1),
                **options(),
            )
            normal = array.truth[array.usable] == 0
            sample, plain = (prepared(array.raw(), centring=rule) for rule in ("levels", "peak"))
            right = abs(np.median(sample.profile.log2[normal])) < 0.05
            outcomes[right, any(finding.severity == "review" for finding in sample.findings)] += 1
            by_peak += abs(np.median(plain.profile.log2[normal])) < 0.05
        order = ((True, False), (True, True), (False, True), (False, False))
        rows.append((name, *(outcomes[key] for key in order), by_peak))
    outcomes = ("Right", "Right, review", "Wrong, review", "Wrong, passed", "Peak rule right")
    table(("60 tumours each", *outcomes), rows)


def speed(seed):
    rows = []
    for probes in (44_000, 244_000, 2_000_000):
        array = aneuploid(seed, probes)
        raw = rearranged(array.raw(), np.argsort(array.design.spot[array.usable]))
        spent = []
        for _ in range(5):
            start = time.process_time()
            prepared(raw)
            spent.append(time.process_time() - start)
        ours = statistics.median(spent)
        loess = statistics.median(seconds for _, seconds in limma_loess([raw] * 3))
        rows.append((f"{probes:,}", ours, loess, f"{ours / loess:.2f}"))
    table(("Probes", "Both stages, CPU s", "limma loess, CPU s", "Ratio"), rows)


def real_arrays():
    raws = {(name, raw.name): raw for name in RAW_ARRAYS for raw in real(name)}
    clones = InputFile.at(shared("data/genepix-snapcgh/cloneinfo.txt"))
    for name in GENEPIX:
        [raw] = real(name, probe_map=clones, position_unit="mb")
        raws[name, raw.name] = raw
    samples = {key: prepared(raw) for key, raw in raws.items()}
    loess = dict(zip(raws, (log2 for log2, _ in limma_loess(raws.values())), strict=True))
    rows = []
    for key, sample in samples.items():
        done, medians = sample.normalizations[0], chromosome_medians(sample.profile)
        largest = max(abs(median) for code, median in medians.items() if code < 23)
        noise = (done.noise_before, done.noise_after, derivative_spread(loess[key]))
        rows.append((f"{key[0].split('/')[0]}, {key[1]}", *noise, largest))
    for name in ("edge", "gradient"):
        done = prepared(manor(name)).normalizations[0]
        rows.append((f"spatial-manor, {name}", done.noise_before, done.noise_after, "", ""))
    table(("Array", "DLRS before", "After", "After loess", "Largest autosome median"), rows)

    keys = [key for key in raws if key[0] in SWAP]
    pair = [samples[key] for key in keys]
    ours = swap_agreement(pair, [sample.profile.log2 for sample in pair])
    theirs = swap_agreement(pair, [loess[key] for key in keys])
    table(("Dye swap", "Correlation", "Sd of difference"), [("cghflow", *ours), ("loess", *theirs)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    chosen = parser.parse_args().seed
    print(f"Seed {chosen}\n")
    accuracy(chosen)
    baselines(chosen)
    speed(chosen)
    real_arrays()
