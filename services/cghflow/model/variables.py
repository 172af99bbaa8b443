"""What an input may say of each probe, beside its place and its signal.

A field of `ProbeVariables` is read from any table that has one of its headings, and unless it is
a sample's own also from a probe map. From there it follows its probe through every stage, artifact
and message, and into probes.tsv.
"""

from typing import Annotated, NamedTuple

import msgspec

from cghflow.model.arrays import Floats

OVERSHOOT = 0.25
"""Unclipped noise takes a frequency this far past 0 or 1. Further out lie codes for no SNP."""


class Variable(NamedTuple):
    description: str
    headings: tuple[str, ...]
    """In small letters without punctuation, the best first."""
    fraction: bool = False
    """From 0 to 1. A file may give it in percent."""
    in_results: bool = True
    of_sample: bool = False
    """Measured in each sample, so its heading may also name one: `S1.baf`."""


class ProbeVariables(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    gc: Annotated[
        Floats | None,
        Variable(
            "GC fraction from 0 to 1; NaN where unknown.",
            ("gc", "gccontent", "gcfraction", "gcpercent", "percentgc", "pctgc", "gcpct"),
            fraction=True,
            in_results=False,
        ),
    ] = None
    end: Annotated[
        Floats | None,
        Variable(
            "The last base of a clone or a bin; NaN where unknown.",
            ("end", "chromend", "chrend", "endpos", "posend", "endposition", "probeend", "stop"),
            in_results=False,
        ),
    ] = None
    baf: Annotated[
        Floats | None,
        Variable(
            "B-allele frequency from 0 to 1; NaN where the probe is no SNP.",
            ("baf", "ballelefreq", "ballelefrequency"),
            fraction=True,
            of_sample=True,
        ),
    ] = None
    normal_baf: Annotated[
        Floats | None,
        Variable(
            "B-allele frequency in the same person's normal DNA; NaN where unknown.",
            ("normalbaf", "germlinebaf"),
            fraction=True,
            in_results=False,
            of_sample=True,
        ),
    ] = None
    allele_difference: Annotated[
        Floats | None,
        Variable(
            "Affymetrix's A less B, about 1 for AA and -1 for BB. Normalization turns it into baf.",
            ("alleledifference", "allelicdifference", "allelepeaks"),
            in_results=False,
            of_sample=True,
        ),
    ] = None

    def variables(self) -> dict[str, Floats]:
        """Those that are known."""
        return {name: values for name in VARIABLES if (values := getattr(self, name)) is not None}


VARIABLES: dict[str, Variable] = {
    field.name: field.type.__metadata__[-1] for field in msgspec.structs.fields(ProbeVariables)
}
