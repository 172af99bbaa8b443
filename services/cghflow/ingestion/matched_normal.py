"""The alleles of the same person's normal DNA, laid beside a sample's own."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from cghflow.ingestion.allele_columns import sample_key
from cghflow.ingestion.frequencies import frequencies_of
from cghflow.ingestion.joining import FEWEST_SHARED, Joiner, taken_at
from cghflow.ingestion.parameters import IngestionParameters
from cghflow.ingestion.reading import Array, Reading
from cghflow.model.errors import InputError
from cghflow.model.files import InputFile
from cghflow.model.findings import Finding

Files = tuple[InputFile, ...]


class MatchedNormal:
    """Reads a normal once for all the samples that have it."""

    def __init__(
        self, parameters: IngestionParameters, arrays_of: Callable[[Files], Iterable[Array]]
    ) -> None:
        self._files, self._name = parameters.matched_normals, parameters.matched_normal_sample
        self._arrays_of, self._joiner = arrays_of, Joiner(parameters)
        self._listed: tuple[Files, list[Array]] | None = None
        self._read: tuple[Array, Reading] | None = None

    def added_to(self, reading: Reading, sample: Array) -> Reading:
        if not self._files and not self._name:
            return reading
        own = frequencies_of(reading.alleles)
        if own is None:
            message = f"{sample.name} has no alleles, so its matched normal was not used."
            finding = Finding("normal_not_used", "warning", message)
            return replace(reading, findings=(*reading.findings, finding))
        try:
            normal = self._find(sample)
            if (normal.name, normal.files[0].sha256) == (sample.name, sample.files[0].sha256):
                return reading  # the normal itself, analysed beside its tumours
            if self._read is None or self._read[0] is not normal:
                self._read = normal, normal.entry.load()
            other, file = self._read[1], normal.files[0].name
            frequencies = frequencies_of(other.alleles)
            if frequencies is None:
                raise InputError(
                    f"{normal.name} in {file} has no alleles. Export it with its B-allele "
                    "frequencies, or name no normal."
                )
            rows = self._joiner.rows(reading.layout, other.layout, (sample.files[0].name, file))
            snps = np.isfinite(own)
            shared, total = np.count_nonzero(rows[snps] >= 0), np.count_nonzero(snps)
            if shared < FEWEST_SHARED * total:
                raise InputError(
                    f"{file} has only {shared:,} of the sample's {total:,} SNPs, by name or by "
                    "place. Give a normal of the same design and build."
                )
        except InputError as error:
            message = f"The matched normal of {sample.name} cannot be used: {error}"
            raise InputError(message) from None
        alleles = reading.alleles | {"normal_baf": taken_at(frequencies, rows)}
        return replace(reading, alleles=alleles)

    def _find(self, sample: Array) -> Array:
        files = self._files or sample.files
        if self._listed is None or self._listed[0] != files:
            self._listed = files, list(self._arrays_of(files))
        arrays, apart = self._listed[1], not set(files) <= set(sample.files)
        if len(arrays) == 1 and self._files:
            return arrays[0]
        wanted = self._name or (sample.name if apart else None)
        found = [a for a in arrays if wanted and wanted in (a.name, a.entry.column)]
        found = found or [a for a in arrays if wanted and sample_key(wanted) == sample_key(a.name)]
        if len(found) == 1:
            return found[0]
        listed = ", ".join(a.name for a in arrays[:10]) + (", ..." if len(arrays) > 10 else "")
        problem = f"no one sample {wanted!r}" if wanted else "several samples"
        raise InputError(
            f"{files[0].name} has {problem}; it has {listed}. Name the normal with "
            "--matched-normal-sample and its file with --matched-normal. In a sheet, give another "
            "row's sample id, a sample of the same table, or a file that exists."
        )
