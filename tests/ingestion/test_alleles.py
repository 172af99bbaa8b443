"""Each sample gets its own alleles, from every format that has them."""

import subprocess

import numpy as np
import pandas as pd
import pytest

from cghflow.model.files import InputFile
from cghflow.pipeline.inputs import as_paths
from tests.ingestion import writers
from tests.ingestion.snp_tables import PLACES, SIZE, A, B, assert_alleles, read, rows
from tests.ingestion.test_saved_forms import FORMS
from tests.ingestion.writers import AGILENT_COLUMNS, codes, only, read_table, refusal, save
from tests.support import program, shared


def places(*headings):
    return dict(zip(headings, PLACES.values(), strict=True))


def wide(ratio, allele, names=("S1.1", "S11"), where=PLACES):
    """The alleles stand in the other order, so that only their names can pair them."""
    columns = [(ratio, 0, A.log2), (ratio, 1, B.log2), (allele, 1, B.baf), (allele, 0, A.baf)]
    return rows({form.format(names[n]): values for form, n, values in columns}, where)


def long(where, *headings):
    one, two = (
        rows(zip(headings, ([name] * SIZE, each.baf, each.log2), strict=True), where)
        for name, each in (("S1.1", A), ("S11", B))
    )
    return one + two[1:]


ILLUMINA = places("SNP Name", "Chr", "Position")
TABLES = {
    "suffixes": wide("{}.log2", "{}.baf"),
    "bare ratios": wide("{}", "{}_BAF"),
    "prefixes": wide("LRR {}", "BAF {}"),
    "long": long(PLACES, "sample", "baf", "log2"),
    "Illumina": [
        ["[Header]"],
        ["[Data]"],
        *long(ILLUMINA, "Sample ID", "B Allele Freq", "Log R Ratio"),
    ],
    "PennCNV": wide("{}.Log R Ratio", "{}.B Allele Freq", where=places("Name", "Chr", "Position")),
    "ChAS": wide(
        "Log2Ratio ({}.OSCHP)",
        "BAF ({}.OSCHP)",
        where=places("ProbeSetName", "Chromosome", "Position"),
    ),
    "bcftools": wide("[4]{}:LRR", "[5]{}:BAF", where=places("# [1]ID", "[2]CHROM", "[3]POS")),
}


@pytest.mark.parametrize("form", ["clean", "decimal commas", "quotes"])
@pytest.mark.parametrize("kind", TABLES)
def test_each_sample_has_its_own(tmp_path, kind, form):
    samples = read_table(tmp_path, FORMS[form](TABLES[kind]))
    assert [sample.name for sample in samples] == ["S1.1", "S11"]
    for sample, truth in zip(samples, (A, B), strict=True):
        assert_alleles(sample, baf=truth.baf)
        assert sample.hybridizations[0].log2.tolist() == truth.log2.tolist()
        assert sample.hybridizations[0].source.snp_array
        assert not {"columns_ignored", "alleles_ignored"} & codes(sample).keys()


@pytest.mark.parametrize(
    "table",
    [
        rows({"log2": A.log2, "fitted": A.log2, "baf": A.baf}),
        rows({"S1": A.log2, "B-allele frequency (%)": A.baf * 100}),
        rows({"gene": ["-"] * SIZE, "log2": A.log2, "baf": A.baf}, places("id", "chrom", "start")),
        rows(
            {"AMPCH1": [900] * SIZE, "AMPCH2": [300] * SIZE, "LOG R RATIO": B.log2}
            | {"PROCESSED LOG R RATIO": A.log2, "B ALLELE FREQUENCY": A.baf}
        ),
    ],
    ids=["probes.tsv", "percent", "annotated", "BlueFuse"],
)
def test_a_lone_sample_has_the_lone_column(tmp_path, table):
    sample = only(read_table(tmp_path, table))
    assert_alleles(sample, baf=A.baf)
    assert sample.hybridizations[0].log2.tolist() == A.log2.tolist()


def test_a_data_frame(tmp_path):
    frame = pd.DataFrame(PLACES | {"log2": A.log2, "baf": A.baf})
    assert_alleles(only(read(InputFile.at(*as_paths(frame, tmp_path)))), baf=A.baf)


@pytest.mark.parametrize(
    "columns", [{"VALUE": A.log2}, {"VALUE": ["AB"] * SIZE, "Log R Ratio": A.log2}]
)
def test_geo_samples_have_alleles_and_platforms_have_none(tmp_path, columns):
    def soft(**alleles):
        return [
            *(["^PLATFORM = GPL1"], ["!platform_table_begin"]),
            *rows({"BAF": B.baf}, places("ID", "chr", "pos")),
            *(["!platform_table_end"], ["^SAMPLE = GSM1"], ["!sample_table_begin"]),
            *rows(columns | alleles, {"ID_REF": PLACES["probe"]}),
            ["!sample_table_end"],
        ]

    assert_alleles(only(read_table(tmp_path, soft(B_Allele_Freq=A.baf))), baf=A.baf)
    assert_alleles(only(read_table(tmp_path, soft())))


def test_what_bcftools_writes(tmp_path):
    head = ["##fileformat=VCFv4.2", *(f"##contig=<ID={n}>" for n in range(1, 7))]
    head += [f'##FORMAT=<ID={n},Number=1,Type=Float,Description="">' for n in ("BAF", "LRR")]
    head += ["#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT S1 S2".replace(" ", "\t")]
    body = (
        f"{c}\t{p}\t.\tA\tC\t.\t.\t.\tBAF:LRR\t{a}:{x}\t{b}:{y}"
        for _, c, p, a, x, b, y in rows(enumerate((A.baf, A.log2, B.baf, B.log2)))[1:]
    )
    vcf = save(tmp_path, "a.vcf", "\n".join([*head, *body, ""]))
    query = [program("bcftools"), "query", "-H", "-f", r"%CHROM\t%POS\t%ID[\t%BAF\t%LRR]\n"]
    one, two = read_table(tmp_path, subprocess.check_output([*query, vcf.path]))
    assert (one.name, two.name) == ("S1", "S2")
    assert_alleles(one, baf=A.baf)
    assert_alleles(two, baf=B.baf)
    assert one.hybridizations[0].probe[0].as_py() == "1:1000003"


def test_affymetrix_differences_go_to_their_samples(tmp_path):
    columns = {"Log2Ratio (a.cyhd.cychp)": A.log2, "Log2Ratio (b.cyhd.cychp)": B.log2}
    columns["AllelePeaks (b.cyhd.cychp)"] = 1 - 2 * B.baf
    a, b = read_table(tmp_path, rows(columns, places("ProbeSetName", "Chromosome", "Position")))
    assert_alleles(a)
    assert_alleles(b, allele_difference=1 - 2 * B.baf)


@pytest.mark.parametrize("options", [{}, {"value_columns": ("S2",)}])
def test_a_column_of_no_known_sample_is_left_out(tmp_path, options):
    samples = read_table(tmp_path, rows({"S1": A.log2, "S2": B.log2, "BAF": A.baf}), **options)
    assert samples[-1].name == "S2"
    for sample in samples:
        assert_alleles(sample)
        assert codes(sample)["alleles_ignored"] == "warning"


def test_normal_baf_is_of_the_sample_called_normal_if_there_is_one(tmp_path):
    columns = {"tumour.log2": A.log2, "tumour.baf": A.baf, "normal.baf": A.germline}
    assert_alleles(only(read_table(tmp_path, rows(columns))), baf=A.baf, normal_baf=A.germline)
    tumour, normal = read_table(tmp_path, rows(columns | {"normal.log2": B.log2}))
    assert_alleles(tumour, baf=A.baf)
    assert_alleles(normal, baf=A.germline)


def test_a_normals_alleles_alone_are_none(tmp_path):
    assert_alleles(only(read_table(tmp_path, rows({"log2": A.log2, "normal_baf": A.germline}))))


def test_a_sample_may_be_named_after_the_baf_complex(tmp_path):
    samples = read_table(tmp_path, rows({"KO": A.log2, "BAF_KO": B.log2}))
    assert [sample.name for sample in samples] == ["KO", "BAF_KO"]
    assert_alleles(samples[0])


@pytest.mark.parametrize("unit", [1, 100])
def test_overshoot_is_clipped_and_codes_are_missing(tmp_path, unit):
    written, expected = A.baf * unit, A.baf.copy()
    written[:4], expected[:4] = [-0.06 * unit, 1.2 * unit, -1, 999], [0, 1, np.nan, np.nan]
    if unit == 1:
        written[300:], expected[300:] = 2, np.nan
    assert_alleles(only(read_table(tmp_path, rows({"log2": A.log2, "baf": written}))), baf=expected)


@pytest.mark.parametrize("cell", ["NA", "", 2, 0])
def test_a_column_without_values_is_none(tmp_path, cell):
    sample = only(read_table(tmp_path, rows({"log2": A.log2, "baf": [cell] * SIZE})))
    assert_alleles(sample)
    assert not sample.hybridizations[0].source.snp_array


def test_a_probe_map_marks_intensity_only_probes_and_gives_no_alleles(tmp_path):
    names = {"SNP Name": ["cnvi0001", *PLACES["probe"][1:]]}
    marks = {"Intensity Only": [0, 1] + [0] * (SIZE - 2), "BAF": B.baf}
    probe_map = save(tmp_path, "map.txt", rows(marks, ILLUMINA | names))
    report = rows({"Log R Ratio": A.log2, "B Allele Freq": A.baf}, names)
    sample = only(read_table(tmp_path, report, probe_map=probe_map))
    assert_alleles(sample, baf=[np.nan, np.nan, *A.baf[2:]])


@pytest.mark.parametrize("scale", [None, "ratio", "copy-number", "log2"])
@pytest.mark.parametrize("values", [A.baf, 0.5 + A.log2 / 3], ids=["all", "heterozygous"])
def test_frequencies_are_never_analysed_as_ratios(tmp_path, scale, values):
    assert "allele frequencies" in refusal(read_table(tmp_path, rows({"S1": values}), scale=scale))


def test_ratios_that_start_within_a_gain_are_no_frequencies(tmp_path):
    gained = A.log2 + 0.5 * (np.arange(SIZE) < 400)
    assert only(read_table(tmp_path, rows({"S1": gained}))).name == "S1"


@pytest.mark.parametrize(
    ("path", "variable", "counts"),
    [
        ("truth/penncnv-trio/trio.tsv.gz", "baf", [93120, 93126, 93124]),
        ("data/affymetrix-rcgh/Affy_snp6_cnchp.txt.bz2", "allele_difference", [18056]),
        ("data/affymetrix-rcgh/oncoscan.tsv.bz2", "baf", [982]),
        ("cases/files/bcftools_query.tsv.gz", "baf", [2489]),
        ("cases/files/bluefuse_cytosnp.txt.gz", "baf", [11447]),
    ],
)
def test_other_peoples_files(path, variable, counts):
    found = (getattr(s.hybridizations[0], variable) for s in read(InputFile.at(shared(path))))
    assert [np.isfinite(values).sum() for values in found] == counts


SNP_NAMES = [f"A_20_P{n:08d}" for n in range(100)] + PLACES["probe"][100:]
NUMBERS = list(range(1, SIZE + 1))
MATRIX = [
    ["!series_matrix_table_begin"],
    *rows({"GSM1": A.log2}, {"ID_REF": NUMBERS}),
    ["!series_matrix_table_end"],
]


@pytest.mark.parametrize(
    ("table", "probe_map"),
    [
        (rows({"log2": A.log2}, PLACES | {"probe": SNP_NAMES}), None),
        (rows({"log2": A.log2, "ControlType": [-15000] * 100 + [0] * (SIZE - 100)}), None),
        (rows({"log2": A.log2}, {"probe": SNP_NAMES}), rows({}, keep=slice(100, None))),
        (MATRIX, rows({"SPOT_ID": SNP_NAMES}, places("ID", "chr", "pos") | {"ID": NUMBERS})),
    ],
    ids=["names", "type", "not in the map", "named by the map"],
)
def test_agilents_snp_probes_are_left_out(tmp_path, table, probe_map):
    probe_map = probe_map and save(tmp_path, "map.txt", probe_map)
    sample = only(read_table(tmp_path, table, probe_map=probe_map))
    assert sample.hybridizations[0].source.dropped == {"snp_probe": 100}
    assert codes(sample)["snp_probes_left_out"] == "note"


def test_snp_probes_of_a_scan_are_no_controls(tmp_path):
    array = writers.agilent()
    array.files["a.txt"][10][AGILENT_COLUMNS.index("ControlType")] = -15000
    assert writers.spots_of(writers.read_array(tmp_path, array)).source.dropped == {"snp_probe": 1}
