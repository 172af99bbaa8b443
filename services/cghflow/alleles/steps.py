"""Where the imbalance of the alleles changes, and breakpoints that rest on both signals."""

import numpy as np
from numpy.typing import NDArray

from cghflow.alleles.bands import BINS
from cghflow.alleles.snps import NO_SNP, Bytes, Snps
from cghflow.model.arrays import Flags, Floats, Integers
from cghflow.model.profile import Profile
from cghflow.numerics.breakpoints import SUPPORTED
from cghflow.numerics.jit import kernel
from cghflow.numerics.levels import levels
from cghflow.numerics.noise import Noise

_SHORTEST_RUN = 2_000_000
_LINKED = 30_000  # bp: SNPs nearer than this tend to be homozygous together
_WIDEST_GAP = 1_000_000  # bp: no more of a gap counts towards a run, unless all are as wide
_AT_RATIO_STEP = 2.0  # nats
_APART = 2.5  # in sd


def allele_steps(profile: Profile, snps: Snps, ratio_bounds: Integers) -> Integers:
    """The bounds of runs of one imbalance. It changes more readily where the ratios do."""
    ends, table = profile.bounds(), _tempered(profile, snps, snps.bands.resolvable())
    known, marks = np.zeros((2, profile.log2.size + 1), dtype=np.bool_)
    known[ratio_bounds] = True
    cost = np.log(table.shape[1] * max(profile.log2.size / (ratio_bounds.size + 20), 50)) + 2
    began = np.empty(np.diff(ends).max(), dtype=np.int64)
    _mark_path(snps.codes, table.astype(np.float32), ends, known, cost, began, marks)
    bounds = np.flatnonzero(marks)
    counts = snps.counts(bounds)
    bounds, counts = _merged(snps, bounds, counts, ends)
    if not snps.matched:
        chance = snps.imbalance(counts).homozygous & ~are_long(profile, snps, bounds)
        counts[chance & ~(known[bounds[:-1]] & known[bounds[1:]])] = 0
    return _merged(snps, bounds, counts, ends)[0]


def joint_bounds(
    profile: Profile, snps: Snps, log2: Floats, bounds: Integers, noise: Noise
) -> tuple[Integers, Integers]:
    """The ratios' `bounds` and the alleles' steps as one set, and the alleles' among them.

    `log2` is on the noise's scale.
    """
    steps = allele_steps(profile, snps, bounds)
    # A step that the two signals place a little differently is one step.
    both = np.union1d(bounds, steps)
    allelic = np.isin(both, steps)
    doubtful = np.convolve(allelic & ~np.isin(both, bounds), [1, 1, 1])[1:-1] > 0
    kept = both[allelic | ~doubtful]
    both, means = noise.merge_unsupported(both, levels(log2, both, noise.sd), kept, SUPPORTED)
    seen = snps.imbalance(snps.counts(both))
    imbalances = np.where(seen.homozygous, 0.5, snps.distance(seen.spread))
    table = _tempered(profile, snps, imbalances)
    allelic, movable = np.isin(both, steps), ~np.isin(both, profile.bounds())
    _place(log2, snps.codes, table, both, means, allelic & movable, noise.sd)
    return both, both[allelic]


def are_long(profile: Profile, snps: Snps, bounds: Integers) -> Flags:
    """Whether each run, were it homozygous, would be longer than those that everyone has."""
    enough = snps.counts(bounds, own=True).sum(axis=1) >= snps.linked
    return enough & (run_lengths(profile, bounds) >= _SHORTEST_RUN)


def run_lengths(profile: Profile, bounds: Integers) -> Floats:
    """The length of each run in bp, but for gaps without probes, such as a centromere."""
    position, ends = profile.position, profile.bounds()
    widest = max(_WIDEST_GAP, 10 * _span(profile) / position.size)
    wide = np.setdiff1d(np.flatnonzero(position[1:] > position[:-1] + widest) + 1, ends)
    skipped = np.append(0, np.cumsum(position[wide] - position[wide - 1] - widest))
    first, last = (
        position[at] - skipped[np.searchsorted(wide, at, "right")]
        for at in (bounds[:-1], bounds[1:] - 1)
    )
    return np.asarray(last - first)


def _span(profile: Profile) -> int:
    ends = profile.bounds()
    return int(np.sum(profile.position[ends[1:] - 1] - profile.position[ends[:-1]]))


def _tempered(profile: Profile, snps: Snps, imbalances: Floats) -> Floats:
    """As `Snps.log_likelihoods`, with less weight on homozygous SNPs the denser they are."""
    weight = np.clip(_span(profile) / snps.size / _LINKED, 0.1, 0.8)
    table = snps.log_likelihoods(imbalances)
    table[:BINS] *= 1 - (1 - weight) * np.minimum(snps.bands.homozygous * 50, 1)[:, None]
    return table


def _merged(
    snps: Snps, bounds: Integers, counts: Floats, ends: Integers
) -> tuple[Integers, Floats]:
    """Without the steps that noise explains, the weakest first."""
    while True:
        spread, error, homozygous = snps.imbalance(counts)
        rise = np.diff(spread) / np.hypot(error[:-1], error[1:])
        z = np.maximum(rise * ~homozygous[:-1], -rise * ~homozygous[1:])
        # No DNA beside bands is a change, though it has no imbalance.
        blank = (error >= 1) & counts.any(axis=1)
        z[(blank[:-1] != blank[1:]) & counts[:-1].any(axis=1) & counts[1:].any(axis=1)] = np.inf
        z[np.isin(bounds[1:-1], ends)] = np.inf
        beside = np.pad(z, 1, constant_values=np.inf)
        weakest = (z < _APART) & (z < beside[:-2]) & (z <= beside[2:])
        if not weakest.any():
            return bounds, counts
        kept = np.flatnonzero(np.pad(~weakest, 1, constant_values=True))
        bounds, counts = bounds[kept], np.add.reduceat(counts, kept[:-1])


@kernel
def _mark_path(
    codes: Bytes,
    table: NDArray[np.float32],
    ends: Integers,
    known: Flags,
    cost: float,
    began: Integers,
    marks: Flags,
) -> None:
    """Viterbi's path, where a jump to any state has one cost. Scores are relative to the best."""
    score, since = np.empty(table.shape[1], np.float32), np.empty(table.shape[1], np.int32)
    for chromosome in range(ends.size - 1):
        first, stop = ends[chromosome], ends[chromosome + 1]
        best, top = np.float32(0), 0
        for k in range(score.size):
            score[k], since[k] = 0, 0
        for i in range(stop - first):
            code = codes[first + i]
            if code != NO_SNP or known[first + i]:
                floor = np.float32(-_AT_RATIO_STEP if known[first + i] else -cost)
                for k in range(score.size):
                    held = score[k] - best
                    since[k] = np.int32(i) if held < floor else since[k]
                    score[k] = max(held, floor) + table[code, k]
                best = score[top]
                for k in range(score.size):
                    if score[k] > best:
                        best, top = score[k], k
            began[i] = since[top]
        at = stop - first
        while at > 0:
            marks[first + at] = True
            at = began[at - 1]
    marks[0] = True


@kernel
def _place(
    log2: Floats,
    codes: Bytes,
    table: Floats,
    bounds: Integers,
    means: Floats,
    movable: Flags,
    sd: float,
) -> None:
    """Move breakpoints to the median of their posterior. `table` has a column for each segment."""
    for k in range(1, bounds.size - 1):
        if not movable[k]:
            continue
        start = bounds[k] - min((bounds[k] - bounds[k - 1]) // 2, 2000)
        stop = bounds[k] + min((bounds[k + 1] - bounds[k]) // 2, 2000)
        score, best = np.zeros(stop - start + 1), 0.0
        for i in range(start, stop):
            left, right = ((log2[i] - means[k - 1]) / sd) ** 2, ((log2[i] - means[k]) / sd) ** 2
            odds = 4 * np.log((7 + right) / (7 + left))  # Student's t
            odds += table[codes[i], k - 1] - table[codes[i], k]
            score[i - start + 1] = score[i - start] + odds
            best = max(best, score[i - start + 1])
        total = 0.0
        for i in range(score.size):
            total += np.exp(score[i] - best)
            score[i] = total
        for i in range(score.size):
            if score[i] >= total / 2:
                bounds[k] = min(max(start + i, bounds[k - 1] + 1), bounds[k + 1] - 1)
                break
