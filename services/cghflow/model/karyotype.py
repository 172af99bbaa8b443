"""The model of a sample: how its log2 ratios map to copies, and the sexes of both DNAs."""

import math
from typing import Annotated, Literal

from msgspec import Meta, Struct

from cghflow.model.findings import Finding

Finite = Annotated[float, Meta(ge=-1e16, le=1e16)]
Sex = Literal["female", "male"]
ReferenceSex = Literal["female", "male", "pooled"]
"""A pooled reference is of both sexes, as a SNP array's is."""


class Candidate(Struct, frozen=True, kw_only=True):
    """One reading of the levels as whole numbers of copies."""

    probability: float
    purity: Annotated[float, Meta(ge=0.01, le=1)] | None = None
    """None if the levels leave it open. Copies are then counted over all cells."""
    ploidy: float
    response: Annotated[float, Meta(ge=0.1, le=2)]
    """The share of a true log2 ratio that the array shows."""
    baseline: Finite
    """The centred log2 ratio of `baseline_copies`."""
    baseline_copies: Annotated[int, Meta(ge=1)]

    @property
    def step(self) -> float:
        """What one more copy adds to the baseline's DNA, as a share of it."""
        purity = self.purity or 1.0
        return purity / (purity * self.baseline_copies + 2 * (1 - purity))

    def copies_at(self, log2: float) -> float:
        """Of an autosome. Negative below the level of no copy."""
        ratio = 2.0 ** min((log2 - self.baseline) / self.response, 12.0)  # no scanner shows more
        return self.baseline_copies + (ratio - 1) / self.step

    def log2_of(self, copies: float) -> float:
        ratio = max(1 + self.step * (copies - self.baseline_copies), 1e-3)
        return self.baseline + self.response * math.log2(ratio)


class Pairing(Struct, frozen=True, kw_only=True):
    """One reading of X and Y, whatever the user declares."""

    probability: Annotated[float, Meta(gt=0, le=1)]
    sample: Sex
    reference: ReferenceSex
    x_shift: Finite
    """The log2 ratio that X has in the sample's normal cells."""
    y_shift: Finite
    shared_shift: Finite
    """Of the pseudoautosomal probes, if their change is to be read as that of X."""
    x_change: int
    """1 if most of X lies above that, -1 if below, else 0."""
    y_change: int
    mixed: bool = False
    """The sample is triploid, or DNA of both sexes."""


class SampleModel(Struct, frozen=True, kw_only=True):
    candidates: Annotated[tuple[Candidate, ...], Meta(min_length=1)]
    """The likeliest first."""
    sure: bool = False
    """Of the first candidate. Only then are copies counted."""
    zero_below: Finite
    """It is sure, over all fits, that a centred log2 ratio below this means no copy."""
    pairings: tuple[Pairing, ...] = ()
    upright: bool = False
    """Its arms are gained and lost as tumours' are, and not as their mirror images'."""
    given_purity: float | None = None
    given_ploidy: float | None = None
    findings: tuple[Finding, ...] = ()

    @property
    def leading(self) -> Candidate:
        """The sure fit, or else the likeliest of those that agree with the baseline."""
        agreeing = (each for each in self.candidates if self.sure or each.baseline == 0)
        return next(agreeing, self.candidates[0])

    @property
    def copies_at_zero(self) -> int:
        """Of the baseline that was used, which the user may have chosen."""
        return round(self.leading.copies_at(0.0))
