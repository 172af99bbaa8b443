"""A Gaussian hidden Markov chain with one variance: Baum-Welch and the ways to decode it.

From probe t to the next the chain follows its transition matrix with chance `moves[t]`, and
otherwise keeps its state. Probe t has the value `values[codes[t]]`, so that densities are worked
out once per distinct value.
"""

import math

import numpy as np

from cghflow.model.arrays import Floats, Integers
from cghflow.numerics.jit import kernel

# Floors that keep every state reachable, and the scaled recursions in range.
_LEAST_DENSITY = 1e-50
_LEAST_CHANCE = 1e-10


@kernel
def baum_welch(
    values: Floats,
    codes: Integers,
    moves: Floats,
    start_means: tuple[float, ...],
    variance: float,
    transitions: Floats,
    floor: float,
    iterations: int,
    tolerance: float,
) -> tuple[float, Floats, float, Floats, Floats]:
    """Log likelihood, means, variance, and filtered and posterior state probabilities.

    `transitions` is updated in place, and the chain starts in any state with equal chance. The
    means come as a tuple so that the number of states is compiled in and its loops are unrolled.
    """
    states, size = len(start_means), codes.size
    means = np.empty(states)
    for k in range(states):
        means[k] = start_means[k]
    density, nearest = np.empty((values.size, states)), np.empty(values.size)
    filtered, posterior = np.empty((size, states)), np.empty((size, states))
    scales, ahead, behind = np.empty(size), np.empty(states), np.empty(states)
    flows = np.empty((states, states))
    likelihood = -np.inf
    for iteration in range(iterations + 1):
        for v in range(values.size):
            least = np.inf
            for k in range(states):
                least = min(least, (values[v] - means[k]) ** 2)
            nearest[v] = least / (2 * variance)
            for k in range(states):
                exponent = nearest[v] - (values[v] - means[k]) ** 2 / (2 * variance)
                density[v, k] = max(math.exp(exponent), _LEAST_DENSITY)

        previous, likelihood = likelihood, -size * math.log(2 * math.pi * variance) / 2
        product = 1.0
        for k in range(states):
            ahead[k] = 1 / states
        for t in range(size):
            code, move = codes[t], moves[t]
            total = 0.0
            for k in range(states):
                behind[k] = ahead[k] * density[code, k]
                total += behind[k]
            scale = scales[t] = 1 / total
            for k in range(states):
                inflow = behind[0] * transitions[0, k]
                for j in range(1, states):
                    inflow += behind[j] * transitions[j, k]
                ahead[k] = ((1 - move) * behind[k] + move * inflow) * scale
                filtered[t, k] = behind[k] * scale
            likelihood -= nearest[code]
            product *= total
            if product < 1e-200:
                likelihood, product = likelihood + math.log(product), 1.0
        likelihood += math.log(product)

        for j in range(states):
            behind[j], posterior[size - 1, j] = 1.0, filtered[size - 1, j]
            for k in range(states):
                flows[j, k] = 0.0
        for t in range(size - 2, -1, -1):
            code, move, scale = codes[t + 1], moves[t], scales[t + 1]
            for k in range(states):
                ahead[k] = behind[k] * (density[code, k] * scale)
            for j in range(states):
                outflow, source = 0.0, filtered[t, j] * move
                for k in range(states):
                    outflow += transitions[j, k] * ahead[k]
                    flows[j, k] += source * ahead[k]
                behind[j] = (1 - move) * ahead[j] + move * outflow
                posterior[t, j] = filtered[t, j] * behind[j]
        if iteration == iterations or likelihood - previous < tolerance:
            break

        squares = 0.0
        for j in range(states):
            weight = first = second = 0.0
            for t in range(size):
                residual = values[codes[t]] - means[j]
                weight += posterior[t, j]
                first += posterior[t, j] * residual
                second += posterior[t, j] * residual * residual
            means[j] += first / weight
            squares += second - first * first / weight
            leaving = 0.0
            for k in range(states):
                leaving += flows[j, k] * transitions[j, k]
            for k in range(states):
                transitions[j, k] = max(_LEAST_CHANCE, flows[j, k] * transitions[j, k] / leaving)
        variance = max(squares / size, floor)
    return likelihood, means, variance, filtered, posterior


@kernel
def viterbi(
    log2: Floats, moves: Floats, means: Floats, variance: float, transitions: Floats
) -> Integers:
    """The likeliest path."""
    states, size = means.size, log2.size
    scores, origins = np.zeros((size + 1, states)), np.zeros((size + 1, states), dtype=np.int64)
    for t in range(size):
        for k in range(states):
            scores[t, k] -= (log2[t] - means[k]) ** 2 / (2 * variance)
        for k in range(states):
            scores[t + 1, k] = -np.inf
            for j in range(states):
                chance = moves[t] * transitions[j, k] + (1 - moves[t]) * (j == k)
                score = scores[t, j] + math.log(chance)
                if score > scores[t + 1, k]:
                    scores[t + 1, k], origins[t + 1, k] = score, j
    path = np.zeros(size, dtype=np.int64)
    for k in range(states):
        if scores[size - 1, k] > scores[size - 1, path[size - 1]]:
            path[size - 1] = k
    for t in range(size - 1, 0, -1):
        path[t - 1] = origins[t, path[t]]
    return path
