"""Accuracy and speed of strata and of the calling step, beside DNAcopy.

python -m tests.benchmarks.calling [areas] [breakpoints] [normals] [speed] [--seed N]
"""

import argparse
import secrets
import time

import numpy as np

from cghflow.evaluation import lai
from tests.benchmarks.methods import header, row
from tests.genomes import Conditions, genome, simulate_genome, varied_conditions
from tests.peers import dnacopy
from tests.profiles import analyse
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
}


def areas(seed):
    header("Method", "Mean ROC area", "Lowest of 5 grids", "Highest")
    grids = [lai.simulate_grid(seed + k, anywhere=True) for k in range(5)]
    for method in ("strata", "wavelet"):
        found = [lai.mean_area(lai.score_grid(grid, lai.estimator(method))) for grid in grids]
        row(method, *(f"{summary(found):.4f}" for summary in (np.mean, min, max)))


def breakpoints(seed):
    header("Genomes", "Breakpoints", "strata", "DNAcopy", "With sdundo", "Share of the better")
    for name, (fixed, count) in TUMOURS.items():
        errors, total = np.zeros((3, 2), dtype=int), 0
        for each in range(seed, seed + count):
            profile, _, true = simulate_genome(varied_conditions(each, **fixed), each)
            fits = [dnacopy(profile, smooth=True, undo_sd=undo) for undo in (None, 2)]
            fits.insert(0, analyse(profile).segments)
            errors += [breakpoint_errors(profile, fit.bounds, true) for fit in fits]
            total += true.size
        cells = [f"{missed} + {false}" for missed, false in errors]
        share = errors[0].sum() / errors[1:].sum(axis=1).min()
        row(f"{count} of {name}", str(total), *cells, f"{share:.2f}")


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
    tables = {table.__name__: table for table in (areas, breakpoints, normals, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"of {', '.join(tables)}; default: all")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    options = parser.parse_args()
    print(f"Seed {options.seed}.")
    for name in options.tables or tables:
        tables[name](options.seed)


if __name__ == "__main__":
    main()
