"""CPU time and memory of every segmentation method, beside DNAcopy's `segment`.

python -m tests.benchmarks.methods [--method NAME]... [--quick] [--seed N]
"""

import argparse
import resource
import secrets
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import cghflow
from cghflow.segmentation.registry import DEFAULT_METHOD, METHODS
from tests.genomes import genome
from tests.peers import dnacopy

SMALL, LARGE, LARGEST = 244_000, 1_000_000, 2_000_000
# How many times faster than DNAcopy each method is meant to be.
TARGETS = {DEFAULT_METHOD: 20, "cbs": 30, "lowess": 80, "quantreg": 60, "ace": 60, "wavelet": 50}
TARGETS |= {"cghseg": 10, "clac": 10, "hmm": 4, "charm": 3, "glad": 2, "ga": 1}
# These are also held to their target at 1M probes, and on DNAcopy's own genomes.
HEAD_TO_HEAD = (DEFAULT_METHOD, "cbs")


def segments(profile, name):
    """What a user calls, with the table that DNAcopy also returns."""
    return cghflow.segment(profile.log2, profile.chromosome, profile.position, method=name).segments


def seconds(name, probes, seeds, **kind):
    """Mean CPU time over the genomes of these seeds, compilation aside."""
    segments(genome(44_000, 0, rough=True), name)
    spent = []
    for seed in seeds:
        profile = genome(probes, seed, **kind)
        start = time.process_time()
        segments(profile, name)
        spent.append(time.process_time() - start)
    return statistics.mean(spent)


def seconds_and_megabytes(name, seed):
    spent = seconds(name, LARGEST, [seed], rough=True)
    return spent, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def in_new_process(function, *arguments):
    # A fork server, since a spawned child would inherit this process's peak memory.
    with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
        return pool.submit(function, *arguments).result()


def row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def header(*titles):
    print()
    row(*titles)
    row("---", *["--:"] * (len(titles) - 1))


def every_method(names, seeds, peer, quick):
    header("Method", "244K, s", "Share of DNAcopy", "Target", "2M, s", "2M / 244K", "Peak MB")
    for name in names:
        spent = seconds(name, SMALL, seeds, rough=True)
        largest = ["-"] * 3
        if not quick:
            long, megabytes = in_new_process(seconds_and_megabytes, name, seeds[0])
            largest = [f"{long:.2f}", f"{long / spent:.1f}", f"{megabytes:.0f}"]
        target = f"1/{TARGETS[name]}" if name in TARGETS else "-"
        row(name, f"{spent:.3f}", f"1/{peer / spent:.1f}", target, *largest)


def head_to_head(names, seeds, peer, quick):
    header("Method", "Probes", "DNAcopy, s", "Plain, s", "Share", "Rough, s", "Share", "Target")
    sizes = [(SMALL, seeds, peer)]
    if not quick:
        sizes.append((LARGE, seeds[:1], dnacopy(genome(LARGE, seeds[0])).seconds))
    for name in names:
        for probes, these, theirs in sizes:
            cells = []
            for rough in (False, True):
                spent = seconds(name, probes, these, rough=rough)
                cells += [f"{spent:.3f}", f"1/{theirs / spent:.0f}"]
            row(name, f"{probes:,}", f"{theirs:.2f}", *cells, f"1/{TARGETS[name]}")


def under_ripple(names, seed):
    """The hardest case for CBS: thousands of short segments, many of them borderline."""
    theirs = dnacopy(genome(SMALL, seed, ripple=0.1)).seconds
    header("Method", "244K with ripple half the noise high, s", "DNAcopy on it, s", "Share")
    for name in names:
        spent = seconds(name, SMALL, [seed], ripple=0.1)
        row(name, f"{spent:.3f}", f"{theirs:.2f}", f"1/{theirs / spent:.0f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--method", action="append", choices=METHODS, help="default: all")
    parser.add_argument("--quick", action="store_true", help="one genome, and only at 244K")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    options = parser.parse_args()
    names = options.method or METHODS
    seeds = [options.seed + offset for offset in range(1 if options.quick else 3)]
    peer = statistics.mean(dnacopy(genome(SMALL, seed)).seconds for seed in seeds)
    print(f"Seed {options.seed}. DNAcopy takes {peer:.2f} CPU s on a plain 244K genome.")
    print("Ours are timed on rough ones, with waves and outliers, unless marked plain.")
    every_method(names, seeds, peer, options.quick)
    if rivals := [name for name in names if name in HEAD_TO_HEAD]:
        head_to_head(rivals, seeds, peer, options.quick)
        if not options.quick:
            under_ripple(rivals, seeds[0])


if __name__ == "__main__":
    main()
