"""Which calls, and which genes within a call, a reader should see first."""

from collections.abc import Iterable, Mapping
from math import sqrt

from cghflow.model.analysis import AnnotatedCall, CancerGene
from cghflow.model.fit import Alleles, Call
from cghflow.references.catalogue import Standing

HIGH_LEVEL = ("amplification", "deep_deletion")
GAINS = ("gain", "amplification")

# A driver this far down the list needs a change twice as high to rank level with the first.
_RANKS_TO_HALVE = 20


def is_homozygosity(call: Call, alleles: Alleles | None) -> bool:
    """A run that the person was born with: nothing was lost, so it drives nothing."""
    constitutional = alleles is not None and alleles.homozygous_share is not None
    return constitutional and call.call == "loh" and call.cell_fraction is None


def ranked_genes(
    symbols: Iterable[str], call: Call, standings: Mapping[str, Standing], can_drive: bool = True
) -> tuple[CancerGene, ...]:
    """Those that the call could drive, then the rest; the best known first in each group."""
    contrary = "tumour_suppressor" if call.call in GAINS else "oncogene"
    genes = [
        CancerGene(symbol, standings[symbol].role, can_drive and standings[symbol].role != contrary)
        for symbol in dict.fromkeys(symbols)
    ]
    return tuple(sorted(genes, key=lambda gene: (not gene.driver, standings[gene.symbol].rank)))


def ranked_calls(
    calls: Iterable[AnnotatedCall], standings: Mapping[str, Standing]
) -> tuple[AnnotatedCall, ...]:
    """Calls with a driver come first. Ties keep genome order.

    Nearly every arm holds some driver, so among those calls the ones that single a gene out lead:
    amplifications and deep deletions, then classic drivers, narrow before broad. LOH changes no
    dose, so it follows the gains and losses, both among calls with a driver and among the rest.
    """

    def key(annotated: AnnotatedCall) -> tuple[float, ...]:
        call = annotated.call
        low_level, loh = call.call not in HIGH_LEVEL, call.call == "loh"
        if not (annotated.cancer_genes and annotated.cancer_genes[0].driver):
            weight = abs(call.log2) * (sqrt(call.probes) if low_level else 1)
            return 1, loh, low_level, -(call.end - call.start if loh else weight)
        best = standings[annotated.cancer_genes[0].symbol]
        height = (call.cell_fraction or 1) if loh else abs(call.log2)
        weight = height / (1 + best.rank / _RANKS_TO_HALVE)
        return 0, loh, low_level, not best.leading, call.extent != "focal", -weight

    return tuple(sorted(calls, key=key))
