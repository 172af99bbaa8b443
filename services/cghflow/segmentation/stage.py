"""The segmentation stage: one method's fit, then the calls that all methods share."""

import numpy as np
from msgspec.structs import asdict

from cghflow.model.fit import Fit, Segments
from cghflow.model.sample import Sample
from cghflow.numerics.breakpoints import survey
from cghflow.numerics.levels import reported_means
from cghflow.numerics.panel import load_aligned
from cghflow.references.builds import load_genome
from cghflow.segmentation.calling.calls import with_calls
from cghflow.segmentation.method import Context
from cghflow.segmentation.parameters import CallingParameters, FitParameters
from cghflow.segmentation.registry import (
    MethodName,
    method_module,
    method_parameters,
    options_by_method,
)


def segment(sample: Sample, method: MethodName, parameters: FitParameters) -> Fit:
    """Fitted values and segments, with no calls yet. `parameters` are `for_method`."""
    profile, log2, controls = sample.profile, sample.profile.log2, parameters.controls
    own = method_parameters(method, options_by_method(parameters.method_options).get(method, {}))
    genome = load_genome(sample.genome, parameters.references) if sample.genome else None
    if log2.size == 0:
        return Fit(method=method, fitted=log2, segments=Segments(profile.bounds(), log2))
    context = Context(
        seed=parameters.seed,
        centromeres=genome.centromeres if genome else {},
        controls=load_aligned(controls, profile) if controls else None,
    )
    estimate = method_module(method).fit(profile, own, context)
    bounds, means = estimate.bounds, estimate.means
    if bounds is None:
        bounds, noise, *_ = survey(profile, estimate.fitted)
        means = reported_means(log2, bounds, noise.sd)
    elif means is None:
        means = np.add.reduceat(log2, bounds[:-1]) / np.diff(bounds)
    return Fit(
        method=method,
        fitted=estimate.fitted,
        segments=Segments(bounds, means),
        parameters=asdict(own),
        statistics=estimate.statistics,
    )


def call(sample: Sample, fit: Fit, parameters: CallingParameters) -> Fit:
    """The fit with its calls, copy numbers, sexes and noise."""
    genome = load_genome(sample.genome, parameters.references) if sample.genome else None
    return with_calls(fit, sample, genome, parameters) if fit.fitted.size else fit
