"""What the user can say about the input files."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from cghflow.model.files import InputFile
from cghflow.model.parameters import ReferenceParameters


@dataclass(frozen=True, kw_only=True)
class IngestionParameters(ReferenceParameters):
    genome: Annotated[
        str | None, Meta(description="Build of the positions, such as hg19. Never guessed.")
    ] = None
    samples: Annotated[
        tuple[str, ...], Meta(description="Analyse only this sample of a table.")
    ] = ()
    test_dye: Annotated[
        Literal["cy5", "cy3"] | None,
        Meta(description="Dye of the test DNA. Default: as the file's header says, else cy5."),
    ] = None
    replicate_dyes: Annotated[
        tuple[Literal["cy5", "cy3"], ...],
        Meta(description="Combine the arrays into one sample: the test dye of each, in order."),
    ] = ()
    probe_map: Annotated[
        InputFile | None, Meta(description="Table that supplies or replaces probe positions.")
    ] = None
    position_unit: Annotated[
        Literal["bp", "kb", "mb"] | None, Meta(description="Unit of the positions.")
    ] = None
    scale: Annotated[
        Literal["log2", "log10", "ln", "ratio", "copy-number"] | None,
        Meta(description="What the values of a ratio table are."),
    ] = None
