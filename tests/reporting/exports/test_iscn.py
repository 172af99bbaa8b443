import numpy as np
import pytest
from msgspec.structs import replace

from cghflow.annotation.bands import cytobands
from cghflow.model.analysis import Analysis, AnnotatedCall
from cghflow.model.fit import Call, Fit, Segments, Sexes
from cghflow.model.profile import Profile
from cghflow.model.quality import Quality
from cghflow.references.builds import load_genome
from cghflow.reporting.exports.iscn import iscn_string
from cghflow.reporting.exports.subject import NotExportable, Subject


def call(chromosome, copies, start=1, end=2, **fields):
    kind = "gain" if copies > fields.get("expected_copies", 2) else "loss"
    return Call(
        chromosome=chromosome,
        start=start,
        end=end,
        outer_start=start,
        outer_end=end,
        first_probe=0,
        probes=9,
        log2=0.0,
        q_value=0.0,
        copy_number=copies,
        **{"call": kind, "extent": "chromosome" if end == 2 else "focal"} | fields,
    )


def subject(calls, sex="female", build="hg19", chromosomes=range(1, 25)):
    genome, codes = load_genome(build), np.array(chromosomes, dtype=np.int32)
    profile = Profile(codes, np.ones(codes.size, dtype=np.int64), np.zeros(codes.size))
    segments = Segments(profile.bounds(), profile.log2)
    analysis = Analysis(
        fit=Fit(
            method="cbs",
            fitted=profile.log2,
            segments=segments,
            calls=calls,
            sexes=Sexes(sample=sex),
        ),
        calls=[
            AnnotatedCall(call=each, cytoband=band)
            for each, band in zip(calls, cytobands(calls, genome.bands), strict=True)
        ],
        genes=None,
        quality=Quality(verdict="pass", profile="", metrics=(), findings=()),
    )
    return Subject("s", profile, analysis, genome)


Q12 = 34817422, 36243028


@pytest.mark.parametrize(
    ("calls", "facts", "expected"),
    [
        ([], {}, "arr(X,1-22)x2"),
        ([], {"sex": "male"}, "arr(X,Y)x1,(1-22)x2"),
        ([], {"sex": None}, "arr(1-22)x2"),
        ([], {"chromosomes": [7, 8, 9, 17]}, "arr(7-9,17)x2"),
        ([call(17, 2.9, *Q12)], {}, "arr[GRCh37] 17q12(34817422_36243028)x3"),
        ([call(17, 3.5, *Q12)], {}, "arr[GRCh37] 17q12(34817422_36243028)x3~4"),
        ([call(17, 9, *Q12, call="amplification")], {}, "arr[GRCh37] 17q12(34817422_36243028)amp"),
        ([call(17, 0.4, *Q12, call="deep_deletion")], {}, "arr[GRCh37] 17q12(34817422_36243028)x0"),
        (
            [call(21, 3), call(2, 1.1, 107132950, 110427254)],
            {},
            "arr[GRCh37] 2q12.2q13(107132950_110427254)x1,(21)x3",
        ),
        (
            [call(23, 1.4, 168546, 155233730, cell_fraction=0.6)],
            {"build": "hg38"},
            "arr[GRCh38] Xp22.33q28(168546_155233730)x1[0.6]",
        ),
        ([call(21, 3), call(18, 3), call(23, 1)], {}, "arr(X)x1,(18,21)x3"),
        ([call(23, 2, expected_copies=1)], {"sex": "male"}, "arr(X)x2,(Y)x1"),
    ],
)
def test_strings(calls, facts, expected):
    assert iscn_string(subject(calls, **facts)) == expected


def test_a_failed_array_is_never_called_normal():
    normal = subject([])
    failed = replace(normal.analysis, quality=replace(normal.analysis.quality, verdict="fail"))
    with pytest.raises(NotExportable, match="failed QC"):
        iscn_string(normal._replace(analysis=failed))
