import csv
import gzip
from collections import defaultdict

import pytest

from cghflow.model.chromosomes import chromosome_code
from cghflow.model.errors import InputError
from cghflow.references.builds import BUILDS, cancer_genes, canonical_build, load_genome
from tests.support import shared


def table(name):
    """An independent copy of the same public facts, with 1-based positions."""
    with gzip.open(shared(f"genome/{name}.tsv.gz"), "rt") as stream:
        rows = list(csv.DictReader(stream, delimiter="\t"))
    for row in rows:
        if "start" in row:
            row["place"] = chromosome_code(row["chrom"]), int(row["start"]) + 1, int(row["end"])
    return rows


def test_names_of_builds():
    names = ["GRCh37", "grch38.p14", "NCBI36", "HG19", "mm10", "canFam3.1"]
    assert list(map(canonical_build, names)) == ["hg19", "hg38", "hg18", "hg19", *names[4:]]
    assert load_genome("NCBI35").name == "hg17"
    with pytest.raises(InputError, match=r"'mm10' is unknown.*hg38.*cghflow reference add"):
        load_genome("mm10")


@pytest.mark.parametrize("build", BUILDS)
def test_bands_lengths_and_centromeres(build):
    genome = load_genome(build)
    expected = sorted((*r["place"], r["band"], r["stain"]) for r in table(f"cytobands_{build}"))
    assert [(b.chromosome, b.start, b.end, b.name, b.stain) for b in genome.bands] == expected
    rows = {chromosome_code(r["chrom"]): r for r in table("chromosomes") if r["build"] == build}
    assert genome.lengths == {code: int(row["length"]) for code, row in rows.items()}
    assert genome.centromeres == {code: int(row["p_arm_end"]) for code, row in rows.items()}


@pytest.mark.parametrize(("build", "share"), [("hg18", 0.98), ("hg19", 0.995), ("hg38", 0.995)])
def test_genes_and_pseudoautosomal_regions(build, share):
    genome = load_genome(build)
    genes, loci = genome.genes, defaultdict(list)
    columns = genes.chromosome.tolist(), genes.start.tolist(), genes.end.tolist()
    for symbol, *place in zip(genes.symbol.to_pylist(), *columns, strict=True):
        loci[symbol].append(place)
    coding = [row for row in table(f"genes_{build}") if row["gene_type"] == "protein-coding"]
    agreeing = sum(
        any(c == chromosome and s <= end and e >= start for c, s, e in loci.get(symbol, ()))
        for symbol, (chromosome, start, end) in ((row["symbol"], row["place"]) for row in coding)
    )
    assert agreeing >= share * len(coding)
    assert cancer_genes().keys() - loci.keys() <= (
        {"MIR17HG", "ZBTB7B"} if build == "hg18" else set()
    )
    assert list(genome.pseudoautosomal) == [r["place"] for r in table("par") if r["build"] == build]


def test_the_classic_drivers_have_their_roles():
    roles = cancer_genes()
    assert len(roles) >= 300
    amplified = "MYCN MDM2 MDM4 CCND1 CCNE1 CDK4 CDK6 EGFR ERBB2 MET MYC PDGFRA FGFR1 TERT"
    deleted = "CDKN2A CDKN2B PTEN RB1 TP53 SMAD4 NF1 SMARCB1 SMARCA4 KEAP1 BRCA2 IKZF1 VHL"
    assert {roles[symbol] for symbol in amplified.split()} == {"oncogene"}
    assert {roles[symbol] for symbol in deleted.split()} == {"tumour_suppressor"}


def test_roles_rarely_contradict_an_independent_list():
    theirs = {r["symbol"]: r["role"] for r in table("cancer_genes") if r["tier"] == "1"}
    opposite = {"oncogene": "tsg", "tumour_suppressor": "oncogene", "both": None}
    common = theirs.keys() & cancer_genes().keys()
    assert len(common) > 250
    assert sum(theirs[s] == opposite[cancer_genes()[s]] for s in common) <= 0.02 * len(common)
