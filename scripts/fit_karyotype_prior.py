"""Fit services/cghflow/references/data/karyotype_prior.json to ASCAT's karyotypes of TCGA.

    python scripts/fit_karyotype_prior.py RELEASE_DIR HELD_OUT

RELEASE_DIR is ReleasedData/TCGA_SNP6_hg19 of the source package r-other-ascat 3.1.1, with its
segments.tar.gz unpacked. HELD_OUT is a table whose column `name` lists the tumours that are kept
for tests. See docs/reference-data.md.
"""

import sys
from itertools import compress, pairwise
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
from scipy.cluster.vq import kmeans2
from scipy.optimize import minimize
from scipy.special import expit, softmax

from cghflow.karyotype.mirror import region_states
from cghflow.karyotype.pieces import LARGE, SIZES, WHOLE, sizes
from cghflow.karyotype.prior import HIGH, PRIOR_FILE, PURITIES, KaryotypeClass, Learnt
from cghflow.karyotype.states import states
from cghflow.model.chromosomes import X
from cghflow.references.builds import load_genome

CLASSES, ALLELIC_CLASSES = 32, 43
COUNTS_BY = np.array([1, 1, 0.5, 0.3])  # each size of piece, in telling the classes apart
MOST_OF_A_TYPE = 150
MOSTLY_EVEN = 0.94
SHORTEST_PIECE = 200_000
ACROCENTRIC = (13, 14, 15, 21, 22)


def read_tumours(release: Path, held_out: Path) -> tuple[pd.DataFrame, list[pd.DataFrame]]:
    [summary] = release.glob("summary.*.tsv")
    tumours = pd.read_csv(summary, sep="\t").query("QC == 'Pass'")
    tumours = tumours[~tumours["name"].isin(pd.read_csv(held_out, sep="\t")["name"])]
    of_type = tumours.groupby("cancer_type")["name"].transform("size")
    karyotypes = []
    for name in tumours["name"]:
        rows = pd.read_csv(release / f"segments/{name}.segments.txt", sep="\t").query("chr != 'X'")
        karyotypes.append(rows.assign(chr=rows.chr.astype(int), copies=rows.nMajor + rows.nMinor))
    return tumours.assign(weight=np.minimum(1, MOST_OF_A_TYPE / of_type)), karyotypes


def count_pieces(segments: pd.DataFrame, state: pd.Series, kinds: int) -> np.ndarray:
    length = segments.endpos - segments.startpos + 1.0
    pieces = length.groupby([segments.chr, state]).sum()
    pieces = pieces[pieces > SHORTEST_PIECE]
    chromosome, own = (pieces.index.get_level_values(k).to_numpy() for k in (0, 1))
    counts = np.zeros((len(SIZES), kinds))
    np.add.at(counts, (sizes(chromosome, pieces.to_numpy()), own), 1)
    return counts


def total_classes(tumours: pd.DataFrame, karyotypes: list[pd.DataFrame]) -> list[KaryotypeClass]:
    counts = [count_pieces(rows, rows.copies.clip(upper=HIGH), HIGH + 1) for rows in karyotypes]
    return fit_classes(tumours, np.array(counts), np.arange(HIGH + 1)[:, None], CLASSES)


def allelic_classes(tumours: pd.DataFrame, karyotypes: list[pd.DataFrame]) -> list[KaryotypeClass]:
    every = np.array([*states(HIGH - 1), (HIGH - 2, 2)])  # the last stands for all higher ones
    first = np.searchsorted(every.sum(axis=1), np.arange(HIGH + 1))

    def state(rows: pd.DataFrame) -> pd.Series:
        minor = np.minimum(rows.nMajor, rows.nMinor) * (rows.copies < HIGH)
        return minor + first[rows.copies.clip(upper=HIGH)]

    def halves(rows: pd.DataFrame) -> bool:
        """Such a fit is as well read as half of the copies and a subclone, which ASCAT lacks."""
        even = (rows.nMajor % 2 == 0) & (rows.nMinor % 2 == 0)
        return bool(np.average(even, weights=rows.endpos - rows.startpos) > MOSTLY_EVEN)

    kept = ~np.array(list(map(halves, karyotypes)))
    counts = [count_pieces(rows, state(rows), len(every)) for rows in compress(karyotypes, kept)]
    return fit_classes(tumours[kept], np.array(counts), every, ALLELIC_CLASSES)


def fit_classes(
    tumours: pd.DataFrame, counts: np.ndarray, copies_of: np.ndarray, classes: int
) -> list[KaryotypeClass]:
    """A mixture of multinomials, by EM from k-means. `copies_of` has a row for each state."""
    neighbours = np.abs(copies_of[:, None] - copies_of).sum(axis=2) == 1
    broad = counts[:, [WHOLE, LARGE]].sum(axis=1)
    shapes = np.column_stack(
        (broad / broad.sum(axis=1, keepdims=True), counts[:, WHOLE].sum(1) / 22)
    )
    member = np.eye(classes)[kmeans2(np.sqrt(shapes), classes, minit="++", seed=0)[1]]
    for _ in range(60):
        member *= tumours.weight.to_numpy()[:, None]
        seen = np.einsum("tc,tsn->csn", member, counts)
        # No class rules a copy number out, but large homozygous deletions stay rare.
        seen[..., 1:] += 0.1 + 0.01 * (seen @ neighbours)[..., 1:]
        seen[..., 0] += 0.01
        copies, weight = seen / seen.sum(axis=2, keepdims=True), member.sum(axis=0) / member.sum()
        purity = (
            np.exp(-0.5 * ((PURITIES[:, None] - tumours.purity.to_numpy()) / 0.06) ** 2) @ member
        )
        fit = np.einsum("tsn,csn->tc", counts * COUNTS_BY[:, None], np.log(copies))
        member = softmax(fit + np.log(weight), axis=1)
    purity = 0.9 * purity / purity.sum(axis=0) + 0.1 / PURITIES.size
    columns = zip(weight, copies, purity.T, strict=True)
    return [KaryotypeClass(*map(rounded, own)) for own in columns]


def fit_regions(tumours: pd.DataFrame, karyotypes: list[pd.DataFrame]) -> list[tuple]:
    """Logistic regression of aneuploid tumours against their mirror images."""
    genome, regions = load_genome("hg19"), []
    for code in range(1, X):
        middle = genome.centromeres[code]
        for arm in [(0, middle), (middle, genome.lengths[code])][code in ACROCENTRIC :]:
            edges = np.linspace(*arm, 4).astype(int).tolist()
            regions += [(code, start + 1, end) for start, end in pairwise(edges)]
    places = np.concatenate([c * 1e9 + np.linspace(low, high, 9)[1:-1] for c, low, high in regions])
    random, changes = np.random.default_rng(0), []
    for purity, rows in zip(tumours.purity, karyotypes, strict=True):
        row = np.searchsorted(rows.chr * 1e9 + rows.endpos, places).clip(max=len(rows) - 1)
        copies = np.median(rows.copies.to_numpy()[row].reshape(len(regions), -1), axis=1)
        log2 = 0.85 * np.log2(purity * copies + 2 * (1 - purity) + 0.05)
        changes.append(region_states(log2 + random.normal(0, 0.04, log2.size)))
    aneuploid = (np.abs(changes) > 0.5).sum(axis=1) >= 15
    changes, weight = np.array(changes)[aneuploid], tumours.weight.to_numpy()[aneuploid]

    def loss(slopes: np.ndarray) -> tuple[float, np.ndarray]:
        odds = changes @ slopes
        gradient = slopes - (weight * expit(-odds)) @ changes
        return weight @ np.logaddexp(0, -odds) + slopes @ slopes / 2, gradient

    slopes = minimize(loss, np.zeros(len(regions)), jac=True).x
    return [(*at, rounded(slope)) for at, slope in zip(regions, slopes, strict=True)]


def rounded(values: np.ndarray) -> list | float:
    return np.vectorize(lambda value: float(f"{value:.3g}"))(values).tolist()


def main(release: Path, held_out: Path) -> None:
    tumours, karyotypes = read_tumours(release, held_out)
    fits = (fit(tumours, karyotypes) for fit in (total_classes, fit_regions, allelic_classes))
    learnt = Learnt(len(tumours), *fits)
    PRIOR_FILE.write_bytes(msgspec.json.encode(learnt).replace(b"},{", b"},\n{") + b"\n")
    print(f"{PRIOR_FILE.name}: {len(tumours)} tumours")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
