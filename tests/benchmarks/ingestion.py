"""Reading Feature Extraction files, beside limma: python -m tests.benchmarks.ingestion"""

import secrets
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support import cghflow

# Each prints rows, CPU seconds of a first and a second read, and peak kB after the first.
OURS = """
import resource, sys, time
from cghflow.ingestion.parameters import IngestionParameters
from cghflow.ingestion.stage import ingest
from cghflow.model.files import InputFile

def read():
    start = time.process_time()
    (sample,) = ingest([file], IngestionParameters())
    return sample.hybridizations[0].source.rows, time.process_time() - start

file = InputFile.at(sys.argv[1])
rows, first = read()
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(rows, first, read()[1], peak)
"""
LIMMA = """
library(limma)
read <- function() {
  used <- system.time(x <- read.maimages(commandArgs(TRUE), "agilent", verbose = FALSE))
  c(nrow(x), used[[1]] + used[[2]])
}
first <- read()
peak <- grep("VmHWM", readLines("/proc/self/status"), value = TRUE)
cat(first, read()[2], gsub("[^0-9]", "", peak))
"""


def measure(command, repeats):
    runs = [map(float, subprocess.check_output(command).split()) for _ in range(repeats)]
    return [statistics.median(values) for values in zip(*runs, strict=True)]


def main():
    print("| Features | File, MB | Read | cghflow, CPU s | limma, CPU s | Times faster | Peak MB |")
    print("|--:|--:|---|--:|--:|--:|--:|")
    for probes, repeats in ((244_000, 3), (1_000_000, 1)):
        with tempfile.TemporaryDirectory() as folder:
            options = "--arrays=1", f"--probes={probes}", f"--seed={secrets.randbelow(10**6)}"
            cghflow("simulate", "--out", folder, *options).check_returncode()
            (path,) = Path(folder).glob("*.txt")
            ours = measure([sys.executable, "-c", OURS, path], repeats)
            theirs = measure(["Rscript", "-e", LIMMA, path], repeats)
            assert ours[0] == theirs[0]
            for read, name in ((1, "first"), (2, "later")):
                print(
                    f"| {ours[0]:,.0f} | {path.stat().st_size / 1e6:.0f} | {name} "
                    f"| {ours[read]:.2f} | {theirs[read]:.2f} | {theirs[read] / ours[read]:.1f} "
                    f"| {ours[3] / 1024:.0f} (limma {theirs[3] / 1024:.0f}) |"
                )


if __name__ == "__main__":
    main()
