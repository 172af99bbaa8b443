"""The sexes of sample and reference: the model's pairings, under what was declared."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Literal

import numpy as np

from cghflow.model.findings import Finding, possible_dye_swap
from cghflow.model.fit import Sexes
from cghflow.model.karyotype import Pairing, ReferenceSex, Sex
from cghflow.model.sample import Sample

LIKELY = 0.8
_SURE, _CONFLICT = 0.95, 0.01
_SAME_SHIFT = 0.15  # in log2


class Reading:
    """A declared sex wins; the data fill in the rest."""

    def __init__(
        self,
        sample: Sample,
        pairings: Sequence[Pairing],
        sex: Sex | None,
        reference: ReferenceSex | None,
    ) -> None:
        stated = next((source.sex for source in sample.sources if source.sex), None)
        self._sex, self._reference, self._by_user = sex or stated, reference, sex is not None
        # A SNP array has no reference DNA, whichever sex its ratios seem to be against.
        snp_array = sample.snp_array
        self._all = pairings
        self._allowed = [
            each
            for each in pairings
            if self._sex in (None, each.sample)
            and (reference in (None, each.reference) or (snp_array and each.reference == "pooled"))
        ] or pairings
        self._as_declared = sum(each.probability for each in self._allowed)
        self.pairing = best = max(
            self._allowed, key=lambda one: (self._alike(one), one.probability)
        )
        self.male = self._chance(lambda each: each.sample == "male")
        self.sexed = max(self.male, 1 - self.male) > LIKELY
        same_shift = self._chance(lambda each: abs(each.x_shift - best.x_shift) < _SAME_SHIFT)
        same_change = self._chance(lambda each: each.x_change == best.x_change)
        # A level X with no Y is a female on a pooled reference, or 45,X on a male one. How usual
        # either is must not decide between them.
        pooled = self._chance(
            lambda e: (e.sample, e.reference, e.x_change) == ("female", "pooled", 0)
        )
        lone = self._chance(lambda e: e.reference == "male" and min(e.x_change, e.y_change) < 0)
        self._lone_x_possible = pooled > 1 - LIKELY and lone > 1 - _SURE
        self.x_known = self._as_declared < _CONFLICT or (
            max(same_shift, same_change) > LIKELY and not self._lone_x_possible
        )
        """It is clear enough whether most of X is gained, lost or neither."""
        self.y_measured = self._chance(lambda e: e.sample == "male" and e.reference != "female")
        """The probability that both DNAs have a Y."""

    def _chance(self, holds: Callable[[Pairing], bool]) -> float:
        return sum(each.probability for each in self._allowed if holds(each)) / self._as_declared

    def _alike(self, one: Pairing) -> float:
        """A loss of X and a loss of Y may be the same cells, but are not the same call."""
        return self._chance(
            lambda each: each.x_change == one.x_change and (each.y_change < 0) == (one.y_change < 0)
        )

    @cached_property
    def _mixed(self) -> bool:
        return self._chance(lambda each: each.mixed) > 1 - LIKELY

    @cached_property
    def _exchanged(self) -> float:
        """The probability that the two differ, and each has the sex declared for the other."""
        return sum(
            each.probability
            for each in self._all
            if each.sample != each.reference != "pooled"
            and self._sex in (None, each.reference)
            and self._reference in (None, each.sample)
        )

    @property
    def confirms_dye(self) -> bool:
        """X and Y lie as declared, and would not if the array were turned round."""
        unlike = self._chance(lambda each: each.sample != each.reference != "pooled")
        return unlike * self._as_declared > LIKELY and self._exchanged < _CONFLICT

    def sexes(self) -> Sexes:
        best = self.pairing
        own = self._chance(lambda each: each.sample == best.sample) >= _SURE and not self._mixed
        other = self._chance(lambda each: each.reference == best.reference) >= _SURE
        stated: Literal["declared", "header"] = "declared" if self._by_user else "header"
        return Sexes(
            sample=self._sex or (best.sample if own else None),
            sample_source=stated if self._sex else "inferred" if own else "unknown",
            reference=self._reference or (best.reference if other else None),
            reference_source="declared" if self._reference else "inferred" if other else "unknown",
        )

    def findings(self, has_y: bool) -> Iterator[Finding]:
        y_lost = self._chance(lambda e: e.y_change < 0 and e.reference != "female") > 1 - LIKELY
        sign = np.sign(self.pairing.x_shift)
        agreed = self._chance(lambda each: np.sign(each.x_shift) == sign) > LIKELY
        x_open = self._lone_x_possible or not (self.x_known or agreed)
        if self._as_declared < _CONFLICT:
            yield from self._conflict()
        elif self._mixed:
            message = (
                "X and Y lie between a male's and a female's, as in triploidy (69,XXY) or DNA of "
                "two people. Check the sample by another method."
            )
            yield Finding("triploid_or_mixed", "review", message)
        elif has_y and (not self.x_known or (y_lost and self.y_measured <= LIKELY)):
            message = (
                "X and Y can be read in more than one way, so a gain or loss of the whole X or "
                "Y, such as 45,X, may be missed. --sex and --reference-sex may settle it."
            )
            # Only a doubt about the pairing could send X the wrong way.
            yield Finding("sex_uncertain", "review" if x_open else "warning", message)
        elif not (has_y or (self._sex and self._reference)) and (
            self.pairing.x_shift or not self.x_known
        ):
            message = (
                "The level of X was put down to the sexes of sample and reference. Without Y "
                "probes, a gain or loss of the whole X looks the same: give --sex and "
                "--reference-sex to have it called."
            )
            yield Finding("sex_from_x_alone", "note" if self.x_known else "warning", message)

    def _conflict(self) -> Iterator[Finding]:
        seen, told = self._all[0], {"sample": self._sex, "reference": self._reference}
        stated = " and ".join(f"the {role} is {sex}" for role, sex in told.items() if sex)
        message = (
            f"It is stated that {stated}, but X and Y look like a {seen.sample} sample on a "
            f"{seen.reference} reference. The calls follow what is stated. Check for a sample "
            "mix-up or a swapped dye."
        )
        yield Finding("sex_conflict", "review", message)
        if self._exchanged > LIKELY:
            yield possible_dye_swap("X and Y lie as they would with the declared sexes exchanged")
