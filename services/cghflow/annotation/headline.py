"""What was found, in a cytogeneticist's words. Only a focal change is named after a gene."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from cghflow.annotation.ranking import GAINS, HIGH_LEVEL
from cghflow.model.analysis import AnnotatedCall
from cghflow.model.chromosomes import NAMES
from cghflow.model.fit import Call
from cghflow.model.genome import Genome
from cghflow.model.profile import Profile
from cghflow.numerics.extent import Chromosome, chromosomes_of
from cghflow.references.catalogue import Standing

_WHOLE = 0.8  # of an arm's length; a tumour's arms are seldom free of smaller changes
_MOST = 20


def top_findings(
    ranked: Sequence[AnnotatedCall],
    profile: Profile,
    genome: Genome | None,
    standings: Mapping[str, Standing],
) -> tuple[str, ...]:
    """High-level changes and classic drivers, then chromosomes and arms, then the rest."""
    wholes, named = [], set()
    for code, chromosome in chromosomes_of(profile, genome).items() if ranked else ():
        for sign, gained in (("+", True), ("-", False)):
            own = (each.call for each in ranked if each.call.chromosome == code)
            calls = [call for call in own if (call.call in GAINS) == gained]
            for arm, (start, end) in _whole_parts(chromosome, calls):
                wholes.append(f"{sign}{NAMES[code]}{arm}")
                named |= {call for call in calls if start <= (call.start + call.end) / 2 <= end}
    first, rest = list[str](), list[str]()
    for annotated in ranked:
        call, kind = annotated.call, annotated.call.call.replace("_", " ")
        drivers = (g for g in annotated.cancer_genes if g.driver and call.extent == "focal")
        gene = next(drivers, None)
        place = annotated.cytoband or f"{NAMES[call.chromosome]}:{call.start}-{call.end}"
        text = f"{gene.symbol} {kind}{' (possible)' * gene.flanking}" if gene else f"{place} {kind}"
        if call.call in HIGH_LEVEL:
            first.append(text)
        elif call not in named:
            (first if gene and standings[gene.symbol].leading else rest).append(text)
    found = list(dict.fromkeys([*first, *wholes, *rest]))
    return (*found[:_MOST], *[f"{len(found) - _MOST} more"] * (len(found) > _MOST))


def _whole_parts(
    chromosome: Chromosome, calls: Sequence[Call]
) -> Iterator[tuple[str, tuple[int, int]]]:
    """The chromosome, named "", or else each arm, that these calls cover between them."""
    if not (calls and chromosome.covered):
        return
    span = int(chromosome.positions[0]), int(chromosome.positions[-1])
    start, end = np.array([(call.outer_start, call.outer_end) for call in calls]).T
    parts = chromosome.arms or {"": span}
    whole = {
        name: (low, high)
        for name, (low, high) in parts.items()
        if np.sum(np.clip(end, low, high) - np.clip(start, low, high)) >= _WHOLE * (high - low)
    }
    yield from {"": span}.items() if whole == parts else whole.items()
