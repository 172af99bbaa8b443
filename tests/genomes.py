"""The one simulator of log-ratio genomes: changes drawn at random or planted, plus noise."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from cghflow.model.arrays import Floats, Integers
from cghflow.model.chromosomes import X
from cghflow.model.profile import Profile
from cghflow.references.builds import load_genome

MB = 1_000_000
WaveShape = Literal["sines", "smooth", "rough"]
_COPIES = (0, 1, 3, 4, 6, 12)
_SHARES = (0.05, 0.4, 0.37, 0.1, 0.04, 0.04)


@dataclass(frozen=True, kw_only=True)
class Conditions:
    probes: int = 60_000
    noise: float = 0.19
    """The sd of a probe, outliers aside."""
    degrees_of_freedom: float | None = 5
    """Of the noise's t distribution; None for Gaussian noise."""
    waves: float = 0.25
    """Their sd as a share of the noise."""
    wave_shape: WaveShape = "sines"
    wave_period: float = 200
    """In probes."""
    outliers: float = 0.004
    purity: float = 0.7
    events: int = 60
    """0 gives a normal sample."""
    shortest_event: int = 6


class SimulatedGenome(NamedTuple):
    profile: Profile
    truth: Floats
    breakpoints: Integers
    """The first probe after each true change within a chromosome."""


def varied_conditions(seed: int, **fixed) -> Conditions:
    """Noise from 0.14 to 0.24, purity from 0.5 to 0.95, and any tails and waves."""
    random = np.random.default_rng([seed, 1])
    drawn = {
        "noise": random.uniform(0.14, 0.24),
        "degrees_of_freedom": random.uniform(4, 8),
        "wave_shape": ("sines", "smooth", "rough")[seed % 3],
        "wave_period": np.exp(random.uniform(np.log(60), np.log(800))),
        "purity": random.uniform(0.5, 0.95),
        "events": int(random.integers(25, 90)),
    }
    return Conditions(**(drawn | fixed))


def simulate_genome(conditions: Conditions, seed: int) -> SimulatedGenome:
    """The autosomes of hg19, with probes at random places and none near a centromere."""
    random = np.random.default_rng(seed)
    genome = load_genome("hg19")
    codes = np.arange(1, X, dtype=np.int32)
    lengths = np.array([genome.lengths[code] for code in codes.tolist()])
    ends = np.round(np.append(0, lengths.cumsum()) / lengths.sum() * conditions.probes).astype(int)
    position = np.empty(conditions.probes, dtype=np.int64)
    arms = []
    for code, length, start, stop in zip(codes, lengths, ends, ends[1:], strict=False):
        places = np.sort(random.integers(1, length - 3_000_000, stop - start))
        on_q = places > genome.centromeres[int(code)] - 1_500_000
        position[start:stop] = places + 3_000_000 * on_q
        arms.append((start, stop - on_q.sum(), stop))
    copies = _copy_numbers(conditions, np.array(arms), random)
    # Even pure DNA keeps some signal where both copies are lost.
    truth = np.log2(np.maximum(1 + conditions.purity * (copies / 2 - 1), 0.05))
    log2 = truth + conditions.noise * errors(conditions, random)
    breakpoints = np.setdiff1d(np.flatnonzero(np.diff(copies)) + 1, ends)
    profile = Profile(np.repeat(codes, np.diff(ends)), position, log2)
    return SimulatedGenome(profile, truth, breakpoints)


def genome(probes, seed, *, events=18, rough=False, ripple=0.0):
    """What the methods are timed on: about 55 segments in Gaussian noise of sd 0.2.

    A rough one also has waves a quarter of the noise high and 0.4% outliers. `ripple` is the sd
    of noise that is correlated over 50 probes.
    """
    faults = {"waves": 0.25 * rough, "outliers": 0.004 * rough}
    if ripple:
        faults |= {"waves": ripple / 0.2, "wave_shape": "rough", "wave_period": 2 * np.pi * 50}
    plain = {"noise": 0.2, "degrees_of_freedom": None, "shortest_event": 10}
    return simulate_genome(
        Conditions(probes=probes, events=events, **plain, **faults), seed
    ).profile


def grid(spacing=100_000, chromosomes=range(1, 25)):
    """Evenly spaced probes on hg19, as (chromosome, position)."""
    lengths = load_genome("hg19").lengths
    positions = {code: np.arange(spacing // 2, lengths[code], spacing) for code in chromosomes}
    codes = np.repeat(list(positions), [each.size for each in positions.values()])
    return codes.astype(np.int32), np.concatenate(list(positions.values()))


def plant(changes, probes, noise=0.1, seed=0):
    """A change is (chromosome, start, end, log2); later ones win. The noise is Gaussian."""
    chromosome, position = probes
    truth = np.zeros(position.size)
    for code, start, end, level in changes:
        first, stop = np.searchsorted(chromosome, np.int32([code, code + 1]))
        begin, finish = first + np.searchsorted(position[first:stop], [start, end + 1])
        truth[begin:finish] = level
    log2 = truth + np.random.default_rng(seed).normal(0, noise, truth.size)
    steps = np.flatnonzero((np.diff(truth) != 0) & (np.diff(chromosome) == 0)) + 1
    return SimulatedGenome(Profile(chromosome, position, log2), truth, steps)


def write_table(path, samples, probes):
    """A table of ratios. `samples` holds pairs of a name and its changes."""
    names, changes = zip(*samples, strict=True)
    columns = [plant(own, probes, seed=seed).profile.log2 for seed, own in enumerate(changes)]
    lines = ["\t".join(["probe", "chromosome", "position", *names])]
    for index, (code, place, *values) in enumerate(zip(*probes, *columns, strict=True)):
        lines.append("\t".join([f"p{index}", str(code), str(place), *map("{:.4f}".format, values)]))
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def _copy_numbers(conditions: Conditions, arms: Integers, random: np.random.Generator) -> Integers:
    """A fifth of the events take a chromosome or an arm; the rest have log-uniform lengths."""
    copies = np.full(conditions.probes, 2)
    shortest = conditions.shortest_event
    broad = conditions.events // 5
    for first, centromere, last in random.permutation(arms)[: min(broad, 12)]:
        start, stop = ((first, last), (first, centromere), (centromere, last))[random.integers(3)]
        copies[start:stop] = random.choice([1, 3])
    for _ in range(conditions.events - broad):
        first, _, last = arms[np.searchsorted(arms[:, 2], random.integers(copies.size), "right")]
        level = random.choice(_COPIES, p=_SHARES)
        longest = (last - first) // (2 if 1 <= level <= 4 else 20)
        size = int(shortest * max(longest / shortest, 1) ** random.random())
        start = int(random.integers(first, max(last - size, first + 1)))
        trial = copies[first:last].copy()
        trial[start - first : start - first + size] = level
        pieces = np.diff(np.flatnonzero(np.diff(trial, prepend=-1, append=-1)))
        if pieces.min() >= shortest:
            copies[first:last] = trial
    return copies


def errors(conditions: Conditions, random: np.random.Generator) -> Floats:
    """In units of the noise."""
    count, freedom = conditions.probes, conditions.degrees_of_freedom
    if freedom is None:
        errors = random.standard_normal(count)
    else:
        errors = random.standard_t(freedom, count) * np.sqrt(1 - 2 / freedom)
    wild = np.flatnonzero(random.random(count) < conditions.outliers)
    errors[wild] += random.choice([-1, 1], wild.size) * random.uniform(4, 12, wild.size)
    return errors + conditions.waves * _waves(conditions, random)


def _waves(conditions: Conditions, random: np.random.Generator) -> Floats:
    """With an sd of 1: two sines, or noise that is smoothed, or an autoregression."""
    count, period = conditions.probes, conditions.wave_period
    if conditions.wave_shape == "sines":
        angle = 2 * np.pi * np.arange(count) / period
        phases = random.uniform(0, 2 * np.pi, 2)
        waves = np.sin(angle + phases[0]) + 0.7 * np.sin(angle / 2.7 + phases[1])
    else:
        frequency = np.fft.rfftfreq(count) * period
        if conditions.wave_shape == "smooth":
            response = np.exp(-(frequency**2) / 2)
        else:
            response = 1 / np.hypot(1, frequency)
        waves = np.fft.irfft(np.fft.rfft(random.standard_normal(count)) * response, count)
    return (waves - waves.mean()) / waves.std()
