"""`cghflow run` as a whole process, beside limma with DNAcopy: start-up, batches and growth."""

import secrets
import shutil
import tempfile
from pathlib import Path

from tests.benchmarks.measuring import CGHFLOW, cost_of, heading, median_cost, row
from tests.harness.arrays import simulate

PEER = """
suppressMessages({library(limma); library(DNAcopy)})
raw <- read.maimages(commandArgs(TRUE), "agilent", verbose = FALSE)
raw <- raw[raw$genes$ControlType == 0 & grepl("^chr[0-9XY]+:", raw$genes$SystematicName), ]
ratios <- normalizeWithinArrays(raw, method = "loess")
place <- raw$genes$SystematicName
position <- as.integer(sub("-.*", "", sub(".*:", "", place)))
probes <- suppressWarnings(CNA(ratios$M, sub(":.*", "", place), position))
stopifnot(nrow(segment(smooth.CNA(probes), verbose = 0)$output) >= 24)
"""


def run(folder, inputs, **environment):
    shutil.rmtree(folder / "out", ignore_errors=True)
    return cost_of(CGHFLOW, "run", *inputs, "--out", folder / "out", **environment)


def fresh(folder, count, probes, **options):
    seed = secrets.randbelow(10**6)
    return simulate(folder / f"arrays-{seed}", count, probes, seed=seed, **options)


def against_the_peer(folder):
    paths = fresh(folder, 8, 244_000)
    run(folder, paths[:1])
    pairs = [(cost_of("Rscript", "-e", PEER, path), run(folder, [path])) for path in paths[:5]]
    peer, alone = map(median_cost, zip(*pairs, strict=True))
    batch = median_cost([run(folder, paths) for _ in range(3)])
    heading("244K Feature Extraction", "Seconds", "CPU s per array", "Cores busy", "Peak MB")
    for name, cost, count in (("R script", peer, 1), ("One array", alone, 1), ("Eight", batch, 8)):
        figures = cost.seconds, cost.cpu / count, cost.cpu / cost.seconds
        row(name, *(f"{value:.2f}" for value in figures), f"{cost.megabytes:.0f}")
    print(
        f"\nOne array is {peer.seconds / alone.seconds:.1f}x faster than the script; "
        f"a batch takes 1/{8 * peer.cpu / batch.cpu:.1f} of its CPU time per array."
    )


def growth(folder):
    heading("Input", "Seconds", "CPU s", "Peak MB")
    for count, probes in ((1, 2000), (1, 200_000), (1, 2_000_000), (8, 44_000), (80, 44_000)):
        paths = fresh(folder, count, probes)
        cost = median_cost([run(folder, paths) for _ in range(3)])
        row(
            f"{count} x {probes:,}",
            f"{cost.seconds:.2f}",
            f"{cost.cpu:.2f}",
            f"{cost.megabytes:.0f}",
        )
        shutil.rmtree(paths[0].parent)


def start_up(folder):
    paths, cache = fresh(folder, 1, 60_000), str(folder / "kernels")
    first, later = (run(folder, paths, NUMBA_CACHE_DIR=cache).seconds for _ in range(2))
    helping = median_cost([cost_of(CGHFLOW, "--help") for _ in range(9)]).seconds
    print(f"\n`--help` takes {helping:.2f} s. The first run takes {first - later:.0f} s more.")


def main():
    with tempfile.TemporaryDirectory() as folder:
        for part in (against_the_peer, growth, start_up):
            part(Path(folder))


if __name__ == "__main__":
    main()
