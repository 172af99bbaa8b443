"""From any method's segments to calls."""

import math
from collections.abc import Iterator, Mapping

import numpy as np
from msgspec.structs import replace

from cghflow.karyotype.candidates import Given
from cghflow.karyotype.fitting import fit_model
from cghflow.karyotype.pieces import pieces_of
from cghflow.model.chromosomes import X, Y
from cghflow.model.findings import Finding
from cghflow.model.fit import Call, CopyState, Fit, Segments
from cghflow.model.genome import Genome
from cghflow.model.karyotype import SampleModel
from cghflow.model.profile import Profile
from cghflow.model.sample import Sample
from cghflow.numerics.breakpoints import Survey, survey
from cghflow.numerics.extent import chromosomes_of
from cghflow.numerics.levels import levels
from cghflow.segmentation.calling.copies import Count, Counter, Level
from cghflow.segmentation.calling.expectation import expectation
from cghflow.segmentation.calling.regions import Regions
from cghflow.segmentation.calling.sex import Reading
from cghflow.segmentation.parameters import CallingParameters

# The least change to call: a third of a copy in the cells that carry the sample's changes, or one
# copy in 15% of all cells if that is less.
_LEAST_SHARE, _LEAST_CELLS = 1 / 3, 0.15
_DYE_UNCONFIRMED = Finding(
    "test_dye_unconfirmed",
    "review",
    "The calls rest on an assumed test dye, Cy5, that nothing in the data confirms. If it is Cy3, "
    "gains and losses are reversed. Give --test-dye.",
)


def with_calls(
    fit: Fit, sample: Sample, genome: Genome | None, parameters: CallingParameters
) -> Fit:
    """The noise comes from the probes alone, so that no method can vouch for its own splits."""
    profile = sample.profile
    steps, noise, *_ = surveyed = survey(profile)
    model = _model(sample, surveyed, parameters)
    reading = Reading(sample, model.pairings, parameters.sex, parameters.reference_sex)
    clear = Segments(steps, levels(profile.log2, steps, noise.sd))
    expected = expectation(profile, genome, clear, reading)
    regions = Regions(profile, fit.segments.bounds, expected, surveyed)
    counter = Counter(model, profile.is_excerpt())
    least = math.log2(1 + min(counter.spacing * _LEAST_SHARE, _LEAST_CELLS) / 2)
    regions.join_alike(counter, least if parameters.min_log2 is None else parameters.min_log2)
    chromosomes = chromosomes_of(profile, genome)

    def describe(k: int) -> Call:
        first, stop = regions.bounds[k : k + 2].tolist()
        code = int(profile.chromosome[first])
        outer_start, outer_end = chromosomes[code].outer_bounds(first, stop)
        level = regions.level(k)._replace(extent=chromosomes[code].extent(first, stop))
        count = counter.count(level) if regions.counted[k] else Count()
        if code == X and not reading.sexed and count.copy_number:
            count = count if _only_a_female_fits(counter, level, count) else Count()
        return Call(
            chromosome=code,
            start=int(profile.position[first]),
            end=_end(profile, stop - 1, outer_end),
            outer_start=outer_start,
            outer_end=outer_end,
            first_probe=first,
            probes=stop - first,
            call=counter.kind(level),
            log2=level.log2,
            q_value=float(regions.q[k]),
            copy_number=count.copy_number,
            expected_copies=level.expected,
            cell_fraction=count.cell_fraction,
            extent=level.extent,
        )

    sure = (regions.q < parameters.max_q_value) & (regions.sizes >= parameters.min_probes)
    calls = {k: describe(k) for k in np.flatnonzero(sure).tolist()}
    calls = {
        k: call for k, call in calls.items() if call.end - call.start + 1 >= parameters.min_size
    }
    of_sex = reading.findings(has_y=bool(np.sum(profile.chromosome == Y) >= 3))
    assumed = any(source.test_dye_source == "default" for source in sample.sources)
    unconfirmed = assumed and bool(calls) and not (model.upright or reading.confirms_dye)
    return replace(
        fit,
        calls=tuple(calls.values()),
        states=tuple(_states(profile, regions, calls, counter, reading.sexed)),
        model=model,
        sexes=reading.sexes(),
        noise=noise.sd,
        waviness=noise.waviness,
        statistics=fit.statistics | {"level_spacing": counter.spacing, "least_log2": regions.least},
        findings=(*model.findings, *of_sex, *[_DYE_UNCONFIRMED] * unconfirmed),
    )


def _model(sample: Sample, surveyed: Survey, parameters: CallingParameters) -> SampleModel:
    """Centralization's, unless the caller centred the ratios or now says more of the tumour."""
    model, told = sample.model, (parameters.purity, parameters.ploidy)
    if (
        model
        and model.pairings
        and told in ((None, None), (model.given_purity, model.given_ploidy))
    ):
        return model
    pieces = pieces_of(sample.profile, surveyed)
    return fit_model(sample, pieces, surveyed.noise.sd, Given(*told, baseline=0.0))[1]


def _only_a_female_fits(counter: Counter, level: Level, count: Count) -> bool:
    """Whether a change on X is a whole number of copies from two, and none from one."""
    in_male = counter.count(level._replace(expected=1))
    return (count.copy_number or 0) % 1 == 0 and (in_male.copy_number or 0) % 1 != 0


def _end(profile: Profile, last: int, outer_end: int) -> int:
    """A clone's own end, if the file gives it, as far as it stops short of the next probe."""
    end = 0 if profile.end is None else int(np.nan_to_num(profile.end[last]))
    return max(min(end, outer_end - 1), int(profile.position[last]))


def _states(
    profile: Profile, regions: Regions, calls: Mapping[int, Call], counter: Counter, sexed: bool
) -> Iterator[CopyState]:
    """Neighbours meet halfway between their probes. Those of one known count are one state."""
    held: CopyState | None = None
    for k, (first, last) in enumerate(zip(regions.bounds, regions.bounds[1:] - 1, strict=False)):
        code, count = int(profile.chromosome[first]), None
        if k in calls:
            count = None if (copies := calls[k].copy_number) is None else round(copies)
        elif regions.counted[k] and (sexed or code not in (X, Y)):
            count = counter.uncalled(regions.level(k))
        start, end = int(profile.position[first]), int(profile.position[last])
        if held and held.chromosome == code:
            if end <= held.end or (count is not None and count == held.copy_number):
                held = replace(held, end=end)
                continue
            held = replace(held, end=(held.end + start) // 2)
            start = held.end + 1
        if held:
            yield held
        held = CopyState(chromosome=code, start=start, end=end, copy_number=count)
    if held:
        yield held
