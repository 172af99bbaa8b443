"""Signs that test and reference have changed places, which mirrors every call.

Each sign asks for something that tumours do not do, so a swap can go unseen, but an unusual tumour
is rarely taken for one.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from cghflow.annotation.ranking import GAINS
from cghflow.model.analysis import AnnotatedCall
from cghflow.model.chromosomes import X, Y
from cghflow.model.findings import Finding
from cghflow.model.fit import Call, Sexes
from cghflow.model.genome import Genome
from cghflow.model.profile import Profile
from cghflow.references.builds import BUILDS

_SEX_SHIFT = 0.25
_SEX_PROBES = 3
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
# Arms that go one way in most kinds of solid tumour (model-labelled).
_GAINED_ARMS = ((1, "q"), (3, "q"), (5, "p"), (7, "p"), (7, "q"), (8, "q"), (20, "q"))
_LOST_ARMS = (
    (3, "p"),
    (4, "p"),
    (4, "q"),
    (8, "p"),
    (9, "p"),
    (10, "q"),
    (17, "p"),
    (18, "q"),
    (22, "q"),
)
_ARM_MARGIN = 5


def dye_swap_findings(
    profile: Profile, sexes: Sexes, calls: Sequence[AnnotatedCall], genome: Genome | None
) -> Iterator[Finding]:
    signs = [*_mirrored_sexes(profile, sexes), *_mirrored_drivers(calls)]
    if genome is not None and genome.name in BUILDS:
        signs += _mirrored_arms(profile, [annotated.call for annotated in calls], genome)
    if signs:
        yield Finding(
            "possible_dye_swap",
            "review",
            f"Test and reference may be swapped: {'; '.join(signs)}. Check which dye the test DNA "
            "had (--test-dye), or that a table's ratios are test over reference.",
        )


def _mirrored_sexes(profile: Profile, sexes: Sexes) -> Iterator[str]:
    def level(chromosome: int) -> float | None:
        values = profile.log2[profile.chromosome == chromosome]
        return float(np.median(values)) if values.size >= _SEX_PROBES else None

    sample = sexes.sample if sexes.sample_source == "declared" else None
    reference = sexes.reference if sexes.reference_source == "declared" else None
    if sample == reference or (x := level(X)) is None:
        return
    y = level(Y)
    expected = 1 if sample == "female" or reference == "male" else -1  # the sign of X, if mixed
    mirrored = expected * x < -_SEX_SHIFT and (y is None or expected * y > _SEX_SHIFT)
    # With one sex unknown, a tumour's own changes can give all but a Y that the reference lacks.
    if mirrored and ((sample and reference) or (expected == 1 and y is not None)):
        yield "X and Y lie as they would with the declared sexes exchanged"


def _mirrored_drivers(calls: Sequence[AnnotatedCall]) -> Iterator[str]:
    usual: set[str] = set()
    mirrored: dict[str, str] = {}
    for annotated in calls:
        call = annotated.call
        if abs(call.log2) < _EXTREME or call.extent != "focal":
            continue
        gained = call.call in GAINS
        same, opposite = (_AMPLIFIED, _DELETED) if gained else (_DELETED, _AMPLIFIED)
        if drivers := same.intersection(annotated.genes):
            usual |= drivers
        else:
            for gene in sorted(opposite.intersection(annotated.genes)):
                mirrored[gene] = f"{gene} is {'amplified' if gained else 'deeply deleted'}"
    if len(mirrored) > len(usual):
        yield f"{' and '.join(mirrored.values())}, the reverse of what tumours do"


def _mirrored_arms(profile: Profile, calls: Sequence[Call], genome: Genome) -> Iterator[str]:
    direction = np.zeros(profile.log2.size)
    for call in calls:
        direction[call.first_probe : call.first_probe + call.probes] = (
            1 if call.call in GAINS else -1
        )

    def state(chromosome: int, arm: str) -> int:
        codes = np.array([chromosome, chromosome + 1], dtype=np.int32)
        first, stop = np.searchsorted(profile.chromosome, codes).tolist()
        middle = first + np.searchsorted(
            profile.position[first:stop], genome.centromeres[chromosome]
        )
        probes = direction[first:middle] if arm == "p" else direction[middle:stop]
        return round(probes.mean()) if probes.size else 0

    usually_gained = [state(*arm) for arm in _GAINED_ARMS]
    usually_lost = [state(*arm) for arm in _LOST_ARMS]
    lost, gained = usually_gained.count(-1), usually_lost.count(1)
    usual = usually_gained.count(1) + usually_lost.count(-1)
    # Both ways, since a genome that only gains or only loses chromosomes is no mirror image.
    if min(lost, gained) >= 2 and lost + gained - 2 * usual >= _ARM_MARGIN:
        yield (
            f"{lost} arms that tumours tend to gain are lost, "
            f"and {gained} that they tend to lose are gained"
        )
