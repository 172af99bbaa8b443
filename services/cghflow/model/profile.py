"""Log ratios along the genome, as every numeric step takes them."""

from msgspec import Struct

from cghflow.model.arrays import Codes, Flags, Floats, Integers
from cghflow.model.chromosomes import UNPLACED, X, Y, run_bounds
from cghflow.model.columns import columns_of
from cghflow.model.variables import ProbeVariables


class Profile(ProbeVariables, frozen=True):
    """Finite log2 ratios, sorted by chromosome and then position. Positions may repeat.

    The Python API may pass codes above 24, for labels that are no human chromosome, and probe
    numbers in place of positions.
    """

    chromosome: Codes
    position: Integers
    log2: Floats

    def bounds(self) -> Integers:
        """Chromosome k holds the probes `bounds[k]:bounds[k + 1]`."""
        return run_bounds(self.chromosome)

    def is_excerpt(self) -> bool:
        """It has under five autosomes. Ratios without chromosomes are taken for a whole genome."""
        codes = self.chromosome[self.bounds()[:-1]].tolist()
        return codes[0] != UNPLACED and len({*codes} - {X, Y}) < 5

    def take(self, rows: Flags | Integers | slice) -> Profile:
        return Profile(**{name: values[rows] for name, values in columns_of(self).items()})


class Panel(Struct, frozen=True):
    """Normal-versus-normal arrays of one design, normalized and centred, in genome order."""

    samples: tuple[str, ...]
    chromosome: Codes
    position: Integers
    log2: Floats
    """One row per array; NaN where an array lacks the probe."""
