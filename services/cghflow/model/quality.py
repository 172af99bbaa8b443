"""The QC result of one array."""

from typing import Literal

from msgspec import Struct

from cghflow.model.findings import Finding

Verdict = Literal["pass", "review", "fail"]


class Metric(Struct, frozen=True, kw_only=True):
    name: str
    label: str
    value: float
    verdict: Verdict | None = None
    """None where the profile sets no limit."""
    limits: str = ""
    """For people: `review above 0.25, fail above 0.4`."""


class Quality(Struct, frozen=True, kw_only=True):
    verdict: Verdict
    array_quality: Verdict | None = None
    """Of the hybridization alone."""
    review_reasons: tuple[str, ...] = ()
    """The names of the metrics, and the codes of the findings, that are not `pass`."""
    profile: str
    metrics: tuple[Metric, ...] = ()
    findings: tuple[Finding, ...] = ()
    """Of all stages, the gravest first."""
