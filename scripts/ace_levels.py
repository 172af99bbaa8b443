"""Derive ACE's levels from simulated Gaussian noise, and write them into the package.

    python scripts/ace_levels.py

Noise runs fill a wedge in the plane of length and height. A level is the wedge of least area that
holds the looser levels and leaves at most its nominal share of probes outside. The share that is
stored is then counted on other noise, since the search favours wedges that were lucky.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cghflow.model.arrays import Floats
from cghflow.segmentation.methods.ace import runs as ace_runs

NOMINAL_SHARES = np.geomspace(1e-6, 1e-1, 41)
CHROMOSOMES, PROBES = 3000, 100_000
LONGEST, HIGHEST, STEP = 160, 3.5, 0.005
HEADER = f'''"""ACE's levels, strictest first. Written by `scripts/ace_levels.py`; do not edit.

Each has the intercept and slope of its upper line and of its lower line, in noise sd against run
length, and the share of {CHROMOSOMES * PROBES:,} Gaussian probes that it called.
"""

'''


def noise_runs(seed: int) -> Iterator[ace_runs.Runs]:
    random = np.random.default_rng(seed)
    for _ in range(CHROMOSOMES):
        yield ace_runs.find_runs(random.standard_normal(PROBES), np.array([0, PROBES]))


def share_by_length_and_height(seed: int) -> Floats:
    columns = round(HIGHEST / STEP) + 1
    probes = np.zeros((LONGEST + 1) * columns)
    for runs in noise_runs(seed):
        row = np.minimum(np.diff(runs.bounds), LONGEST)
        column = np.minimum(np.abs(runs.height) / STEP, columns - 1).astype(np.int64)
        probes += np.bincount(row * columns + column, runs.stop - runs.start, probes.size)
    shares = probes.reshape(-1, columns) / (CHROMOSOMES * PROBES)
    shares[: ace_runs.SHORTEST_RUN] = 0
    return shares


def least_wedges(shares: Floats) -> Floats:
    """The lines meet at the mean height of long runs; the rest of their shape is searched."""
    heights = (np.arange(shares.shape[1]) + 0.5) * STEP
    apex = np.average(heights, weights=shares[30:].sum(axis=0))
    below = np.pad(shares.cumsum(axis=1), ((0, 0), (1, 0)))
    total, lengths = below[:, -1], np.arange(LONGEST + 1)

    def share_below(intercept: Floats, meeting: Floats) -> Floats:
        """Among runs no longer than where the lines meet."""
        line = intercept[..., None] + ((apex - intercept) / meeting)[..., None] * lengths
        column = np.clip(np.rint(line / STEP), 0, heights.size).astype(np.int64)
        return np.sum(below[lengths, column] * (lengths <= meeting[..., None]), axis=-1)

    meeting, top, bottom = np.meshgrid(
        np.arange(10.5, LONGEST),
        np.arange(0.7, HIGHEST, 0.01),
        np.arange(0, -2, -0.02),
        indexing="ij",
        sparse=True,
    )
    outside = total.sum() - share_below(top, meeting) + share_below(bottom, meeting)
    area = meeting * (top + apex - apex**2 / (apex - bottom)) / 2
    nested = np.ones(area.shape, dtype=bool)
    wedges = []
    for nominal in NOMINAL_SHARES[::-1]:
        best = np.where(nested & (outside <= nominal), area, np.inf).argmin()
        i, j, k = np.unravel_index(best, area.shape)
        nested[:i] = nested[:, :j] = nested[:, :, :k] = False
        length, upper, lower = meeting.flat[i], top.flat[j], bottom.flat[k]
        wedges.append((upper, (apex - upper) / length, lower, (apex - lower) / length))
    return np.round(wedges[::-1], 6)


def shares_called(wedges: Floats, seed: int) -> Floats:
    probes = np.zeros(len(wedges) + 1)
    for runs in noise_runs(seed):
        strictest = ace_runs.strictest_level(runs.bounds, runs.height, 1.0, wedges)
        probes += np.bincount(strictest, runs.stop - runs.start, probes.size)
    return probes[:-1].cumsum() / (CHROMOSOMES * PROBES)


def main() -> None:
    wedges = least_wedges(share_by_length_and_height(seed=1))
    rows = (
        f"    ({', '.join(map(str, wedge))}, {share:.3g}),\n"
        for wedge, share in zip(wedges.tolist(), shares_called(wedges, seed=2), strict=True)
    )
    target = Path(ace_runs.__file__).with_name("levels.py")
    target.write_text(f"{HEADER}LEVELS = (\n{''.join(rows)})\n", encoding="utf-8")


if __name__ == "__main__":
    main()
