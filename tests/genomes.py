"""Simulated genomes on which the methods are timed and compared with DNAcopy."""

import numpy as np

from cghflow.model.profile import Profile

# Human chromosomes, in megabases.
_LENGTHS = (249, 243, 198, 191, 181, 171, 159, 146, 141, 136, 135, 134)
_LENGTHS += (115, 107, 103, 90, 81, 78, 59, 63, 48, 51, 155, 59)


def genome(probes, seed, *, noise=0.2, events=18, rough=False, ripple=0.0):
    """24 chromosomes with gains and losses of 10 probes to half a chromosome: about 60 segments.

    A rough one also has waves a quarter of the noise high and 0.4% outliers of 4 to 10 sd.
    `ripple` is the sd of further noise that is correlated over 50 probes.
    """
    random = np.random.default_rng(seed)
    shares = np.array(_LENGTHS) / sum(_LENGTHS)
    bounds = np.round(np.append(0, np.cumsum(shares)) * probes).astype(int)
    sizes = np.diff(bounds)
    log2 = random.normal(0, noise, probes)
    for index in random.choice(24, events, p=shares):
        width = int(np.exp(random.uniform(np.log(10), np.log(sizes[index] / 2))))
        start = bounds[index] + random.integers(sizes[index] - width)
        log2[start : start + width] += random.choice([-1, 1]) * random.uniform(0.3, 1)
    position = np.concatenate(
        [
            np.sort(random.integers(1, length * 10**6, size))
            for length, size in zip(_LENGTHS, sizes, strict=True)
        ]
    )
    if rough:
        for period in (3e6, 11e6, 37e6):
            phase = np.repeat(random.uniform(0, 2 * np.pi, 24), sizes)
            log2 += noise / 4 * np.sqrt(2 / 3) * np.sin(2 * np.pi * position / period + phase)
        outliers = np.flatnonzero(random.random(probes) < 0.004)
        signs = random.choice([-1, 1], outliers.size)
        log2[outliers] += signs * random.uniform(4, 10, outliers.size) * noise
    if ripple:
        memory = np.exp(-np.arange(300) / 50)
        shocks = random.normal(0, ripple / np.linalg.norm(memory), probes + memory.size - 1)
        log2 += np.convolve(shocks, memory, "valid")
    return Profile(np.repeat(np.arange(1, 25, dtype=np.int32), sizes), position, log2)


def share_found(wanted, found, within=2):
    """The share of the `wanted` breakpoints that have one of `found` nearby."""
    if len(wanted) == 0 or len(found) == 0:
        return float(len(wanted) == 0)
    before, after = np.searchsorted(found, [wanted - within, wanted + within + 1])
    return float(np.mean(after > before))
