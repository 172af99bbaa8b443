"""Chromosome labels and position numbers to codes and base pairs."""

from typing import NamedTuple

import numpy as np

from cghflow.ingestion.parameters import IngestionParameters
from cghflow.ingestion.reading import Loci
from cghflow.model.arrays import Codes, Floats, Integers, Strings
from cghflow.model.chromosomes import NAMES, PAST_PAR1, TRANSPOSED, UNPLACED, X, Y, chromosome_code
from cghflow.model.errors import InputError
from cghflow.tables.cells import distinct

BASES = {"bp": 1, "kb": 1_000, "mb": 1_000_000, "rank": 1}
# Both with room to spare, for every human build.
_LONGEST_CHROMOSOME = 300_000_000
_LONGEST_Y = 65_000_000
# What `XY`, or PLINK's 25, stands for: the tips of X, and the part of Xq21 that Y has a copy of.
_ON_X_AND_Y = ((1, PAST_PAR1), TRANSPOSED, (153_000_000, 156_100_000))


class Positions(NamedTuple):
    chromosome: Codes
    position: Integers
    """0 for a probe that has no place."""
    unit: str
    unit_source: str


def resolve(loci: Loci, name: str, parameters: IngestionParameters) -> Positions:
    """Raises InputError unless the unit is stated or can be only one."""
    assert loci.numbers is not None
    numbers = loci.numbers
    if loci.labels is None:
        chromosome = np.full(numbers.size, _only_chromosome(loci, name, parameters), np.int32)
        is_25 = np.zeros(numbers.size, dtype=np.bool_)
    else:
        labels, member = distinct(loci.labels)
        codes, coded_25 = _label_codes(labels)
        chromosome, is_25 = codes[member], coded_25[member]
    placed = ((chromosome != UNPLACED) | is_25) & (numbers >= 0)
    if not (placed & ~is_25).any():
        raise InputError(
            f"{name} has no probe with a position on chromosomes 1 to 22, X or Y. Give the "
            "positions with --probe-map, or name the columns with --chromosome-column and "
            "--position-column."
        )
    known = placed & ~is_25
    unit, source = _unit(loci, chromosome[known], numbers[known], name, parameters)
    bases = np.where(placed, numbers, 0) * BASES[unit]
    if bases.max(where=known, initial=0) > _LONGEST_CHROMOSOME:
        raise InputError(
            f"{name}: read as {unit}, the column {loci.column!r} reaches {bases.max():,.0f} bp, "
            "beyond any chromosome. Check --position-unit, and that positions start again on "
            "each chromosome; --position-column names another column."
        )
    if loci.labels is not None and _x_is_24(loci, chromosome, is_25, bases):
        chromosome = np.where(is_25, Y, np.where(chromosome == Y, X, chromosome)).astype(np.int32)
    elif is_25.any():
        shared = is_25 & np.any([(bases >= a) & (bases <= b) for a, b in _ON_X_AND_Y], axis=0)
        chromosome[shared & (2 * shared.sum() > is_25.sum())] = X
    placed &= (chromosome != UNPLACED) & (bases <= _LONGEST_CHROMOSOME)
    position = np.maximum(np.rint(np.where(placed, bases, 0)).astype(np.int64) + loci.zero_based, 1)
    return Positions(chromosome, np.where(placed, position, 0), unit, source)


def _label_codes(labels: Strings) -> tuple[Codes, np.ndarray]:
    texts = [label.lower().removeprefix("chr").removesuffix(",0") for label in labels.to_pylist()]
    codes = [chromosome_code(text) or chromosome_code(f"chr{text}") or UNPLACED for text in texts]
    return np.array(codes, np.int32), np.array([text in ("25", "25.0", "xy") for text in texts])


def _x_is_24(loci: Loci, chromosome: Codes, is_25: np.ndarray, bases: Floats) -> bool:
    """Affymetrix has no 23, and calls X 24 and Y 25."""
    assert loci.labels is not None
    if (chromosome == X).any() or not (chromosome == Y).any():
        return False
    if "y" in loci.labels[int((chromosome == Y).argmax())].as_py().lower():
        return False
    return bool(loci.x_is_24 or is_25.any() or bases[chromosome == Y].max() > _LONGEST_Y)


def _only_chromosome(loci: Loci, name: str, parameters: IngestionParameters) -> int:
    code = chromosome_code(parameters.on_chromosome or "")
    if code is None:
        raise InputError(
            f"{name} has positions in the column {loci.column!r} but no chromosomes. Name their "
            "column with --chromosome-column or, if all probes lie on one chromosome, give it "
            f"with --on-chromosome ({NAMES[1]} to 22, X or Y)."
        )
    return code


def _unit(
    loci: Loci, chromosome: Codes, numbers: Floats, name: str, parameters: IngestionParameters
) -> tuple[str, str]:
    given = parameters.position_unit
    if loci.unit and (loci.unit_source == "format" or given in (None, loci.unit)):
        return loci.unit, loci.unit_source
    about = f"{name}: the positions in the column {loci.column!r}"
    if loci.unit:
        raise InputError(
            f"{about} are in {loci.unit}, which contradicts --position-unit {given}. "
            "Leave the option out, or rename the column."
        )
    if given in ("bp", "rank"):
        return given, "user"
    if given != "mb" and _are_ranks(chromosome, numbers):
        raise InputError(
            f"{about} count up one by one, like ranks. Give real positions with --position-column "
            "or --probe-map, or analyse them in this order with --position-unit rank."
        )
    if given:
        return given, "user"
    largest = numbers.max()
    if largest <= _LONGEST_CHROMOSOME / BASES["kb"]:
        likely = "mb" if largest <= _LONGEST_CHROMOSOME / BASES["mb"] else "kb"
        raise InputError(
            f"{about} reach only {largest:,.0f}, so they may not be in bp. Say what they are, "
            f"with --position-unit {likely} or --position-unit bp."
        )
    if 2.5e6 < largest < 3.3e6 and _run_through_genome(chromosome, numbers):
        raise InputError(
            f"{about} seem to be kb along the whole genome. Name a column that starts again on "
            "each chromosome with --position-column, or give --position-unit bp if they are bp."
        )
    return "bp", "values"


def _are_ranks(chromosome: Codes, numbers: Floats) -> bool:
    if numbers.max() > 10 * numbers.size + 1000:
        return False
    gaps = np.diff(np.unique(chromosome * 1e9 + numbers))
    return gaps.size >= 10 and bool(np.mean(gaps == 1) > 0.8)


def _run_through_genome(chromosome: Codes, numbers: Floats) -> bool:
    order = np.lexsort((numbers, chromosome))
    return np.unique(chromosome).size >= 20 and bool((np.diff(numbers[order]) >= 0).all())
