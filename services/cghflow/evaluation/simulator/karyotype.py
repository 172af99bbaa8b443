"""The true copy number along a genome, and a model of a tumour's."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cghflow.model.arrays import Codes, Floats, Integers
from cghflow.model.chromosomes import X
from cghflow.model.genome import Genome
from cghflow.numerics.intervals import place_keys
from cghflow.references.builds import cancer_genes

_LEADING_GENES = 16
_ACROCENTRIC = (13, 14, 15, 21, 22)


class Stretch(NamedTuple):
    """Positions are 1-based and inclusive. Two copies are unchanged, on X and Y too."""

    chromosome: int
    start: int
    end: int
    copies: float


Karyotype = tuple[Stretch, ...]
"""Stretches that tile the genome, in its order."""


def paint(genome: Genome, events: list[Stretch]) -> Karyotype:
    """Lay the events over two copies, later ones on top."""
    stretches: list[Stretch] = []
    for code, length in sorted(genome.lengths.items()):
        own = [event for event in events if event.chromosome == code]
        cuts = {min(max(cut, 1), length + 1) for e in own for cut in (e.start, e.end + 1)}
        for start, stop in pairwise(sorted(cuts | {1, length + 1})):
            copies = next((e.copies for e in reversed(own) if e.start <= start <= e.end), 2.0)
            if start > 1 and stretches[-1].copies == copies:
                start = stretches.pop().start
            stretches.append(Stretch(code, start, stop - 1, copies))
    return tuple(stretches)


def stretch_of(karyotype: Karyotype, chromosome: Codes, position: Integers) -> Integers:
    """The index of each probe's stretch."""
    table = np.array([stretch[:2] for stretch in karyotype])
    starts = place_keys(table[:, 0], table[:, 1])
    return np.searchsorted(starts, place_keys(chromosome, position), side="right") - 1


def true_log2(karyotype: Karyotype, purity: float) -> Floats:
    """Per stretch. Cross-hybridization leaves a little signal even where no copy is left."""
    copies = np.array([stretch.copies for stretch in karyotype])
    return np.log2(np.maximum(1 + purity * (copies / 2 - 1), 1 / 32))


def tumour(
    genome: Genome, altered: float, gain_share: float, rng: np.random.Generator
) -> Karyotype:
    """Whole chromosomes, arms and parts of arms up to the share `altered`, then focal events."""
    autosomes = [code for code in genome.lengths if code < X]
    wanted = altered * sum(genome.lengths.values())
    events: list[Stretch] = []
    done = gained = 0
    for code in rng.permutation(autosomes).tolist():
        if done >= wanted:
            break
        start, end = _broad_span(genome, code, 0.35 + 0.7 * altered, rng)
        start = max(start, end - round(wanted - done) - 20_000_000)
        size = end - start + 1
        # Steered, so that even a few events come near the wanted share of gains.
        is_gain = gained + size * rng.random() < gain_share * (done + size)
        copies = (4 if rng.random() < 0.2 else 3) if is_gain else 1
        events.append(Stretch(code, start, end, float(copies)))
        done, gained = done + size, gained + size * is_gain
    for code in rng.choice(autosomes, 6).tolist():
        size = round(10 ** rng.uniform(5.8, 7))
        start = int(rng.integers(1, genome.lengths[code] - size))
        events.append(Stretch(code, start, start + size, float(rng.choice([1, 3]))))
    return paint(genome, [*events, *_drivers(genome, rng)])


def _broad_span(
    genome: Genome, code: int, whole: float, rng: np.random.Generator
) -> tuple[int, int]:
    length, centromere = genome.lengths[code], genome.centromeres[code]
    if rng.random() < whole:
        return 1, length
    partial = rng.uniform(0.2, 0.6) if rng.random() < 0.3 else 0.0
    if code not in _ACROCENTRIC and rng.random() < 0.4:
        return 1, round(centromere * (1 - partial))
    return centromere + 1 + round((length - centromere) * partial), length


def _drivers(genome: Genome, rng: np.random.Generator) -> Iterator[Stretch]:
    """Two amplified oncogenes and a deleted suppressor, from the best known."""
    genes = genome.genes
    if genes is None:
        return
    symbols = genes.symbol.to_pylist()
    leading = list(cancer_genes().items())[:_LEADING_GENES]
    for role, count in (("oncogene", 2), ("tumour_suppressor", 1)):
        rows = [symbols.index(name) for name, kind in leading if kind == role and name in symbols]
        for row in rng.permutation(rows)[:count].tolist():
            before, after = rng.integers(250_000, 1_200_000, 2).tolist()
            copies = float(rng.integers(8, 25)) if role == "oncogene" else 0.0
            start, end = int(genes.start[row]) - before, int(genes.end[row]) + after
            yield Stretch(int(genes.chromosome[row]), start, end, copies)
