"""Copy numbers, deep deletions, reviews and dyes, on arrays simulated from real karyotypes.

python -m tests.benchmarks.sample_model [counts] [dyes] [speed] [--tumours N] [--seed N]
"""

import argparse
import secrets
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
import pandas as pd

from cghflow.centralization.stage import _surveyed
from cghflow.evaluation.simulator.arrays import simulate_array
from cghflow.evaluation.simulator.parameters import SimulationParameters
from cghflow.ingestion.brightness import dye_evidence, reference_brightness
from cghflow.ingestion.positions import Positions
from cghflow.karyotype.candidates import Given
from cghflow.karyotype.fitting import fit_model
from cghflow.karyotype.mirror import MIRRORED, mirrored_odds
from cghflow.model.chromosomes import X
from cghflow.numerics.threads import core_count
from tests import karyotypes
from tests.benchmarks.methods import header, row
from tests.profiles import sample_of, with_log2


def scored(work, items):
    with ProcessPoolExecutor(core_count()) as pool:
        return pd.DataFrame(pool.map(work, items, chunksize=10))


def _score(karyotype, seed, told):
    tumour = karyotypes.simulate_tumour(karyotype, seed)
    ploidy = round(tumour.copies[tumour.profile.chromosome < X].mean(), 1)
    options = {"purity": karyotype.purity, "ploidy": np.clip(ploidy, 1, 6)}
    return karyotypes.score(tumour, **{name: options[name] for name in told})


def counts(seed, tumours):
    drawn, unstable = (karyotypes.drawn(tumours, seed, at) for at in (0, karyotypes.UNSTABLE))
    groups = {
        "All": (drawn, ()),
        "Unstable": (unstable[: tumours // 2], ()),
        "All, with `--purity`": (drawn[: tumours // 4], ("purity",)),
        "All, with `--ploidy`": (drawn[: tumours // 4], ("ploidy",)),
    }
    tables = {
        name: scored(partial(_score, seed=seed, told=told), own)
        for name, (own, told) in groups.items()
    }
    header(
        "Tumours",
        "Stated",
        "And right",
        "And mostly wrong",
        "Of those, halved",
        "Review",
        "Deep deletions true",
        "Found",
    )
    for name, table in tables.items():
        wrong = table.sure & (table.wrong > 0.5)
        shares = [
            table.sure.mean(),
            (table.right > 0.8).mean(),
            wrong.mean(),
            (wrong & table.even).mean(),
            table.review.astype(bool).mean(),
            table.true_deep_calls.sum() / table.deep_calls.sum(),
            table.found_deep.sum() / table.deep.sum(),
        ]
        row(f"{name} ({len(table)})", *(f"{share:.1%}" for share in shares))
    table = tables["All"]
    header("Probability of the first fit", "Tumours", "Mean", "Mostly right")
    for span, own in table.groupby(pd.cut(table.probability, [0, 0.5, 0.7, 0.8, 0.9, 0.97, 1.01])):
        row(
            str(span),
            str(len(own)),
            f"{own.probability.mean():.2f}",
            f"{(own.first_right > 0.5).mean():.2f}",
        )
    print(f"Median error of a stated purity: {table.purity_error.median():.2f}.")
    print(f"Sex stated: {table.sex_right.notna().mean():.0%}; right: {table.sex_right.mean():.1%}.")
    print("Reviews:", table.review.str.split("; ").explode().value_counts().to_dict())
    return tables


def _odds(karyotype, seed):
    tumour = karyotypes.simulate_tumour(karyotype, seed)
    profile = tumour.profile
    autosomal = tumour.copies[profile.chromosome < X]
    return {
        "channels": _channel_odds(*karyotypes.channels(tumour, seed), profile),
        "upright": mirrored_odds(profile),
        "mirrored": mirrored_odds(with_log2(profile, -profile.log2)),
        "aneuploid": np.mean(autosomal != np.median(autosomal)) >= 0.2,
    }


def _channel_odds(test, reference, probes):
    places = Positions(probes.chromosome, probes.position, "bp", "values")
    evidence = dye_evidence(test, reference, places, np.ones(test.size, dtype=bool))
    return evidence.own * evidence.decisive


def _simulator_odds(number, model, seed):
    random = np.random.default_rng([seed, number])
    condition = ("normal", "noisy", "nonlinear", "s-shaped")[number % 4]
    chosen = SimulationParameters(
        probes=44_000, model=model, seed=seed, condition=condition, purity=random.uniform(0.4, 1)
    )
    array = simulate_array(chosen, number)
    return {"channels": _channel_odds(array.test, array.reference, array.design)}


def dyes(seed, tumours):
    real = scored(partial(_odds, seed=seed), karyotypes.drawn(tumours, seed))
    tables = {"TCGA, aneuploid": real[real.aneuploid], "TCGA, others": real[~real.aneuploid]}
    for model in ("tumour", "flat"):
        work = partial(_simulator_odds, model=model, seed=seed)
        tables[f"`simulate --model {model}`"] = scored(work, range(tumours // 4))
    header("Two channels", "Arrays", "Dye found", "Wrong dye")
    for name, table in tables.items():
        shares = table.channels > 0, table.channels < 0
        row(name, str(len(table)), *(f"{share.mean():.1%}" for share in shares))
    caught = real[real.aneuploid][["mirrored", "upright"]] > MIRRORED
    print(f"Ratios alone: {caught.mirrored.mean():.1%} caught, {caught.upright.mean():.2%} false.")


def speed(seed, _):
    spent = []
    for karyotype in karyotypes.drawn(21, seed, karyotypes.UNSTABLE):
        tumour = karyotypes.simulate_tumour(karyotype, seed, 244_000)
        profile, (test, reference) = tumour.profile, karyotypes.channels(tumour, seed)
        pieces, sd = _surveyed(profile.take(profile.chromosome < X))
        start = time.process_time()
        fit_model(sample_of(profile), pieces, sd, Given())
        middle = time.process_time()
        _channel_odds(test, reference, profile)
        places = Positions(profile.chromosome, profile.position, "bp", "values")
        reference_brightness(reference, places, np.ones(test.size, dtype=bool))
        spent.append((middle - start, time.process_time() - middle))
    spent = 1000 * np.array(spent[1:])
    header("244K, unstable, CPU ms", "Median", "Most")
    for name, own in (
        ("Copies and sexes", spent[:, 0]),
        ("Dye", spent[:, 1]),
        ("Both", spent.sum(axis=1)),
    ):
        row(name, f"{np.median(own):.0f}", f"{own.max():.0f}")


def main():
    tables = {table.__name__: table for table in (counts, dyes, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"of {', '.join(tables)}; default: all")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    parser.add_argument("--tumours", type=int, default=1000)
    options = parser.parse_args()
    print(f"Seed {options.seed}.")
    for name in options.tables or tables:
        tables[name](options.seed, options.tumours)


if __name__ == "__main__":
    main()
