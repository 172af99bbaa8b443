"""Lowess, Quantreg and Wavelet beside R's, CGHseg beside ruptures, and ChARM's shortcut.

python -m tests.benchmarks.method_peers [--probes N] [--seed N]
"""

import argparse
import secrets
import subprocess
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
import ruptures

from tests.benchmarks.methods import header, row
from tests.genomes import genome
from tests.lai_reference import fit
from tests.support import program

# Each defines smooth(y) for one chromosome, at the settings of Lai et al.
IN_R = {
    "lowess": ("R `lowess`", "smooth <- function(y) lowess(y, f = 10 / length(y), delta = 0)$y"),
    "wavelet": (
        "waveslim",
        """library(waveslim)
        smooth <- function(y) {
          w <- modwt(y, "haar", 3)
          imodwt(structure(sure.thresh(w, 3, hard = FALSE), class = "modwt"))
        }""",
    ),
    "quantreg": (
        "quantreg, sparse",
        """library(quantreg)
        smooth <- function(y) {
          n <- length(y)
          design <- new("matrix.csr", ra = c(rep(1, n), rep(c(-1.5, 1.5), n - 1)),
                        ja = c(1:n, rbind(1:(n - 1), 2:n)), ia = c(1:n, n + 1L + 2L * 0:(n - 1)),
                        dimension = c(2L * n - 1L, n))
          drop(rq.fit.sfn(design, c(y, rep(0, n - 1)), control = list(warn.mesg = FALSE))$coef)
        }""",
    ),
}
DRIVER = """
n <- file.size("log2") / 8
parts <- split(readBin("log2", "double", n), readBin("chromosome", "integer", n))
invisible(smooth(rnorm(100)))
spent <- system.time(curves <- lapply(parts, smooth))
writeBin(c(sum(spent[1:2]), unlist(curves, use.names = FALSE)), "result")
"""


def timed(work):
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def ours(method, profile, **options):
    fit(method, genome(44_000, 0, rough=True), **options)
    return timed(lambda: fit(method, profile, **options))


def in_r(source, profile):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        profile.log2.tofile(folder / "log2")
        profile.chromosome.tofile(folder / "chromosome")
        (folder / "peer.R").write_text(f"suppressMessages({{{source}}}){DRIVER}")
        subprocess.run([program("Rscript"), "peer.R"], cwd=folder, check=True)
        result = np.fromfile(folder / "result")
    return result[0], result[1:]


def quantreg_objective(profile, curve):
    within = profile.chromosome[1:] == profile.chromosome[:-1]
    return np.abs(profile.log2 - curve).sum() + 1.5 * np.abs(np.diff(curve))[within].sum()


def compare(method, peer, profile, theirs, spent, agreement):
    times = f"{theirs:.2f}", f"{spent:.4f}", f"{theirs / spent:.0f}x"
    row(method, peer, f"{profile.log2.size:,}", *times, agreement)


def smoothers(profile):
    for method, (peer, source) in IN_R.items():
        theirs, curve = in_r(source, profile)
        spent, estimate = ours(method, profile)
        agreement = f"within {np.abs(curve - estimate.fitted).max():.0e}"
        if method == "quantreg":
            mine, other = (quantreg_objective(profile, each) for each in (estimate.fitted, curve))
            agreement = f"objective {mine:.3f}, theirs {other:.3f}"
        compare(method, peer, profile, theirs, spent, agreement)


def cghseg(profile):
    """`KernelCPD` is ruptures' exact search in C; one call solves for up to 20 segments."""
    spent, estimate = ours("cghseg", profile)
    theirs, same = 0.0, 0
    for start, stop in pairwise(profile.bounds()):
        search = ruptures.KernelCPD("linear", min_size=1).fit(profile.log2[start:stop])
        theirs += timed(lambda search=search: search.predict(n_bkps=19))[0]
        mine = (
            estimate.bounds[(estimate.bounds > start) & (estimate.bounds <= stop)] - start
        ).tolist()
        same += len(mine) == 1 or search.predict(n_bkps=len(mine) - 1) == mine
    agreement = f"same breakpoints on {same} of 24 chromosomes"
    compare("cghseg", "ruptures `KernelCPD`", profile, theirs, spent, agreement)


def charm_shortcut(profile):
    _, quick = ours("charm", profile)
    _, full = ours("charm", profile, max_widths=profile.log2.size)
    print(
        f"\nChARM, interpolating between widths: {np.sum(quick.fitted != full.fitted):,} of "
        f"{profile.log2.size:,} probes change; {np.count_nonzero(full.fitted):,} are in regions."
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--probes", type=int, default=244_000)
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    options = parser.parse_args()
    print(f"Seed {options.seed}. Genomes with waves and outliers; CPU time.")
    header("Method", "Peer", "Probes", "Peer, s", "Ours, s", "Faster by", "Agreement")
    profile = genome(options.probes, options.seed, rough=True)
    smoothers(profile)
    # ruptures is quadratic, so it gets a smaller genome.
    cghseg(genome(min(options.probes, 44_000), options.seed, rough=True))
    # So many events that chromosomes have more widths than are scanned.
    charm_shortcut(genome(options.probes, options.seed, rough=True, events=1500))


if __name__ == "__main__":
    main()
