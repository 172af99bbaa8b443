"""Reading Feature Extraction files, beside limma: python -m tests.benchmarks.ingestion"""

import secrets
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support import cghflow

OURS = """
import resource, sys, time
import numpy.ma  # NumPy loads it on first use, and loading libraries is not timed on either side
from cghflow.ingestion.parameters import IngestionParameters
from cghflow.ingestion.stage import ingest
from cghflow.model.files import InputFile

file = InputFile.at(sys.argv[1])
start = time.process_time()
(sample,) = ingest([file], IngestionParameters())
rows = sample.hybridizations[0].source.rows
print(rows, time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""
LIMMA = """
library(limma)
used <- system.time(x <- read.maimages(commandArgs(TRUE), "agilent", verbose = FALSE))
peak <- grep("VmHWM", readLines("/proc/self/status"), value = TRUE)
cat(nrow(x), used[[1]] + used[[2]], gsub("[^0-9]", "", peak))
"""


def measure(command, repeats):
    """Rows, CPU seconds and peak MB, each from a fresh process that has loaded its libraries."""
    runs = [map(float, subprocess.check_output(command).split()) for _ in range(repeats)]
    rows, seconds, peak = map(statistics.median, zip(*runs, strict=True))
    return rows, seconds, peak / 1024


def main():
    print(
        "| Features | File, MB | cghflow, CPU s | limma, CPU s | Times faster | Peak MB | limma's |"
    )
    print("|--:|--:|--:|--:|--:|--:|--:|")
    for probes, repeats in ((244_000, 3), (1_000_000, 1)):
        with tempfile.TemporaryDirectory() as folder:
            seed = secrets.randbelow(10**6)
            made = cghflow(
                "simulate", "--out", folder, "--arrays=1", f"--probes={probes}", f"--seed={seed}"
            )
            made.check_returncode()
            (path,) = Path(folder).glob("*.txt")
            rows, ours, peak = measure([sys.executable, "-c", OURS, path], repeats)
            their_rows, theirs, their_peak = measure(["Rscript", "-e", LIMMA, path], repeats)
            assert rows == their_rows
            print(
                f"| {rows:,.0f} | {path.stat().st_size / 1e6:.0f} | {ours:.2f} | {theirs:.2f} "
                f"| {theirs / ours:.1f} | {peak:.0f} | {their_peak:.0f} |"
            )


if __name__ == "__main__":
    main()
