"""From any method's segments to calls."""

import numpy as np
from msgspec.structs import replace

from cghflow.model.chromosomes import X, Y
from cghflow.model.fit import Call, Fit, Segments
from cghflow.model.genome import Genome
from cghflow.model.profile import Profile
from cghflow.numerics.breakpoints import survey
from cghflow.numerics.extent import Chromosome, chromosomes_of
from cghflow.numerics.levels import levels
from cghflow.segmentation.calling.copies import (
    NARROW,
    call_kind,
    cell_fraction,
    copy_number,
    level_spacing,
)
from cghflow.segmentation.calling.regions import Regions
from cghflow.segmentation.calling.sex import expectation, infer_sexes
from cghflow.segmentation.parameters import CallingParameters

# The least change to call: a third of a copy in the cells that carry the sample's changes, or one
# copy in 15% of all cells if that is less.
_LEAST_SHARE, _LEAST_CELLS = 1 / 3, 0.15


def with_calls(
    fit: Fit, profile: Profile, genome: Genome | None, parameters: CallingParameters
) -> Fit:
    """The noise comes from the probes alone, so that no method can vouch for its own splits."""
    steps, noise, *_ = surveyed = survey(profile)
    clear = Segments(steps, levels(profile.log2, steps, noise.sd))
    sexes, findings = infer_sexes(
        profile, genome, clear, parameters.sex, parameters.reference_sex, noise.sd
    )
    expected = expectation(profile, genome, clear, sexes)
    regions = Regions(profile, fit.segments.bounds, expected, surveyed)
    chromosomes = chromosomes_of(profile, genome)
    spacing = _spacing(profile, regions, chromosomes, parameters.purity)
    least = float(np.log2(1 + min(spacing * _LEAST_SHARE, _LEAST_CELLS) / 2))
    regions.join_alike(spacing, least if parameters.min_log2 is None else parameters.min_log2)

    def describe(k: int) -> Call:
        first, stop = regions.bounds[k : k + 2].tolist()
        code = int(profile.chromosome[first])
        extent = chromosomes[code].extent(first, stop)
        outer_start, outer_end = chromosomes[code].outer_bounds(first, stop)
        log2, error, copies = regions.log2.item(k), regions.errors.item(k), regions.copies.item(k)
        return Call(
            chromosome=code,
            start=int(profile.position[first]),
            end=_end(profile, stop - 1, outer_end),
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

    sure = (regions.q < parameters.max_q_value) & (regions.sizes >= parameters.min_probes)
    calls = map(describe, np.flatnonzero(sure).tolist())
    return replace(
        fit,
        calls=tuple(call for call in calls if call.end - call.start + 1 >= parameters.min_size),
        sexes=sexes,
        noise=noise.sd,
        waviness=noise.waviness,
        statistics=fit.statistics | {"level_spacing": spacing, "least_log2": regions.least},
        findings=findings,
    )


def _end(profile: Profile, last: int, outer_end: int) -> int:
    """A clone's own end, if the file gives it, as far as it stops short of the next probe."""
    end = 0 if profile.end is None else int(np.nan_to_num(profile.end[last]))
    return max(min(end, outer_end - 1), int(profile.position[last]))


def _spacing(
    profile: Profile, regions: Regions, chromosomes: dict[int, Chromosome], purity: float | None
) -> float:
    codes = profile.chromosome[regions.bounds[:-1]]
    sure = np.flatnonzero((regions.q < 0.01) & (codes != X) & (codes != Y))
    extents = [chromosomes[codes[k]].extent(*regions.bounds[k : k + 2]) for k in sure]
    broad = np.array([extent not in NARROW for extent in extents], dtype=np.bool_)
    return level_spacing(
        regions.log2[sure], regions.errors[sure], regions.sizes[sure], broad, purity
    )
