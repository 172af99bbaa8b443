"""What every format is made from."""

import math
from typing import NamedTuple

from cghflow.model.analysis import Analysis, AnnotatedCall
from cghflow.model.genome import Genome
from cghflow.model.profile import Profile

_MAX_PHRED = 1000


class NotExportable(Exception):
    """The result lacks what a format needs. The message says what, and the remedy."""


class NotApplicable(NotExportable):
    """The format is for another kind of array, so `all` passes over it without a word."""


class Subject(NamedTuple):
    name: str
    profile: Profile
    analysis: Analysis
    genome: Genome | None

    def calls(self) -> list[AnnotatedCall]:
        """In genome order."""
        return sorted(self.analysis.calls, key=lambda each: (each.call.chromosome, each.call.start))

    def build(self) -> Genome:
        if self.genome is None:
            raise NotExportable("it needs a genome build. Analyse the sample with --genome")
        return self.genome


def phred(q_value: float) -> int:
    return min(round(-10 * math.log10(q_value)), _MAX_PHRED) if q_value > 0 else _MAX_PHRED
