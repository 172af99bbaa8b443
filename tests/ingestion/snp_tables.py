"""Made-up people on a small SNP array, and tables of them."""

from dataclasses import dataclass

import numpy as np

from cghflow.ingestion.parameters import IngestionParameters
from cghflow.ingestion.stage import ingest
from cghflow.model.raw import RawSample
from tests.ingestion.writers import save

SIZE = 1200
PLACES = {
    "probe": [f"rs{n + 1}" for n in range(SIZE)],
    "chr": [1 + n // 200 for n in range(SIZE)],
    "pos": [1_000_003 + 400_000 * (n % 200) for n in range(SIZE)],
}


@dataclass(frozen=True)
class Person:
    log2: np.ndarray
    baf: np.ndarray
    germline: np.ndarray


def person(seed, loh=True):
    """With `loh`, the tumour has one allele of chromosomes 5 and 6 in 80% of its DNA."""
    random = np.random.default_rng(seed)
    genotype = random.choice([0, 0.5, 1], SIZE)
    lost = loh & (genotype == 0.5) & (np.arange(SIZE) >= 800)
    tumour = np.where(lost, random.choice([0.1, 0.9], SIZE), genotype)
    measured = (np.clip(b + random.normal(0, 0.02, SIZE), 0, 1) for b in (tumour, genotype))
    return Person(random.normal(0, 0.15, SIZE).round(4), *(b.round(4) for b in measured))


A, B = person(1), person(2)


def rows(columns, places=PLACES, keep=slice(None)):
    """`columns` is a dict, or pairs of a heading and values."""
    pairs = [*places.items(), *(columns.items() if isinstance(columns, dict) else columns)]
    body = list(zip(*(np.asarray(values).tolist() for _, values in pairs), strict=True))
    return [[heading for heading, _ in pairs], *map(list, body[keep])]


def ascat(folder, name, **columns):
    """As R writes it, without a heading above the probes' names."""
    places = dict(zip(("probe", "chrs", "pos"), PLACES.values(), strict=True))
    header, *body = rows(columns, places)
    folder.mkdir(exist_ok=True)
    return save(folder, name, [header[1:], *body])


def read(*files, **options):
    return list(ingest(files, IngestionParameters(**options)))


def assert_alleles(sample, **expected):
    """It has these variables and no others."""
    assert isinstance(sample, RawSample), sample
    found = sample.hybridizations[0].variables()
    assert found.keys() == expected.keys()
    for name, values in expected.items():
        np.testing.assert_allclose(found[name], values, atol=1e-9, err_msg=name)
