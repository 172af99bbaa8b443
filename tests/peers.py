"""DNAcopy, run on a profile so that results and CPU time can be set beside ours."""

import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tests.support import program, unavailable

_NO_DNACOPY = 3
_SCRIPT = f"""
if (!requireNamespace("DNAcopy", quietly = TRUE)) quit(status = {_NO_DNACOPY})
suppressMessages(library(DNAcopy))
given <- commandArgs(trailingOnly = TRUE)
n <- as.integer(given[1])
undo_sd <- as.numeric(given[3])
set.seed(as.integer(given[4]))
probes <- CNA(readBin("log2", "double", n), readBin("chromosome", "integer", n), seq_len(n),
              data.type = "logratio", presorted = TRUE)
if (given[2] == "True") probes <- smooth.CNA(probes)
undo <- if (undo_sd > 0) "sdundo" else "none"
spent <- system.time(fit <- segment(probes, undo.splits = undo, undo.SD = undo_sd, verbose = 0))
writeBin(c(spent[["user.self"]] + spent[["sys.self"]], cumsum(fit$output$num.mark)), "result")
"""


@dataclass(frozen=True)
class PeerFit:
    bounds: np.ndarray
    """Segment k is `bounds[k]:bounds[k + 1]`; chromosome ends are among them."""
    breakpoints: np.ndarray
    """The bounds that are no chromosome's end."""
    seconds: float
    """CPU time of `segment` alone: without R's start, reading or smoothing."""


def dnacopy(profile, *, smooth=False, undo_sd=None, seed=1):
    """`segment` at its defaults; optionally after `smooth.CNA`, and with `sdundo` at `undo_sd`."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        profile.log2.astype(np.float64).tofile(folder / "log2")
        profile.chromosome.astype(np.int32).tofile(folder / "chromosome")
        (folder / "segment.R").write_text(_SCRIPT)
        arguments = map(str, (profile.log2.size, bool(smooth), undo_sd or 0, seed))
        run = subprocess.run([program("Rscript"), "segment.R", *arguments], cwd=folder, check=False)
        if run.returncode == _NO_DNACOPY:
            unavailable("the R package DNAcopy is not installed")
        run.check_returncode()
        result = np.fromfile(folder / "result")
    bounds = np.concatenate(([0], result[1:])).astype(np.int64)
    return PeerFit(bounds, np.setdiff1d(bounds, profile.bounds()), float(result[0]))
