"""Choices in simulation."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from cghflow.model.files import InputFile

Condition = Literal["normal", "noisy", "nonlinear", "s-shaped"]
FileFormat = Literal["agilent", "intensities", "ratios"]


@dataclass(frozen=True, kw_only=True)
class SimulationParameters:
    arrays: Annotated[int, Meta(ge=1, le=999, description="How many arrays to simulate.")] = 4
    probes: Annotated[int, Meta(ge=100, le=5_000_000, description="Probes per array.")] = 60_000
    seed: Annotated[
        int, Meta(ge=0, lt=2**31, description="The same seed gives the same files.")
    ] = 0
    design_seed: Annotated[
        int, Meta(ge=0, lt=2**31, description="Batches that share this share their probes.")
    ] = 0
    genome: Annotated[str, Meta(description="Build of the positions.")] = "hg19"
    format: Annotated[
        FileFormat,
        Meta(description="Feature Extraction files, or tables of intensities or of log2 ratios."),
    ] = "agilent"
    model: Annotated[
        Literal["tumour", "markov", "flat"],
        Meta(
            description="Copy number: arm-level events and focal ones at cancer genes, the Markov "
            "chain of Chen et al., or no change."
        ),
    ] = "tumour"
    train: Annotated[
        InputFile | None,
        Meta(description="Use the Markov model, trained on the array in this file."),
    ] = None
    train_sample: Annotated[
        str | None, Meta(description="The sample to train on, if the file has several.")
    ] = None
    altered: Annotated[
        float, Meta(ge=0, le=0.9, description="Share of a tumour's genome that is altered.")
    ] = 0.25
    gain_share: Annotated[
        float, Meta(ge=0, le=1, description="Share of a tumour's altered arms that are gained.")
    ] = 0.65
    purity: Annotated[float, Meta(gt=0, le=1, description="Share of tumour cells.")] = 0.8
    condition: Annotated[
        Condition,
        Meta(
            description="Little noise and a linear dye bias; much noise; a bias that is curved at "
            "low intensity; or one that is S-shaped."
        ),
    ] = "normal"
    dye_bias: Annotated[
        float,
        Meta(ge=-1.2, le=1.2, description="Rise of the bias from dim to bright probes, in log2."),
    ] = 0.6
    waves: Annotated[
        float, Meta(ge=0, le=1, description="Sd of the waves that follow GC content, in log2.")
    ] = 0.03
    outliers: Annotated[
        float, Meta(ge=0, le=0.2, description="Share of spots with a wild ratio.")
    ] = 0.002
    slide_bias: Annotated[
        float, Meta(ge=0, le=2, description="Height of a trend and a patch on the slide, in log2.")
    ] = 0.0
    spacing: Annotated[
        Literal["uneven", "even"], Meta(description="How probes are spread along the genome.")
    ] = "uneven"
