"""From any method's segments to calls."""

from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from cghflow.model.chromosomes import X, Y
from cghflow.model.fit import Call, Fit, Segments
from cghflow.model.genome import Genome
from cghflow.model.profile import Profile
from cghflow.numerics.breakpoints import levels, survey
from cghflow.numerics.noise import WAVES_FROM
from cghflow.segmentation.calling.copies import call_kind, cell_fraction, copy_number, level_spacing
from cghflow.segmentation.calling.extent import Chromosome
from cghflow.segmentation.calling.regions import Regions
from cghflow.segmentation.calling.sex import expectation, infer_sexes
from cghflow.segmentation.parameters import CallingParameters


def with_calls(
    fit: Fit, profile: Profile, genome: Genome | None, parameters: CallingParameters
) -> Fit:
    """The noise comes from the probes alone, so that no method can vouch for its own splits."""
    steps, noise = survey(profile, cautious=True)
    clear = Segments(steps, levels(profile.log2, steps, noise.sd))
    sexes, findings = infer_sexes(
        profile, genome, clear, parameters.sex, parameters.reference_sex, noise.sd
    )
    expected = expectation(profile, genome, clear, sexes)
    assumed = noise if profile.log2.size >= WAVES_FROM else noise.with_moderate_waves()
    regions = Regions(profile, fit.segments.bounds, expected, assumed)
    chromosomes = {
        int(profile.chromosome[first]): Chromosome(profile, first, stop, genome)
        for first, stop in pairwise(profile.bounds().tolist())
    }
    spacing = _spacing(profile, regions, chromosomes, parameters.purity)
    regions.join_alike(spacing)

    def describe(k: int) -> Call:
        first, stop = regions.bounds[k : k + 2].tolist()
        code = int(profile.chromosome[first])
        extent = chromosomes[code].extent(first, stop)
        outer_start, outer_end = chromosomes[code].outer_bounds(first, stop)
        log2, error, copies = regions.log2.item(k), regions.errors.item(k), regions.copies.item(k)
        return Call(
            chromosome=code,
            start=int(profile.position[first]),
            end=int(profile.position[stop - 1]),
            outer_start=outer_start,
            outer_end=outer_end,
            first_probe=first,
            probes=stop - first,
            call=call_kind(log2, copies, spacing, extent),
            log2=log2,
            q_value=float(regions.q[k]),
            copy_number=copy_number(log2, copies, spacing),
            expected_copies=copies,
            cell_fraction=cell_fraction(log2, error, copies, spacing, parameters.purity),
            extent=extent,
        )

    calls = tuple(map(describe, np.flatnonzero(regions.q < parameters.max_q_value).tolist()))
    return replace(
        fit,
        calls=calls,
        sexes=sexes,
        noise=noise.sd,
        waviness=noise.waviness,
        statistics=fit.statistics | {"level_spacing": spacing},
        findings=findings,
    )


def _spacing(
    profile: Profile, regions: Regions, chromosomes: dict[int, Chromosome], purity: float | None
) -> float:
    codes = profile.chromosome[regions.bounds[:-1]]
    sure = np.flatnonzero((regions.q < 0.01) & (codes != X) & (codes != Y))
    extents = [chromosomes[codes[k]].extent(*regions.bounds[k : k + 2]) for k in sure]
    broad = np.array([extent != "focal" for extent in extents], dtype=np.bool_)
    return level_spacing(
        regions.log2[sure], regions.errors[sure], regions.sizes[sure], broad, purity
    )
