"""Bands and gene labels around a profile."""

from collections.abc import Callable, Sequence

from matplotlib.axes import Axes
from matplotlib.colors import to_rgb

from cghflow.reporting.figures.region import Window
from cghflow.reporting.landmarks import Chromosome, Locus, cancer_loci
from cghflow.reporting.palette import CALL_COLOURS, INK, STAINS
from cghflow.reporting.stored import StoredResult

# Of a panel's width, for a letter of 8 points.
_LETTER = 0.0068
_GENE_LANES = 4
_MOST_PLAIN_GENES = 80
_MOST_DRIVER_LABELS = 24


def _lane_packer(count: int) -> Callable[[float, float], int | None]:
    """Gives each span the first lane with room for it."""
    lanes: list[list[tuple[float, float]]] = [[] for _ in range(count)]

    def place(left: float, right: float) -> int | None:
        for index, taken in enumerate(lanes):
            if all(right < start or left > end for start, end in taken):
                taken.append((left, right))
                return index
        return None

    return place


def _drivers(result: StoredResult) -> list[tuple[int, Locus, str]]:
    """Chromosome, locus and colour: the first driver of each call by rank, then the second, ..."""
    loci = cancer_loci(result.analysis.genes)
    found = []
    for annotated in result.analysis.calls:
        call = annotated.call
        on_chromosome = {locus.symbol: locus for locus in loci.get(call.chromosome, ())}
        symbols = (gene.symbol for gene in annotated.cancer_genes if gene.driver)
        found += [
            (place, call.chromosome, on_chromosome[symbol], CALL_COLOURS[call.call])
            for place, symbol in enumerate(symbols)
            if symbol in on_chromosome  # not if genes.tsv had to escape it
        ]
    return [driver[1:] for driver in sorted(found, key=lambda driver: driver[0])]


def label_drivers(panel: Axes, result: StoredResult, axis: Sequence[Chromosome]) -> None:
    offsets = {each.code: each.offset for each in axis}
    letter = _LETTER * panel.get_xlim()[1]
    place = _lane_packer(2)
    for code, locus, colour in _drivers(result)[:_MOST_DRIVER_LABELS]:
        x, half = offsets[code] + (locus.start + locus.end) / 2, letter * len(locus.symbol) / 2
        if (lane := place(x - half, x + half + letter)) is not None:
            panel.annotate(
                locus.symbol,
                (x, 1),
                (0, 3 + 10 * lane),
                xycoords=("data", "axes fraction"),
                textcoords="offset points",
                ha="center",
                size=8,
                style="italic",
                color=colour,
            )


def draw_bands(panel: Axes, result: StoredResult, region: Window) -> None:
    letter = _LETTER * (region.end - region.start)
    for band in result.genome.bands if result.genome else ():
        start, end = max(band.start, region.start), min(band.end, region.end)
        if band.chromosome != region.chromosome.code or start >= end:
            continue
        stain = STAINS.get(band.stain, "white")
        panel.axvspan(start, end, color=stain, lw=0)
        if end - start > 0.8 * letter * len(band.name):
            colour = "white" if to_rgb(stain)[0] < 0.5 else INK
            panel.text(
                (start + end) / 2, 0.45, band.name, ha="center", va="center", size=6.5, c=colour
            )
    panel.tick_params(left=False, labelleft=False, bottom=False)


def draw_genes(panel: Axes, result: StoredResult, region: Window) -> None:
    """Cancer genes in any region, and all genes once there is room."""
    genes, code = result.analysis.genes, region.chromosome.code
    assert genes is not None
    rows = (genes.chromosome == code) & (genes.end >= region.start) & (genes.start <= region.end)
    loci = [Locus.of(genes, row) for row in rows.nonzero()[0].tolist()]
    if len(loci) > _MOST_PLAIN_GENES:
        loci = [locus for locus in loci if locus.role or locus.symbol == region.gene]
    colours = {locus: colour for _, locus, colour in reversed(_drivers(result))}
    loci.sort(key=lambda locus: (locus.symbol != region.gene, locus not in colours, not locus.role))
    letter = _LETTER * (region.end - region.start)
    place = _lane_packer(_GENE_LANES)
    for locus in loci:
        start, end = max(locus.start, region.start), min(locus.end, region.end)
        half = letter * (len(locus.symbol) + 1) / 2
        x = min(max((start + end) / 2, region.start + half), region.end - half)
        if (lane := place(min(start, x - half), max(end, x + half))) is not None:
            colour = colours.get(locus, INK if locus.role else "#6d7885")
            panel.plot([start, end], [lane, lane], color=colour, lw=2.5)
            panel.text(
                x, lane + 0.2, locus.symbol, ha="center", va="top", size=8, style="italic", c=colour
            )
    panel.set(ylim=(_GENE_LANES, -0.3), yticks=[])
    panel.spines[["top", "right", "left"]].set_visible(False)
