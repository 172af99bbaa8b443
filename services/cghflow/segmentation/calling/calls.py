"""From any method's segments to calls."""

import numpy as np
from msgspec import Struct

from cghflow.model.arrays import Floats, Integers
from cghflow.model.chromosomes import X, run_bounds
from cghflow.model.findings import Finding
from cghflow.model.fit import Call, Sexes
from cghflow.model.genome import Genome
from cghflow.model.profile import Profile
from cghflow.numerics.noise import Noise
from cghflow.segmentation.calling.breakpoints import SUPPORTED, levels, merge_unsupported, survey
from cghflow.segmentation.calling.copies import call_kind, cell_fraction, copy_number, level_spacing
from cghflow.segmentation.calling.extent import Chromosome
from cghflow.segmentation.calling.scatter import chromosome_scatter
from cghflow.segmentation.calling.sex import expectation, infer_sexes
from cghflow.segmentation.calling.significance import q_values, z_scores
from cghflow.segmentation.parameters import SegmentationParameters

# One copy in 15% of cells. Dye and GC biases move whole chromosomes by nearly as much.
_LEAST_LOG2 = 0.1
# Neighbouring segments of one kind are one call, unless they differ by this many copies.
_SAME_COPIES = 0.6


class Calling(Struct, frozen=True, kw_only=True):
    calls: tuple[Call, ...]
    sexes: Sexes
    noise: Noise
    spacing: float
    findings: tuple[Finding, ...]


class _Regions:
    """Segments, each tested against what normal cells would give."""

    def __init__(
        self, deviations: Floats, bounds: Integers, noise: Noise, scatter: Floats, copies: Integers
    ) -> None:
        self.bounds, self.sizes = bounds, np.diff(bounds)
        self.log2 = levels(deviations, bounds, noise.sd)
        self.errors = np.sqrt(noise.mean_variance(self.sizes))
        self.copies = copies[bounds[:-1]]
        offset_sd = _offset_sd(self.log2, self.errors, self.sizes)
        z = z_scores(
            deviations / scatter, bounds, self.log2 / scatter[bounds[:-1]], noise, offset_sd
        )
        testable = (self.copies > 0) & (np.abs(self.log2) >= _LEAST_LOG2)
        self.q = q_values(np.where(testable, z, 0.0), self.sizes, deviations.size)


def call_segments(
    profile: Profile, bounds: Integers, genome: Genome | None, parameters: SegmentationParameters
) -> Calling:
    """The noise comes from the probes alone, so that no method can vouch for its own splits."""
    ends = profile.bounds()
    clear, noise = survey(profile)
    sexes, findings = infer_sexes(
        profile, genome, parameters.sex, parameters.reference_sex, noise.sd
    )
    expected = expectation(profile, genome, sexes, clear, levels(profile.log2, clear, noise.sd))
    deviations = profile.log2 - expected.log2
    scatter = np.repeat(chromosome_scatter(profile, noise.sd), np.diff(ends))
    fixed = np.union1d(ends, run_bounds(expected.copies.astype(np.int32)))
    fixed = np.union1d(fixed, np.flatnonzero(np.diff(expected.log2)) + 1)
    bounds = np.union1d(bounds, fixed)
    means = levels(deviations, bounds, noise.sd) / scatter[bounds[:-1]]
    bounds, _ = merge_unsupported(bounds, means, fixed, noise, SUPPORTED)
    chromosomes = {
        int(profile.chromosome[start]): (
            start,
            Chromosome(int(profile.chromosome[start]), profile.position[start:stop], genome),
        )
        for start, stop in zip(ends[:-1].tolist(), ends[1:].tolist(), strict=True)
    }

    def place(regions: _Regions, k: int) -> tuple[Chromosome, int, int]:
        offset, chromosome = chromosomes[int(profile.chromosome[regions.bounds[k]])]
        return chromosome, int(regions.bounds[k]) - offset, int(regions.bounds[k + 1]) - offset

    regions = _Regions(deviations, bounds, noise, scatter, expected.copies)
    sure = np.flatnonzero((regions.q < 0.01) & (profile.chromosome[bounds[:-1]] < X))
    broad = [c.extent(a, b) != "focal" for c, a, b in (place(regions, k) for k in sure)]
    spacing = level_spacing(
        regions.log2[sure],
        regions.errors[sure],
        regions.sizes[sure],
        np.array(broad, dtype=np.bool_),
        parameters.purity,
    )
    bounds = np.union1d(_join_alike(regions, spacing), fixed)
    regions = _Regions(deviations, bounds, noise, scatter, expected.copies)

    calls = []
    for k in np.flatnonzero(regions.q < parameters.max_q_value).tolist():
        chromosome, first, stop = place(regions, k)
        extent = chromosome.extent(first, stop)
        outer_start, outer_end = chromosome.outer_bounds(first, stop)
        log2, copies = float(regions.log2[k]), int(regions.copies[k])
        error = float(regions.errors[k])
        calls.append(
            Call(
                chromosome=int(profile.chromosome[bounds[k]]),
                start=int(chromosome.positions[first]),
                end=int(chromosome.positions[stop - 1]),
                outer_start=outer_start,
                outer_end=outer_end,
                first_probe=int(bounds[k]),
                probes=stop - first,
                call=call_kind(log2, copies, spacing, extent),
                log2=log2,
                q_value=float(regions.q[k]),
                copy_number=copy_number(log2, copies, spacing),
                expected_copies=copies,
                cell_fraction=cell_fraction(log2, error, copies, spacing, parameters.purity),
                extent=extent,
            )
        )
    return Calling(
        calls=tuple(calls), sexes=sexes, noise=noise, spacing=spacing, findings=tuple(findings)
    )


def _offset_sd(log2: Floats, errors: Floats, sizes: Integers) -> float:
    """How much further than their noise allows the long unchanged regions lie from 0."""
    unchanged = (sizes >= 0.005 * sizes.sum()) & (sizes >= 20) & (np.abs(log2) < 1.5 * _LEAST_LOG2)
    if unchanged.sum() < 5:
        return 0.0
    excess = np.median(log2[unchanged] ** 2) / 0.455 - np.median(errors[unchanged] ** 2)
    return float(np.sqrt(np.clip(excess, 0, 0.04**2)))


def _join_alike(regions: _Regions, spacing: float) -> Integers:
    """The bounds that remain when neighbours changed the same way, by about as much, are one."""
    ratios = 2.0 ** np.minimum(regions.log2, 30)
    kinds = [
        call_kind(log2, max(copies, 1), spacing)
        for log2, copies in zip(regions.log2.tolist(), regions.copies.tolist(), strict=True)
    ]
    changed = np.abs(regions.log2) >= _LEAST_LOG2
    keep = np.ones(regions.bounds.size, dtype=np.bool_)
    ratio, size = ratios[0], regions.sizes[0]
    for k in range(1, ratios.size):
        same_kind = changed[k - 1] and changed[k] and kinds[k - 1] == kinds[k]
        near = 2 * abs(ratios[k] - ratio) / spacing < _SAME_COPIES
        if same_kind and (near or kinds[k] == "deep_deletion"):
            keep[k] = False
            size += regions.sizes[k]
            ratio += (ratios[k] - ratio) * regions.sizes[k] / size
        else:
            ratio, size = ratios[k], regions.sizes[k]
    return regions.bounds[keep]
