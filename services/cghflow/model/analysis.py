"""What annotation yields."""

from msgspec import Struct

from cghflow.model.arrays import Codes, Flags, Floats, Integers, Strings
from cghflow.model.fit import Call, Fit
from cghflow.model.genome import Role
from cghflow.model.quality import Quality


class CancerGene(Struct, frozen=True):
    symbol: str
    role: Role
    driver: bool
    """The call goes the way of the role: a gained oncogene or a lost suppressor."""
    flanking: bool = False
    """It lies between the call's inner and outer bounds, where no probe tells."""


class TrackOverlap(Struct, frozen=True):
    track: str
    share: float
    """Of the call's length that the track's regions cover."""
    regions: tuple[str, ...]
    """Their names, the one that covers most first."""


class AnnotatedCall(Struct, frozen=True, kw_only=True):
    call: Call
    cytoband: str = ""
    """`7p11.2` or `10p15.3-q24.2`; empty without a build."""
    genes: tuple[str, ...] = ()
    cancer_genes: tuple[CancerGene, ...] = ()
    """Drivers first."""
    tracks: tuple[TrackOverlap, ...] = ()
    """Only those that it overlaps."""


class GeneValues(Struct, frozen=True, kw_only=True):
    """One row per gene locus, in genome order."""

    gene: Strings
    chromosome: Codes
    start: Integers
    end: Integers
    role: Strings
    """A `Role`, or empty."""
    log2: Floats
    """Of the gene's segment; NaN where the probes do not tell which segment that is."""
    call: Strings
    """A `CallKind`, `neutral`, or empty where `log2` is NaN."""
    probes: Integers
    probe_mean: Floats
    breakpoint: Flags
    """The gene has probes on both sides of one."""


class Analysis(Struct, frozen=True, kw_only=True):
    """One method's result on one sample, annotated."""

    fit: Fit
    calls: tuple[AnnotatedCall, ...]
    """Ranked: the one that matters most comes first."""
    genes: GeneValues | None
    quality: Quality
    top_findings: tuple[str, ...] = ()
    """Such as `ERBB2 amplification`, `+7` and `-10q`."""
    reference_versions: dict[str, str] = {}
    """The gene, band and cancer-gene tables that were used."""
