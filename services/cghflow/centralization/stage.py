"""The centralization stage: find the log2 ratio of unchanged DNA and subtract it."""

import math

import numpy as np
from msgspec.structs import replace

from cghflow.centralization.levels import Levels, find_levels, probe_lengths, weighted_median
from cghflow.centralization.parameters import CentralizationParameters
from cghflow.centralization.peak_rule import centre_on_peak
from cghflow.centralization.regions import probes_in
from cghflow.centralization.spacing import choose_level
from cghflow.model.centring import Centring
from cghflow.model.chromosomes import UNPLACED, X, Y
from cghflow.model.errors import InputError
from cghflow.model.findings import Finding, Severity
from cghflow.model.sample import Sample

_LEAST_AUTOSOMES = 5
_LEAST_REGION_PROBES = 20
_SET_IT = "Set it with --baseline or --normal-region."

_Outcome = tuple[Centring, list[Finding]]


def centralize(sample: Sample, parameters: CentralizationParameters) -> Sample:
    """A baseline that the user gives comes first; otherwise `parameters.centring` decides."""
    centring, findings = _choose(sample, parameters)
    return replace(
        sample,
        profile=replace(sample.profile, log2=sample.profile.log2 - centring.offset),
        centring=centring,
        findings=(*sample.findings, *findings),
    )


def _choose(sample: Sample, parameters: CentralizationParameters) -> _Outcome:
    profile = sample.profile
    if parameters.baseline is not None and parameters.normal_regions:
        raise InputError("Give either a baseline or normal regions, not both.")
    if profile.log2.size == 0:
        raise InputError(f"{sample.name} has no probe to centre. Check its missing values.")
    autosomal = (profile.chromosome != X) & (profile.chromosome != Y)
    autosomes = profile.take(autosomal) if autosomal.any() else profile
    levels = find_levels(autosomes)

    if parameters.baseline is not None:
        if not math.isfinite(parameters.baseline):
            raise InputError("The baseline must be a finite log2 value, such as -0.3.")
        return _centring(levels, parameters.baseline, "given", "The user gave the baseline."), []
    if parameters.normal_regions:
        return _on_regions(sample, parameters.normal_regions, levels)
    if parameters.centring == "none":
        return _centring(levels, 0.0, "none", "The user turned centring off."), []

    findings = []
    if autosomes.bounds().size <= _LEAST_AUTOSOMES and profile.chromosome[0] != UNPLACED:
        few = "The probes cover only a few chromosomes, whose commonest level may be an aberration"
        # Intensities have no zero of their own to keep.
        if all(step.trace is None for step in sample.normalizations):
            reason = f"{few}, so the ratios were not re-centred."
            return _centring(levels, 0.0, "none", reason), [Finding("not_centred", "note", reason)]
        message = f"{few}, so the baseline may be wrong. {_SET_IT}"
        findings.append(Finding("few_chromosomes", "warning", message))

    if parameters.centring == "peak":
        centring, close = centre_on_peak(profile), True
    else:
        centring, close = _on_levels(levels)
    if centring.alternatives:
        findings.append(_ambiguity(centring, "review" if close else "warning"))
    return centring, findings


def _centring(levels: Levels, offset: float, rule: str, reason: str) -> Centring:
    return Centring(
        offset=float(offset),
        rule=rule,
        reason=reason,
        mixture=levels.mixture,
        density_x=levels.x,
        density_y=levels.density,
    )


def _on_levels(levels: Levels) -> tuple[Centring, bool]:
    choice = choose_level(levels.height, levels.share)
    share, most = levels.share[choice.level], levels.share.max()
    reason = f"The commonest level, with {share:.0%} of the autosomes' length."
    if share < most:
        reason = (
            f"A level with {share:.0%} of the autosomes' length: it explains the others as whole "
            f"copy numbers better than the commonest, with {most:.0%}, does."
        )
    centring = _centring(levels, levels.height[choice.level], "levels", reason)
    alternatives = tuple(levels.height[choice.rivals].tolist())
    return replace(centring, alternatives=alternatives), choice.close


def _on_regions(sample: Sample, regions: tuple[str, ...], levels: Levels) -> _Outcome:
    normal = sample.profile.take(probes_in(regions, sample.profile, sample.name))
    own = find_levels(normal)
    main = np.argmax(own.share)
    offset, doubt = float(own.height[main]), ""
    if normal.log2.size < _LEAST_REGION_PROBES:
        offset = weighted_median(normal.log2, probe_lengths(normal))
        doubt = f"hold only {normal.log2.size} probes, so the baseline is imprecise"
    elif own.share[main] < 0.75:
        doubt = f"are not level: only {own.share[main]:.0%} of their length lies at the baseline"
    reason = f"The level of the regions given as normal: {', '.join(regions)}."
    message = f"The normal regions {doubt}. Give larger or other regions."
    findings = [Finding("doubtful_normal_regions", "warning", message)] if doubt else []
    return _centring(levels, offset, "regions", reason), findings


def _ambiguity(centring: Centring, severity: Severity) -> Finding:
    others = " or ".join(f"{offset:.3f}" for offset in centring.alternatives)
    shift = centring.alternatives[0] - centring.offset
    called, would_be = ("gained", "lost") if shift > 0 else ("lost", "gained")
    message = (
        f"More than one baseline is plausible: {centring.offset:.3f} was used, but it may be "
        f"{others}. Then what is {called} at {shift:+.2f} would be normal, and what is at zero "
        f"would be {would_be}. {_SET_IT}"
    )
    return Finding("ambiguous_baseline", severity, message)
