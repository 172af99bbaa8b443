"""Formats that hold many samples. Samples are added one by one, and their probes are not kept."""

import re
from abc import ABC, abstractmethod

from cghflow.reporting import tsv
from cghflow.reporting.exports.subject import NotExportable, Subject


class Study(ABC):
    def __init__(self, study: str) -> None:
        self._study = study
        self._build: str | None = None
        self._samples: dict[str, tuple[str, str]] = {}
        self._segments: list[tuple[object, ...]] = []

    def add(self, subject: Subject) -> None:
        """Raises NotExportable, after which the study would be incomplete."""
        build = subject.genome.name if subject.genome else "no stated build"
        if self._build not in (None, build):
            raise NotExportable(
                f"{subject.name} is on {build}, but earlier samples are on {self._build}. "
                "Export each build by itself"
            )
        identifier = re.sub(r"^-|[^A-Za-z0-9._-]", "_", subject.name)
        if identifier in self._samples:
            raise NotExportable(
                f"{self._samples[identifier][0]} and {subject.name} would both be {identifier}, "
                "as ids hold only A-Z, digits and ._-. Rename one in a sample sheet"
            )
        self._add(identifier, subject)
        self._build = build
        self._samples[identifier] = subject.name, subject.analysis.quality.verdict

    def files(self) -> dict[str, bytes]:
        rows = ((identifier, *rest, self._build) for identifier, rest in self._samples.items())
        header = ("id", "sample", "qc_verdict", "genome")
        return self._files() | {"samples.tsv": tsv.rows_tsv(header, rows)}

    @abstractmethod
    def _add(self, identifier: str, subject: Subject) -> None: ...

    @abstractmethod
    def _files(self) -> dict[str, bytes]: ...
