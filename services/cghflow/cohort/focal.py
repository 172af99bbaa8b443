"""Focal events: what stands out from a sample's broad changes."""

import heapq

import numpy as np

from cghflow.cohort.tiles import Tiles
from cghflow.model.arrays import Floats


def broad_profile(widths: list[int], values: list[float], limit: float) -> list[float]:
    """One chromosome without its peaks and troughs narrower than `limit`.

    The narrowest is levelled to its closer neighbour, again and again. At a chromosome's end the
    limit is halved, so that the change of a short p arm stays broad.
    """
    count = len(values)
    # Plateaus form a linked list, each known by its first segment.
    width, level = list(widths), list(values)
    before, after = list(range(-1, count - 1)), list(range(1, count + 1))

    def absorb_next(plateau: int) -> None:
        absorbed = after[plateau]
        width[plateau] += width[absorbed]
        width[absorbed] = -1
        after[plateau] = after[absorbed]
        if after[plateau] < count:
            before[after[plateau]] = plateau

    for plateau in range(count - 2, -1, -1):
        if level[plateau] == level[plateau + 1]:
            absorb_next(plateau)
    queue = sorted((size, plateau) for plateau, size in enumerate(width) if 0 <= size < limit)
    while queue:
        size, plateau = heapq.heappop(queue)
        if size != width[plateau]:
            continue
        sides = [level[side] for side in (before[plateau], after[plateau]) if 0 <= side < count]
        if 2 * size >= limit * len(sides) or min(sides) < level[plateau] < max(sides):
            continue
        level[plateau] = min(max(level[plateau], min(sides)), max(sides))
        if after[plateau] < count and level[after[plateau]] == level[plateau]:
            absorb_next(plateau)
        if before[plateau] >= 0 and level[before[plateau]] == level[plateau]:
            plateau = before[plateau]
            absorb_next(plateau)
        heapq.heappush(queue, (width[plateau], plateau))
    for segment in range(1, count):
        if width[segment] < 0:
            level[segment] = level[segment - 1]
    return level


def focal_changes(tiles: Tiles, limit: float, threshold: float) -> Floats:
    """How far each tile lies beyond both zero and its sample's broad level; 0 if it does not.

    So normal DNA inside a lost arm is no gain.
    """
    widths, values = (tiles.stop - tiles.start).tolist(), tiles.log2.tolist()
    broad = np.concatenate([broad_profile(widths[s], values[s], limit) for s in tiles.spans()])
    direction = np.sign(tiles.level)
    excess = direction * tiles.log2 - np.maximum(direction * broad, 0)
    return np.where(excess >= threshold, direction * excess, 0.0)
