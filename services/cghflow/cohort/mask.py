"""The user's germline CNVs."""

import numpy as np

from cghflow.annotation.intervals import axis
from cghflow.annotation.tracks import load_track, track_overlaps
from cghflow.cohort.tiles import Regions
from cghflow.model.files import InputFile
from cghflow.model.genome import Genome


def read_mask(file: InputFile, genome: Genome | None) -> dict[int, Regions]:
    track_overlaps((), [file], genome)  # refuses regions of another build
    track = load_track(file)
    mask = {}
    for code in track.last_starts:
        ends = axis(np.array([code, code + 1]), np.zeros(2, dtype=np.int64))
        rows = slice(*np.searchsorted(track.start, ends))
        mask[code] = Regions(track.start[rows] - ends[0] - 1, track.end[rows] - ends[0])
    return mask
