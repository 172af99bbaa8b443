"""What normalization and centralization yield."""

from msgspec import Struct

from cghflow.model.arrays import Strings
from cghflow.model.centring import Centring
from cghflow.model.chromosomes import UNPLACED
from cghflow.model.findings import Finding
from cghflow.model.karyotype import SampleModel
from cghflow.model.normalization import Normalization
from cghflow.model.profile import Profile
from cghflow.model.raw import Source


class Sample(Struct, frozen=True, kw_only=True):
    """One log2 ratio per probe, replicates merged, in genome order."""

    name: str
    genome: str | None = None
    genome_source: str | None = None
    probe: Strings
    profile: Profile
    sources: tuple[Source, ...] = ()
    """One per hybridization, as is `normalizations`."""
    normalizations: tuple[Normalization, ...] = ()
    centring: Centring | None = None
    """Set by centralization, which also subtracts its offset from the profile."""
    model: SampleModel | None = None
    """Set by centralization too."""
    findings: tuple[Finding, ...] = ()

    @property
    def snp_array(self) -> bool:
        return any(source.snp_array for source in self.sources)

    @property
    def has_positions(self) -> bool:
        """False if the input gave only the order of its probes."""
        ranked = any(source.position_unit == "rank" for source in self.sources)
        return not ranked and bool(self.profile.chromosome[0] != UNPLACED)
