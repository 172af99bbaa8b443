"""Accuracy and speed of strata and of the calling step, beside DNAcopy.

python -m tests.benchmarks.calling [dilutions] [tumours] [areas] [breakpoints] [normals] [speed]
"""

import argparse
import secrets
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from cghflow.evaluation import lai
from cghflow.numerics.threads import core_count
from tests import real_arrays
from tests.benchmarks.methods import header, row
from tests.genomes import Conditions, genome, simulate_genome, varied_conditions
from tests.peers import dnacopy
from tests.profiles import analyse
from tests.real_arrays import diluted_genome
from tests.scores import breakpoint_errors

# What differs from `varied_conditions`, and how many genomes.
TUMOURS = {
    "60K, noise 0.14 to 0.24": ({}, 12),
    "60K, noise 0.24, purity 0.5": ({"noise": 0.24, "purity": 0.5}, 3),
    "60K, waves 0.18 of the noise": ({"waves": 0.18}, 6),
    "60K, no waves": ({"waves": 0}, 6),
    "60K, noise 0.10": ({"noise": 0.1}, 3),
    "60K, noise 0.35": ({"noise": 0.35}, 3),
    "15K": ({"probes": 15_000}, 9),
    "180K": ({"probes": 180_000}, 3),
}
NORMALS = {
    "60K, Gaussian, no waves": {"waves": 0, "outliers": 0, "degrees_of_freedom": None},
    "60K, heavy tails, no waves": {"waves": 0},
    "60K, heavy tails, waves 0.25 of the noise": {},
    "60K, heavy tails, waves 0.6 of the noise": {"waves": 0.6},
    "2.4K, heavy tails, waves 0.25 of the noise": {"probes": 2400},
    "10K, heavy tails, waves 0.6 of the noise": {"probes": 10_000, "waves": 0.6},
    "2.4K, heavy tails, waves 0.6 of the noise": {"probes": 2400, "waves": 0.6},
}


def peer_fits(profiles):
    """DNAcopy after `smooth.CNA`: at its defaults, and with `sdundo` at 2 SD."""
    with ThreadPoolExecutor(core_count()) as pool:
        return list(
            pool.map(lambda p: [dnacopy(p, smooth=True, undo_sd=k) for k in (0, 2)], profiles)
        )


def errors_row(name, genomes, tolerance):
    errors = np.zeros((3, 2), dtype=int)
    for (profile, _, true), peers in zip(
        genomes, peer_fits(g.profile for g in genomes), strict=True
    ):
        fits = analyse(profile).segments, *peers
        errors += [breakpoint_errors(profile, fit.bounds, true, tolerance) for fit in fits]
    show_errors(name, errors)
    return errors


def show_errors(name, errors):
    share = errors[0].sum() / errors[1:].sum(axis=1).min()
    row(name, *(f"{missed} + {false}" for missed, false in errors), f"{share:.2f}")


def dilutions(seed):
    header("10 profiles at", "strata", "DNAcopy", "With sdundo", "Share of the better")
    for homozygous, label in ((True, ""), (False, ", no homozygous deletion")):
        errors = 0
        for percent in (100, 79, 50, 34):
            genomes = [diluted_genome(percent, seed + k, homozygous) for k in range(10)]
            errors += errors_row(f"{percent}%{label}", genomes, 10)
        show_errors(f"All four{label}", errors)
    called = sum(bool(analyse(diluted_genome(0, seed + k).profile).calls) for k in range(100))
    print(f"{called} of 100 profiles of the normal DNA have a call.")


def tumours(_):
    header("Data", "Tumours", "Plain changes", "Not called")
    counts = defaultdict(lambda: np.zeros(3, dtype=int))
    for path in real_arrays.TUMOURS:
        samples = real_arrays.centred_samples(path)
        for sample, peers in zip(samples, peer_fits(s.profile for s in samples), strict=True):
            changes = real_arrays.plain_changes(sample.profile, peers)
            calls = analyse(sample.profile, genome=sample.genome).calls
            missed = real_arrays.uncalled(changes, sample.profile, calls)
            counts[path.partition("/")[0]] += 1, len(changes), len(missed)
    for name, own in (counts | {"All": sum(counts.values())}).items():
        row(name, *map(str, own))


def areas(seed):
    header("Method", "Mean ROC area", "Lowest of 5 grids", "Highest")
    grids = [lai.simulate_grid(seed + k, anywhere=True) for k in range(5)]
    for method in ("strata", "wavelet"):
        found = [lai.mean_area(lai.score_grid(grid, lai.estimator(method))) for grid in grids]
        row(method, *(f"{summary(found):.4f}" for summary in (np.mean, min, max)))


def breakpoints(seed):
    header("Genomes", "strata", "DNAcopy", "With sdundo", "Share of the better")
    for name, (fixed, count) in TUMOURS.items():
        seeds = range(seed, seed + count)
        genomes = [simulate_genome(varied_conditions(each, **fixed), each) for each in seeds]
        errors_row(f"{count} of {name}", genomes, 5)


def normals(seed):
    header("100 normal arrays", "With a call at q < 0.05", "At q < 0.2")
    for name, fixed in NORMALS.items():
        least = []
        for each in range(seed, seed + 100):
            profile = simulate_genome(varied_conditions(each, events=0, **fixed), each).profile
            calls = analyse(profile, max_q_value=0.2).calls
            least.append(min((call.q_value for call in calls), default=1))
        row(name, *(str(sum(q < limit for q in least)) for limit in (0.05, 0.2)))


def speed(seed):
    header("Probes", "DNAcopy, s", "strata and calls, s", "Share", "With waves and outliers, s")
    analyse(simulate_genome(Conditions(), 0).profile)
    for probes in (244_000, 1_000_000):
        profiles, spent = [genome(probes, seed, rough=rough) for rough in (False, True)], []
        for profile in profiles:
            start = time.process_time()
            analyse(profile)
            spent.append(time.process_time() - start)
        peer = dnacopy(profiles[0]).seconds
        row(
            f"{probes:,}",
            f"{peer:.1f}",
            f"{spent[0]:.3f}",
            f"1/{peer / spent[0]:.0f}",
            f"{spent[1]:.3f}",
        )


def main():
    tables = {
        table.__name__: table for table in (dilutions, tumours, areas, breakpoints, normals, speed)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"of {', '.join(tables)}; default: all")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    options = parser.parse_args()
    print(f"Seed {options.seed}.")
    for name in options.tables or tables:
        tables[name](options.seed)


if __name__ == "__main__":
    main()
