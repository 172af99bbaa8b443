"""False peaks, power and cost of the cohort: python -m tests.benchmarks.cohort [TRIALS]"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from tests.cohort.simulated import peaks_of, random_cohort, seg_rows, write_seg
from tests.support import SHARED

DESIGNS = {
    "10 samples": {"size": 10},
    "40 samples": {"size": 40},
    "40 samples, as many events on every chromosome": {"size": 40, "by_length": False},
    "40 samples, probes 1 Mb apart": {"size": 40, "spacing": 1_000_000},
    "200 samples": {"size": 200},
}


def false_peaks(rng, trials):
    print("| Random cohort | Trials | With no peak |\n|---|--:|--:|")
    for name, design in DESIGNS.items():
        count = trials * 40 // max(design["size"], 40)
        clean = np.mean([not peaks_of(random_cohort(rng, **design)) for _ in range(count)])
        print(f"| {name} | {count} | {clean:.1%} |")


def power(rng, trials):
    print("\n| Carriers among 40 | Trials | Peak holds the target | Median width, Mb |")
    print("|--:|--:|--:|--:|")
    for carriers in (4, 6, 10):
        widths = []
        for _ in range(trials):
            code, at = rng.integers(1, 23), rng.integers(15_000_000, 45_000_000)
            peaks = peaks_of(random_cohort(rng, 40, planted=[(code, at, 1.0, carriers)]))
            widths += [
                p.end - p.start for p in peaks if p.chromosome == code and p.start <= at <= p.end
            ]
        width = f"{np.median(widths) / 1e6:.1f}" if widths else ""
        print(f"| {carriers} | {trials} | {len(widths) / trials:.0%} | {width} |")


def cost(rng, folder):
    print("\n| Cohort | CPU s | Peak MB |\n|---|--:|--:|")
    inputs = {"227 gliomas, hg16": (SHARED / "data/gistic-input/segmentationfile.txt.gz", "hg16")}
    for size in (250, 1000, 2000):
        cohort = random_cohort(rng, size, 40, planted=[(7, 55_000_000, 2.0, size // 3)])
        inputs[f"{size} simulated, hg19"] = (
            write_seg(folder / f"{size}.seg", seg_rows(cohort)),
            "hg19",
        )
    for name, (seg, build) in inputs.items():
        command = [sys.executable, "-m", "cghflow", "cohort", seg, "--genome", build]
        with tempfile.TemporaryDirectory() as out:
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            _, status, usage = os.wait4(subprocess.Popen([*command, "--out", out], **quiet).pid, 0)
        assert status == 0
        print(f"| {name} | {usage.ru_utime + usage.ru_stime:.1f} | {usage.ru_maxrss >> 10} |")


if __name__ == "__main__":
    random, trials = np.random.default_rng(), int(sys.argv[1]) if sys.argv[1:] else 200
    with tempfile.TemporaryDirectory() as temporary:
        cost(random, Path(temporary))
    print()
    false_peaks(random, trials)
    power(random, trials // 5)
