"""Alleles that come from another file: ASCAT's tables, and a matched normal."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from cghflow.ingestion.parameters import IngestionParameters
from cghflow.ingestion.stage import group_files
from cghflow.model import codec
from cghflow.model.files import InputFile
from tests.ingestion.snp_tables import PLACES, SIZE, A, B, ascat, assert_alleles, person, read, rows
from tests.ingestion.writers import codes, only, refusal, save
from tests.support import shared


def test_four_tables_in_any_order_give_the_same_tumours(tmp_path):
    files = [
        ascat(tmp_path, "Tumor_LogR.txt", S1=A.log2, S2=B.log2),
        ascat(tmp_path, "Tumor_BAF.txt", S2=B.baf, S1=A.baf),
        ascat(tmp_path, "Germline_LogR.txt", S1=B.log2, S2=A.log2),
        ascat(tmp_path, "Germline_BAF.txt", S1=A.germline, S2=B.germline),
    ]
    one, two = read(*files)
    assert_alleles(one, baf=A.baf, normal_baf=A.germline)
    assert_alleles(two, baf=B.baf, normal_baf=B.germline)
    assert one.hybridizations[0].log2.tolist() == A.log2.tolist()
    assert codes(one)["germline_ratios_left_out"] == "note"
    for order in list(permutations(files))[::5]:
        assert list(map(codec.encode, read(*order))) == [codec.encode(one), codec.encode(two)]
    assert_alleles(read(*files[2:])[0], baf=A.germline)


def test_ascats_example():
    names = ("Germline_BAF", "Tumor_LogR", "Tumor_BAF")
    paths = [shared(f"truth/ascat-example/{name}.tsv.gz") for name in names]
    germline, _, tumour = (pd.read_csv(path, sep="\t") for path in paths)
    samples = read(*map(InputFile.at, paths))
    assert [sample.name for sample in samples] == list(tumour.columns[3:])
    for sample in samples:
        assert_alleles(sample, baf=tumour[sample.name], normal_baf=germline[sample.name])


def test_normals_of_other_names_go_by_their_order(tmp_path):
    _, second = read(
        ascat(tmp_path, "tumour.logR.txt", S1=A.log2, S2=B.log2),
        ascat(tmp_path, "tumour.BAF.txt", S1=A.baf, S2=B.baf),
        ascat(tmp_path, "normal.logR.txt", N1=B.log2, N2=A.log2),
        ascat(tmp_path, "normal.BAF.txt", N1=A.germline, N2=B.germline),
    )
    assert_alleles(second, baf=B.baf, normal_baf=B.germline)
    assert "normal_by_order" in codes(second)


def test_values_tell_the_germline_and_else_names_do(tmp_path):
    def trio(each, name):
        columns = {"x.txt": each.log2, "y.txt": each.baf, name: each.germline}
        return read(*(ascat(tmp_path, name, S1=values) for name, values in columns.items()))

    flat = person(3, loh=False)
    assert_alleles(only(trio(A, "a.txt")), baf=A.baf, normal_baf=A.germline)
    assert_alleles(only(trio(flat, "germline.txt")), baf=flat.baf, normal_baf=flat.germline)
    assert "which is the tumour's" in refusal(trio(flat, "a.txt"))


@pytest.mark.parametrize(
    ("second", "folder", "column"),
    [(("c", "d"), ".", "S2"), (("b_LogR", "b_BAF"), ".", "S1"), (("a_LogR", "a_BAF"), "b", "S1")],
    ids=["by samples", "by file names", "by folders"],
)
def test_several_pairs(tmp_path, second, folder, column):
    a = ascat(tmp_path, "a_LogR", S1=A.log2), ascat(tmp_path, "a_BAF", S1=A.baf)
    b = tuple(
        ascat(tmp_path / folder, name, **{column: values})
        for name, values in zip(second, (B.log2, B.baf), strict=True)
    )
    assert group_files([b[1], a[0], b[0], a[1]], IngestionParameters()) == [a, b]


def test_no_pair_is_guessed(tmp_path):
    ratios = ascat(tmp_path, "a", S1=A.log2), ascat(tmp_path, "b", S1=B.log2)
    for orphan in (ascat(tmp_path, "c", S1=A.baf), ascat(tmp_path, "a_BAF", S9=A.baf)):
        *samples, failure = read(*ratios, orphan)
        assert f"{orphan.name} holds allele frequencies and no ratios" in failure.message
        assert [sample.hybridizations[0].baf for sample in samples] == [None, None]


def test_a_sample_or_probes_that_the_other_table_lacks(tmp_path):
    ratios = ascat(tmp_path, "r.txt", S1=A.log2, S2=B.log2)
    one, two = read(ratios, save(tmp_path, "f.txt", rows({"S1": A.baf}, keep=slice(None, 99, -1))))
    assert_alleles(one, baf=[*[np.nan] * 100, *A.baf[100:]])
    assert_alleles(two)
    assert codes(two)["alleles_missing"] == "warning"
    foreign = save(tmp_path, "f.txt", rows({"S1": A.baf}, ELSEWHERE))
    assert "only 0 of the 1,200 probes" in refusal(read(ratios, foreign))


RENAMED = PLACES | {"probe": [f"kgp{n}" for n in range(SIZE)]}
PARTLY_RENAMED = PLACES | {"probe": ["."] * 100 + PLACES["probe"][100:]}
MOVED = PLACES | {"pos": np.add(PLACES["pos"], 7)}
ELSEWHERE = RENAMED | {"pos": MOVED["pos"]}
NORMAL = {"log2": B.log2, "baf": A.germline}


@pytest.fixture
def tumour(tmp_path):
    return save(tmp_path, "T.txt", rows({"log2": A.log2, "baf": A.baf}))


@pytest.mark.parametrize(
    ("table", "name"),
    [
        (rows(NORMAL, MOVED, keep=slice(None, None, -1)), None),
        (rows(NORMAL, RENAMED, keep=slice(None, None, -1)), None),
        (rows(NORMAL, PARTLY_RENAMED), None),
        (rows({"log2": B.log2, "Allele Difference": 1 - 2 * A.germline}), None),
        (rows({"U": B.germline, "T": A.germline}), None),
        (rows({"M": B.log2, "M.baf": B.baf, "N": B.log2, "N.baf": A.germline}), "N"),
    ],
    ids=["by name", "by place", "by both", "difference", "namesake", "picked"],
)
def test_a_matched_normal(tmp_path, tumour, table, name):
    normal = save(tmp_path, "n.txt", table)
    sample = only(read(tumour, matched_normals=(normal,), matched_normal_sample=name))
    assert_alleles(sample, baf=A.baf, normal_baf=A.germline)


def test_a_normal_in_the_same_table_is_not_its_own(tmp_path):
    columns = {"T": A.log2, "T.baf": A.baf, "N": B.log2, "N.baf": A.germline}
    tumour, normal = read(save(tmp_path, "a.txt", rows(columns)), matched_normal_sample="N")
    assert_alleles(tumour, baf=A.baf, normal_baf=A.germline)
    assert_alleles(normal, baf=A.germline)


@pytest.mark.parametrize(
    ("table", "problem"),
    [
        (rows({"log2": B.log2}), "n in n.txt has no alleles"),
        (rows(NORMAL, ELSEWHERE), "only 0 of the sample's 1,200 SNPs"),
        (rows(NORMAL, keep=slice(100)), "only 100 of"),
        (rows({"U": B.germline, "V": A.germline}), "no one sample 'T'; it has U, V"),
        (b"", "n.txt is empty"),
    ],
    ids=["no alleles", "other design", "few probes", "not found", "empty"],
)
def test_a_normal_that_cannot_be_used(tmp_path, tumour, table, problem):
    message = refusal(read(tumour, matched_normals=(save(tmp_path, "n.txt", table),)))
    assert message.startswith("The matched normal of T cannot be used") and problem in message


def test_a_sample_without_alleles_needs_no_normal(tmp_path):
    file = save(tmp_path, "T.txt", rows({"log2": A.log2}))
    assert codes(only(read(file, matched_normal_sample="blood")))["normal_not_used"] == "warning"
