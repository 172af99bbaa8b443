"""What the probes say of each gene."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cghflow.model.analysis import GeneValues
from cghflow.model.arrays import Flags, Integers
from cghflow.model.arrow import as_arrow, as_strings
from cghflow.model.fit import Call, Fit
from cghflow.model.genome import Genes
from cghflow.model.profile import Profile
from cghflow.numerics.intervals import members, place_keys, typical_gap
from cghflow.references.catalogue import Catalogue

# A gene without probes is covered if one lies within this many bases, or this many typical gaps.
_REACH_BASES = 2_000_000
_REACH_GAPS = 10
# A probe's state is its index in these: its call, the direction of its copies, and how grave it is.
_LABELS = ("neutral", "loh", "loss", "gain", "deep_deletion", "amplification", "")
_DIRECTION = np.array([0, 0, -1, 1, -1, 1])
_GRAVITY = np.array([0, 1, 2, 2, 3, 3])


class GeneProbes(NamedTuple):
    """Each gene holds the probes `first:stop`. With none, it lies just before probe `first`."""

    first: Integers
    stop: Integers
    known: Flags
    """It holds a probe, or lies near enough between two that agree."""
    witness: Integers
    """Its first probe, or the flanking probe that speaks for it."""


def reach(profile: Profile) -> float:
    return max(_REACH_BASES, _REACH_GAPS * typical_gap(profile))


def probe_states(fit: Fit) -> Integers:
    """The call of each probe, as a number; 0 where there is none."""
    states = np.zeros(fit.fitted.size, dtype=np.int64)
    for call in fit.calls:
        states[call.first_probe : call.first_probe + call.probes] = _LABELS.index(call.call)
    return states


def probes_of_genes(genes: Genes, profile: Profile, states: Integers) -> GeneProbes:
    probes = place_keys(profile.chromosome, profile.position)
    start, end = place_keys(genes.chromosome, genes.start), place_keys(genes.chromosome, genes.end)
    reached = probes
    if profile.end is not None:  # a clone belongs to every gene that it overlaps
        ends = np.fmax(profile.end, profile.position).astype(np.int64)
        reached = np.maximum.accumulate(place_keys(profile.chromosome, ends))
    first = np.searchsorted(reached, start, side="left")
    stop = np.searchsorted(probes, end, side="right")
    before, after = np.maximum(first - 1, 0), np.minimum(first, probes.size - 1)
    behind, ahead = start - reached[before], probes[after] - end
    left, right = states[before], states[after]
    inferable = (
        (before < after)
        & (profile.chromosome[before] == genes.chromosome)
        & (profile.chromosome[after] == genes.chromosome)
        & (np.minimum(behind, ahead) <= reach(profile))
        # Between a gained probe and a normal one, the gene could be on either side of the change.
        & (_DIRECTION[left] == _DIRECTION[right])
    )
    # Between a gain and an amplification it is at least gained.
    by_right = np.where(left == right, ahead < behind, _GRAVITY[right] < _GRAVITY[left])
    holds = stop > first
    return GeneProbes(first, stop, holds | inferable, np.where(holds | by_right, after, before))


def genes_by_call(gene_probes: GeneProbes, calls: Sequence[Call]) -> list[Integers]:
    """The genes of each call: it holds one of their probes, or the probe that speaks for them."""
    first = np.array([call.first_probe for call in calls], dtype=np.int64)
    stop = first + np.array([call.probes for call in calls], dtype=np.int64)
    from_call = np.searchsorted(stop, gene_probes.witness, side="right")
    last = np.where(gene_probes.stop > gene_probes.first, gene_probes.stop - 1, gene_probes.witness)
    to_call = np.searchsorted(first, last, side="right")
    return members(from_call, np.where(gene_probes.known, to_call, 0), len(calls))


def gene_values(
    catalogue: Catalogue, gene_probes: GeneProbes, profile: Profile, fit: Fit, states: Integers
) -> GeneValues:
    """A gene that a breakpoint cuts takes its most altered part: half a suppressor is lost."""
    first, stop, known, witness = gene_probes
    level = np.repeat(fit.segments.mean, np.diff(fit.segments.bounds))
    changes = np.union1d(fit.segments.bounds, np.flatnonzero(np.diff(states)) + 1)
    cut = np.searchsorted(changes, first, side="right") < np.searchsorted(changes, stop)
    height = np.abs(level[changes[:-1]])
    gravity = np.repeat(_GRAVITY[states[changes[:-1]]] + height / (1 + height), np.diff(changes))
    chosen = witness.copy()
    spans = zip(first[cut].tolist(), stop[cut].tolist(), strict=True)
    chosen[cut] = [begin + gravity[begin:end].argmax() for begin, end in spans]

    labels = np.where(known, states[chosen], _LABELS.index(""))
    sums = np.concatenate(([0.0], np.cumsum(profile.log2)))
    probes = stop - first
    genes = catalogue.genes
    return GeneValues(
        gene=genes.symbol,
        chromosome=genes.chromosome,
        start=genes.start,
        end=genes.end,
        role=catalogue.roles,
        log2=np.where(known, level[chosen], np.nan),
        call=as_strings(_LABELS).take(as_arrow(labels)),
        probes=probes,
        probe_mean=(sums[stop] - sums[first]) / np.where(probes > 0, probes, np.nan),
        breakpoint=cut,
    )
