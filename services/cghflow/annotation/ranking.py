"""Which calls, and which genes within a call, a reader should see first."""

from collections.abc import Iterable, Mapping
from math import sqrt

from cghflow.model.analysis import AnnotatedCall, CancerGene
from cghflow.model.fit import Call
from cghflow.references.catalogue import Standing

HIGH_LEVEL = ("amplification", "deep_deletion")
GAINS = ("gain", "amplification")

# A driver this far down the list needs a change twice as high to rank level with the first.
_RANKS_TO_HALVE = 20


def ranked_genes(
    symbols: Iterable[str], call: Call, standings: Mapping[str, Standing]
) -> tuple[CancerGene, ...]:
    """Those that the call could drive, then the rest; the best known first in each group."""
    contrary = "tumour_suppressor" if call.call in GAINS else "oncogene"
    genes = [
        CancerGene(symbol, standings[symbol].role, standings[symbol].role != contrary)
        for symbol in dict.fromkeys(symbols)
    ]
    return tuple(sorted(genes, key=lambda gene: (not gene.driver, standings[gene.symbol].rank)))


def ranked_calls(
    calls: Iterable[AnnotatedCall], standings: Mapping[str, Standing]
) -> tuple[AnnotatedCall, ...]:
    """Calls with a driver come first. Ties keep genome order.

    Nearly every arm holds some driver, so among those calls the ones that single a gene out lead:
    amplifications and deep deletions, then classic drivers, narrow before broad.
    """

    def key(annotated: AnnotatedCall) -> tuple[float, ...]:
        call = annotated.call
        low_level = call.call not in HIGH_LEVEL
        if not (annotated.cancer_genes and annotated.cancer_genes[0].driver):
            return 1, low_level, -abs(call.log2) * (sqrt(call.probes) if low_level else 1)
        best = standings[annotated.cancer_genes[0].symbol]
        weight = abs(call.log2) / (1 + best.rank / _RANKS_TO_HALVE)
        return 0, low_level, not best.leading, call.extent != "focal", -weight

    return tuple(sorted(calls, key=key))
