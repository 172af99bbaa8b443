"""From transcripts to gene loci."""

from collections.abc import Iterable
from typing import NamedTuple


class Transcript(NamedTuple):
    """Positions are 1-based and inclusive."""

    chromosome: int
    start: int
    end: int
    symbol: str
    entrez_id: int = 0


def merge_transcripts(transcripts: Iterable[Transcript]) -> list[Transcript]:
    """The unions of each symbol's overlapping transcripts, in genome order.

    Copies of a gene that lie apart stay apart: one span over both would claim the DNA between.
    """
    loci: list[Transcript] = []
    latest: dict[tuple[int, str], int] = {}
    for transcript in sorted(transcripts):
        key = transcript.chromosome, transcript.symbol
        index = latest.get(key)
        if index is None or transcript.start > loci[index].end:
            latest[key] = len(loci)
            loci.append(transcript)
        elif transcript.end > loci[index].end:
            loci[index] = loci[index]._replace(end=transcript.end)
    return sorted(loci)
