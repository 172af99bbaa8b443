"""The QC metrics of an array, and its verdict."""

from collections.abc import Collection, Iterable, Iterator
from math import isfinite
from typing import get_args

import numpy as np

from cghflow.annotation.qc.limits import (
    LABELS,
    VENDOR_PREFIX,
    ArrayKind,
    Limits,
    Rules,
    load_rules,
)
from cghflow.model.files import InputFile
from cghflow.model.findings import Finding, Severity
from cghflow.model.fit import Fit
from cghflow.model.quality import Metric, Quality, Verdict
from cghflow.model.sample import Sample
from cghflow.numerics.intervals import typical_gap
from cghflow.numerics.spread import derivative_spread

_SPARSE_GAP = 50_000
_DENSE_GAP = 4_000
_FAULTY = ("flagged", "dim_reference")
_SEVERITIES = get_args(Severity)
# These doubt how the array is read, and a new hybridization would not help.
_OF_THE_READING = (
    *("ambiguous_baseline", "purity_contradicted", "ploidy_contradicted"),
    *("possible_dye_swap", "test_dye_from_data", "test_dye_unconfirmed"),
    *("sex_conflict", "sex_uncertain", "triploid_or_mixed"),
    *("allelic_imbalance", "possible_uniparental_disomy", "triploidy", "normal_mismatch"),
    "homozygosity",
)


def assess(
    sample: Sample, fit: Fit, findings: Iterable[Finding], qc_profile: InputFile | None
) -> Quality:
    """The verdict is the worst of the metrics and of the findings, every stage's included."""
    rules = load_rules(qc_profile, array_kind(sample))
    metrics = (*_own_metrics(sample, fit, rules), *_vendor_metrics(sample, rules))
    found = [*sample.findings, *fit.findings, *findings, *_vendor_findings(sample, rules)]
    found = sorted(dict.fromkeys(found), key=lambda finding: -_SEVERITIES.index(finding.severity))
    grades = [*((m.name, m.verdict) for m in metrics), *((f.code, f.severity) for f in found)]
    failed, doubted = ([name for name, own in grades if own == at] for at in ("fail", "review"))

    def verdict(without: Collection[str]) -> Verdict:
        return "fail" if {*failed} - {*without} else "review" if {*doubted} - {*without} else "pass"

    return Quality(
        verdict=verdict(()),
        array_quality=verdict(_OF_THE_READING),
        review_reasons=tuple(dict.fromkeys(failed + doubted)),
        profile=rules.name,
        metrics=metrics,
        findings=tuple(found),
    )


def array_kind(sample: Sample) -> ArrayKind | None:
    if any(source.format.lower().startswith("agilent") for source in sample.sources):
        return "agilent"
    if not sample.has_positions:
        return None
    gap = typical_gap(sample.profile)
    return "sparse" if gap > _SPARSE_GAP else "dense" if gap < _DENSE_GAP else None


def _own_metrics(sample: Sample, fit: Fit, rules: Rules) -> Iterator[Metric]:
    probes = sample.profile.log2.size
    values: dict[str, list[float]] = {name: [] for name in LABELS} | {
        "dlrs": [derivative_spread(sample.profile.log2)],
        "waviness": [fit.waviness],
        "probes": [probes],
        "segments": [fit.segments.mean.size],
        "altered_share": [sum(call.probes for call in fit.calls if call.call != "loh") / probes],
    }
    for source in sample.sources:
        for name in LABELS.keys() & source.signal.keys():
            values[name].append(source.signal[name])
        flagged = [n for reason, n in source.dropped.items() if reason.startswith(_FAULTY)]
        # A table without flags has no flagged share; reporting 0 would vouch for its spots.
        if flagged or source.signal:
            usable = source.rows - sum(source.dropped.values())
            values["flagged_share"].append(sum(flagged) / max(usable + sum(flagged), 1))
    for normalization in sample.normalizations:
        if normalization.replicate_spread is not None:
            values["replicate_spread"].append(normalization.replicate_spread)
    for name, measured in values.items():
        yield from _worst(name, LABELS[name], measured, rules.limits.get(name, Limits()))


def _worst(name: str, label: str, values: list[float], limits: Limits) -> Iterator[Metric]:
    """Of several hybridizations, the one with the worst verdict speaks."""
    order = (None, *get_args(Verdict))
    if finite := [float(value) for value in values if isfinite(value)]:
        value = max(finite, key=lambda value: order.index(limits.judge(value)))
        verdict = limits.judge(value)
        yield Metric(name=name, label=label, value=value, verdict=verdict, limits=limits.describe())


def _vendor_metrics(sample: Sample, rules: Rules) -> Iterator[Metric]:
    """Judged by the profile where it names them, else by the vendor's own range."""
    for key in dict.fromkeys(key for source in sample.sources for key in source.vendor_metrics):
        name, label = VENDOR_PREFIX + key, f"Vendor: {key}"
        sources = [s for s in sample.sources if np.isfinite(s.vendor_metrics.get(key, np.nan))]
        ranged = [source for source in sources if key in source.vendor_in_range]
        if name in rules.limits or not ranged:
            values = [source.vendor_metrics[key] for source in sources]
            yield from _worst(name, label, values, rules.limits.get(name, Limits()))
            continue
        worst = min(ranged, key=lambda source: source.vendor_in_range[key])
        yield Metric(
            name=name,
            label=label,
            value=worst.vendor_metrics[key],
            verdict="pass" if worst.vendor_in_range[key] else rules.vendor_out_of_range,
            limits="the vendor's range",
        )


def _vendor_findings(sample: Sample, rules: Rules) -> Iterator[Finding]:
    for source in sample.sources:
        if source.vendor_verdict:
            message = f"The vendor's software rates the array: {source.vendor_verdict}."
            yield Finding("vendor_verdict", "note", message)
