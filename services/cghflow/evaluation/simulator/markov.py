"""Copy number as a Markov chain over the states normal, gain and loss (Chen et al. 2008)."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from cghflow.evaluation.simulator.karyotype import Karyotype, Stretch
from cghflow.model.arrays import Floats
from cghflow.model.chromosomes import X
from cghflow.model.genome import Genome
from cghflow.model.profile import Profile
from cghflow.numerics.quick_segments import probe_levels, quick_segments

_CHANGED = 0.2
_PAPER_SPACING = 30_000
"""Of a 105K array."""
_BT474_CHROMOSOME_20 = ((0.7143, 0.1429, 0.1429), (0.0071, 0.9929, 0.0), (0.0204, 0.0102, 0.9694))
_BT474_ALTERED = (8, 17, 20)
# The paper gives no other matrix. This one leaves a third of a chromosome altered, mostly gained.
_QUIET = ((0.99965, 0.00022, 0.00013), (0.0006, 0.9994, 0.0), (0.001, 0.0, 0.999))


@dataclass(frozen=True)
class Chain:
    transitions: Floats
    """From the row's state to the column's, per step."""
    steps: int
    """Along the chromosome. It does not depend on the simulated array, so nor do event sizes."""

    def stationary(self) -> Floats:
        return np.linalg.matrix_power((self.transitions + np.eye(3)) / 2, 1 << 20)[0]


@dataclass(frozen=True)
class MarkovModel:
    chains: dict[int, Chain]
    """By chromosome; one without a chain stays normal."""
    copies: tuple[float, ...] = (2.0, 3.0, 1.0)
    copies_sd: tuple[float, ...] = (0.0, 0.15, 0.05)

    def draw(self, genome: Genome, rng: np.random.Generator) -> Karyotype:
        stretches = []
        for code, length in sorted(genome.lengths.items()):
            chain = self.chains.get(code, Chain(np.eye(3), 1))
            state, step = int(rng.choice(3, p=_shares(chain.stationary()))), 0
            while step < chain.steps:
                exits = np.where(np.arange(3) == state, 0, chain.transitions[state])
                stay = int(rng.geometric(min(exits.sum(), 1))) if exits.any() else chain.steps
                stop = min(step + stay, chain.steps)
                copies = max(0.0, round(rng.normal(self.copies[state], self.copies_sd[state]), 2))
                start, end = (length * at // chain.steps for at in (step, stop))
                stretches.append(Stretch(code, start + 1, end, copies))
                state = int(rng.choice(3, p=_shares(exits))) if exits.any() else state
                step = stop
        return tuple(stretches)


def published_model(genome: Genome) -> MarkovModel:
    """The paper's matrix on the chromosomes that it names as altered, a quiet one elsewhere."""
    return MarkovModel(
        {
            code: Chain(
                _shares(np.array(_BT474_CHROMOSOME_20 if code in _BT474_ALTERED else _QUIET)),
                length // _PAPER_SPACING,
            )
            for code, length in genome.lengths.items()
            if code < X
        }
    )


def train(profile: Profile) -> MarkovModel:
    """Count the transitions between the states of a centred profile's segments, per autosome."""
    bounds = profile.bounds()
    levels = probe_levels(quick_segments(profile.log2, bounds))
    states = (levels > _CHANGED) + 2 * (levels < -_CHANGED)
    chains = {}
    for start, stop in pairwise(bounds.tolist()):
        own, code = states[start:stop], int(profile.chromosome[start])
        # Read as a ring, the chain spends as long in each state as the chromosome does.
        counts = np.bincount(3 * own + np.roll(own, -1), minlength=9).reshape(3, 3).astype(float)
        counts[counts.sum(axis=1) == 0, own[0]] = 1
        if 0 < code < X:
            chains[code] = Chain(_shares(counts), own.size)
    copies, copies_sd = [2.0], [0.0]
    for state in (1, 2):
        seen = 2 * 2 ** levels[(states == state) & (profile.chromosome < X)]
        lower, middle, upper = np.quantile(seen, [0.25, 0.5, 0.75]) if seen.size else (2, 2, 2)
        copies.append(float(middle))
        copies_sd.append(float(upper - lower) / 1.349)
    return MarkovModel(chains, tuple(copies), tuple(copies_sd))


def _shares(weights: Floats) -> Floats:
    return weights / weights.sum(axis=-1, keepdims=True)
