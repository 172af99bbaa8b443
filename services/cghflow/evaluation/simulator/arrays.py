"""One simulated hybridization, in memory."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from cghflow.centralization.parameters import CentralizationParameters
from cghflow.centralization.stage import centralize
from cghflow.evaluation.simulator import markov
from cghflow.evaluation.simulator.design import Design, make_design
from cghflow.evaluation.simulator.intensities import DEPOSITION_SD, NOISE, DyeResponse, scan
from cghflow.evaluation.simulator.karyotype import Karyotype, paint, stretch_of, true_log2, tumour
from cghflow.evaluation.simulator.parameters import SimulationParameters
from cghflow.ingestion.parameters import IngestionParameters
from cghflow.ingestion.stage import ingest
from cghflow.model.arrays import Floats
from cghflow.model.arrow import as_arrow
from cghflow.model.chromosomes import UNPLACED
from cghflow.model.errors import InputError
from cghflow.model.files import InputFile
from cghflow.model.genome import Genome
from cghflow.model.raw import RawSample, Source, Spots, Unreadable
from cghflow.normalization.parameters import NormalizationParameters
from cghflow.normalization.stage import normalize


@dataclass(frozen=True)
class SimulatedArray:
    """Values are per probe of the design, in genome order."""

    name: str
    number: int
    parameters: SimulationParameters
    design: Design
    karyotype: Karyotype
    response: DyeResponse
    truth: Floats
    """The log2 ratio that a perfect array would read."""
    brightness: Floats
    """The log2 reference signal without noise."""
    test: Floats
    reference: Floats

    @property
    def usable(self) -> np.ndarray:
        return (self.test > 0) & (self.reference > 0)

    def raw(self, *, slide: bool = True, gc: bool = False) -> RawSample:
        """The `usable` probes, as ingestion would yield them."""
        design, keep = self.design, self.usable
        row, column = np.divmod(design.spot[keep].astype(np.int32), design.columns)
        spots = Spots(
            source=Source(format="simulated", rows=keep.size),
            probe=design.probe.filter(as_arrow(keep)),
            chromosome=design.chromosome[keep],
            position=design.position[keep],
            test=self.test[keep],
            reference=self.reference[keep],
            row=row if slide else None,
            column=column if slide else None,
            gc=design.gc[keep] if gc else None,
        )
        return RawSample(
            name=self.name, genome=design.genome.name, genome_source="user", hybridizations=(spots,)
        )


def simulate_array(
    parameters: SimulationParameters, number: int = 1, karyotype: Karyotype | None = None
) -> SimulatedArray:
    """Array `number` of the batch. Its karyotype, unless given, is the same at every density."""
    design = make_design(
        parameters.genome, parameters.probes, parameters.spacing == "uneven", parameters.design_seed
    )
    # Normal arrays must not repeat the noise of the tumours that they are a panel for.
    kind = 3 if parameters.model == "flat" else 1
    genetics, rng = np.random.default_rng([parameters.seed, number, kind]).spawn(2)
    karyotype = karyotype or _draw_karyotype(parameters, design.genome, genetics)
    stretch = stretch_of(karyotype, design.chromosome, design.position)
    truth = true_log2(karyotype, parameters.purity)[stretch]

    response = DyeResponse(parameters.condition, parameters.dye_bias, rng.uniform(-0.5, 0.5))
    brightness = design.amount + rng.normal(0, 0.25) + rng.normal(0, DEPOSITION_SD, truth.size)
    test = response(brightness + truth + parameters.waves * design.wave)
    wild = np.flatnonzero(rng.random(truth.size) < parameters.outliers)
    test[wild] += rng.choice([-1, 1], wild.size) * rng.uniform(0.8, 3, wild.size)
    if parameters.slide_bias:
        test += parameters.slide_bias * _slide_artefact(design, rng)
    noise = NOISE[parameters.condition]
    return SimulatedArray(
        name=f"{'normal' if parameters.model == 'flat' else 'tumour'}-{number:02}",
        number=number,
        parameters=parameters,
        design=design,
        karyotype=karyotype,
        response=response,
        truth=truth,
        brightness=brightness,
        test=scan(test, noise, rng),
        reference=scan(brightness, noise, rng),
    )


def _draw_karyotype(
    parameters: SimulationParameters, genome: Genome, rng: np.random.Generator
) -> Karyotype:
    if parameters.train:
        if parameters.model == "flat":
            raise InputError("A flat array cannot be trained. Leave out --train or --model.")
        return _trained_model(parameters.train, parameters.train_sample).draw(genome, rng)
    if parameters.train_sample:
        raise InputError("--train-sample needs --train, the file that holds the sample.")
    if parameters.model == "markov":
        return markov.published_model(genome).draw(genome, rng)
    if parameters.model == "flat":
        return paint(genome, [])
    return tumour(genome, parameters.altered, parameters.gain_share, rng)


@lru_cache(maxsize=1)
def _trained_model(file: InputFile, sample: str | None) -> markov.MarkovModel:
    found = ingest((file,), IngestionParameters(samples=(sample,) if sample else ()))
    raw, other = next(found), next(found, None)
    if other is not None:
        raise InputError(
            f"{file.name} holds several samples. Name one, such as --train-sample {raw.name}."
        )
    if isinstance(raw, Unreadable):
        raise InputError(raw.message)
    normalized = normalize(raw, NormalizationParameters())
    if normalized.profile.chromosome[-1] == UNPLACED:
        raise InputError(f"{file.name} names no chromosomes. Train on a file with positions.")
    return markov.train(centralize(normalized, CentralizationParameters()).profile)


def _slide_artefact(design: Design, rng: np.random.Generator) -> Floats:
    """A trend across the slide and a round patch with a sharp edge, each of height 1."""
    row, column = np.divmod(design.spot, design.columns)
    y, x = row / row.max() - 0.5, column / column.max() - 0.5
    angle = rng.uniform(0, 2 * np.pi)
    centre_y, centre_x = rng.uniform(-0.4, 0.4, 2)
    patch = np.hypot(y - centre_y, x - centre_x) < 0.15
    artefact = np.cos(angle) * x + np.sin(angle) * y + rng.choice([-1, 1]) * patch
    return artefact - artefact.mean()
