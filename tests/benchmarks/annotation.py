"""Time of annotation, and swapped dyes found: python -m tests.benchmarks.annotation"""

import statistics
import time

import numpy as np

from cghflow.references.builds import load_genome
from tests.annotation.cases import analyse, case
from tests.annotation.real_swaps import suspected_swaps
from tests.genomes import grid

REAL = {
    "breast-lines-neve2006/NeveCGH.zip": {"genome": "hg16", "position_unit": "kb"},
    "breast-244k-micma/micma.tsv.gz": {"genome": "hg18"},
    "igv/HindForGISTIC.hg16.cn.gz": {"genome": "hg16", "scale": "copy-number"},
    "agilent-180k-rcgh/Agilent4x180K.txt.bz2": {},
}


def milliseconds(work, *arguments):
    began = time.process_time()
    work(*arguments)
    return 1000 * (time.process_time() - began)


def main():
    random = np.random.default_rng()
    print(f"Loading hg19 takes {milliseconds(load_genome, 'hg19'):.0f} ms.\n")
    print("| Probes | Calls | First ms | Median ms |\n|---:|---:|---:|---:|")
    for spacing, count in ((12_700, 40), (12_700, 3000), (1550, 40), (1550, 3000)):
        chromosome, position = grid(spacing)
        widths = np.exp(random.uniform(np.log(5e4), np.log(4e9 / count), count))
        events = [
            (chromosome[at], position[at], position[at] + width, random.normal(0, 0.8))
            for at, width in zip(random.integers(position.size, size=count), widths, strict=True)
        ]
        sample, fit = case(events, (chromosome, position))
        times = [milliseconds(analyse, sample, fit) for _ in range(7)]
        row = f"{position.size:,} | {len(fit.calls):,} | {times[0]:.0f}"
        print(f"| {row} | {statistics.median(times[1:]):.0f} |")
    print("\n| Arrays | Samples | Swap suspected | When mirrored |\n|---|---:|---:|---:|")
    for path, options in REAL.items():
        counts = " | ".join(map(str, suspected_swaps(path, **options)))
        print(f"| {path.partition('/')[0]} | {counts} |")


if __name__ == "__main__":
    main()
