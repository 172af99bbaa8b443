"""GISTIC 2's segment and marker files. Chromosomes are numbers, and segments end on markers."""

import numpy as np

from cghflow.reporting import tsv
from cghflow.reporting.exports.markers import marker_segments
from cghflow.reporting.exports.study import Study
from cghflow.reporting.exports.subject import Subject
from cghflow.reporting.seg import SEG_HEADER

# A marker is one number: its chromosome times this, plus its position.
_CHROMOSOME = 10**12


class GisticStudy(Study):
    def __init__(self, study: str) -> None:
        super().__init__(study)
        self._markers = np.empty(0, dtype=np.int64)

    def _add(self, identifier: str, subject: Subject) -> None:
        profile = subject.profile
        self._segments += [
            (identifier, *row[:-1], round(row.mean, tsv.DECIMALS))
            for row in marker_segments(profile, subject.analysis.fit.segments)
        ]
        markers = profile.chromosome.astype(np.int64) * _CHROMOSOME + profile.position
        markers = np.sort(np.concatenate((self._markers, markers)), kind="stable")
        self._markers = markers[np.diff(markers, prepend=-1) > 0]

    def _files(self) -> dict[str, bytes]:
        chromosome, position = np.divmod(self._markers, _CHROMOSOME)
        markers = {
            "name": tsv.integer_column(np.arange(1, position.size + 1)),
            "chromosome": tsv.integer_column(chromosome),
            "position": tsv.integer_column(position),
        }
        return {
            "segments.seg": tsv.rows_tsv(SEG_HEADER, self._segments),
            "markers.txt": tsv.columns_tsv(markers).partition(b"\n")[2],
        }
