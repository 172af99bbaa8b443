"""A sign that test and reference have changed places: classic drivers that go the wrong way."""

from collections.abc import Iterator, Sequence

from cghflow.annotation.ranking import GAINS
from cghflow.model.analysis import AnnotatedCall
from cghflow.model.findings import Finding, possible_dye_swap

# Beyond one copy of two in pure cells, with room for noise.
_EXTREME = 1.4
_AMPLIFIED = frozenset(
    {
        "MYCN",
        "ERBB2",
        "EGFR",
        "MYC",
        "MDM2",
        "CCND1",
        "CDK4",
        "CCNE1",
        "MDM4",
        "PDGFRA",
        "MET",
        "CDK6",
        "KRAS",
        "ZNF217",
    }
)
_DELETED = frozenset({"CDKN2A", "PTEN", "RB1", "SMAD4"})


def mirrored_drivers(calls: Sequence[AnnotatedCall]) -> Iterator[Finding]:
    usual: set[str] = set()
    mirrored: dict[str, str] = {}
    for annotated in calls:
        call = annotated.call
        if abs(call.log2) < _EXTREME or call.extent != "focal" or call.call == "loh":
            continue
        gained = call.call in GAINS
        same, opposite = (_AMPLIFIED, _DELETED) if gained else (_DELETED, _AMPLIFIED)
        if drivers := same.intersection(annotated.genes):
            usual |= drivers
        else:
            for gene in sorted(opposite.intersection(annotated.genes)):
                mirrored[gene] = f"{gene} is {'amplified' if gained else 'deeply deleted'}"
    if len(mirrored) > len(usual):
        yield possible_dye_swap(
            f"{' and '.join(mirrored.values())}, the reverse of what tumours do"
        )
