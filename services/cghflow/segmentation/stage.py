"""The segmentation stage: one method's estimate, then the calls that all methods share."""

from typing import Any

import msgspec
import numpy as np

from cghflow.model.arrays import Floats
from cghflow.model.errors import InputError
from cghflow.model.fit import Fit, Segments
from cghflow.model.genome import Genome
from cghflow.model.profile import Profile
from cghflow.model.sample import Sample
from cghflow.numerics.breakpoints import reported_means, survey
from cghflow.numerics.panel import load_aligned
from cghflow.references.builds import load_genome
from cghflow.segmentation.calling.calls import call_segments
from cghflow.segmentation.method import Context
from cghflow.segmentation.parameters import SegmentationParameters
from cghflow.segmentation.registry import checked_name, method_module, method_parameters


def segment(sample: Sample, method: str, parameters: SegmentationParameters) -> Fit:
    method = checked_name(method)
    own = method_parameters(method, options_for(method, parameters.method_options))
    genome = load_genome(sample.genome, parameters.references) if sample.genome else None
    context = context_for(sample.profile, method, parameters, genome)
    fitted, segments, statistics = _run(sample.profile, method, own, context)
    fit = call(sample.profile, method, fitted, segments, parameters, genome)
    return msgspec.structs.replace(
        fit, parameters=msgspec.structs.asdict(own), statistics=statistics | fit.statistics
    )


def context_for(
    profile: Profile, method: str, parameters: SegmentationParameters, genome: Genome | None
) -> Context:
    controls = parameters.controls if method == "clac" else None
    return Context(
        seed=parameters.seed,
        centromeres=genome.centromeres if genome else {},
        controls=load_aligned(controls, profile) if controls else None,
    )


def estimate(
    profile: Profile, method: str, parameters: Any, context: Context
) -> tuple[Floats, Segments]:
    """The fitted values and segments, without calls. `parameters` are the method's own."""
    return _run(profile, method, parameters, context)[:2]


def call(
    profile: Profile,
    method: str,
    fitted: Floats,
    segments: Segments,
    parameters: SegmentationParameters,
    genome: Genome | None = None,
) -> Fit:
    """Complete what `estimate` returned with calls, sexes and noise."""
    if profile.log2.size == 0:
        return Fit(method=method, fitted=fitted, segments=segments, calls=())
    calling = call_segments(profile, segments.bounds, genome, parameters)
    return Fit(
        method=method,
        fitted=fitted,
        segments=segments,
        calls=calling.calls,
        sexes=calling.sexes,
        noise=calling.noise.sd,
        waviness=calling.noise.waviness,
        statistics={"level_spacing": calling.spacing},
        findings=calling.findings,
    )


def _run(
    profile: Profile, method: str, parameters: Any, context: Context
) -> tuple[Floats, Segments, dict[str, float]]:
    log2 = profile.log2
    if log2.size == 0:
        return np.empty(0), Segments(profile.bounds(), np.empty(0)), {}
    result = method_module(method).fit(profile, parameters, context)
    bounds, means = result.bounds, result.means
    if bounds is None:
        bounds, noise = survey(profile, result.fitted)
        means = reported_means(log2, bounds, noise.sd)
    elif means is None:
        means = np.add.reduceat(log2, bounds[:-1]) / np.diff(bounds)
    return result.fitted, Segments(bounds, means), result.statistics


def options_for(method: str, options: dict[str, str]) -> dict[str, str]:
    own = {}
    for key, value in options.items():
        name, dot, option = key.partition(".")
        if not dot:
            raise InputError(f"The method option {key!r} names no method. Write it as cbs.alpha.")
        if checked_name(name) == method:
            own[option] = value
    return own
