"""Repeating an analysis from the record in its result.json."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from cghflow.model.errors import InputError
from cghflow.model.files import InputFile
from cghflow.model.raw import RawSample
from cghflow.model.record import Record
from cghflow.pipeline.direct import analyse_sample
from cghflow.pipeline.options import tidy_options
from cghflow.pipeline.parameters import Parameters, check_parameters
from cghflow.pipeline.result import SampleResult
from cghflow.pipeline.stages import ingest
from cghflow.reporting.document import DOCUMENT_FILE, REVISIONS, read_document, reading

# These also hold versions and pictures, which may change while the result stays the same.
_NOT_COMPARED = ("report.html", "analysis.bin")


@dataclass(frozen=True)
class Reproduction:
    sample: str
    compared: list[str]
    differing: list[str]
    changed_versions: list[str]
    revisions: list[str]
    """How the analysis itself has changed since."""


def reproduce(result: SampleResult, find: Callable[[InputFile], InputFile]) -> Reproduction:
    """`find` gives a local copy of each input and side input that the record names."""
    document = result.document
    provenance = document["provenance"]
    record = Record(
        sample=document["summary"]["sample"],
        run_id=provenance["run_id"],
        created=provenance["created"],
        parameters=provenance["parameters"],
        sheet_columns=document["sheet_columns"],
    )
    wanted = provenance["source_sample"]
    with reading(result.name):
        inputs = [InputFile(**file) for file in provenance["inputs"]]
    options = tidy_options(Parameters, record.parameters, lambda file: find(InputFile(**file)))
    parameters = check_parameters(options)
    outcomes, problem = [], f"The inputs hold no sample {wanted!r}."
    # Two columns of a table may have one name, so each of that name is tried.
    for found in ingest(list(map(find, inputs)), parameters):
        if not isinstance(found, RawSample):
            problem = found.message
        elif found.name == wanted:
            outcomes.append(
                _compare(record.sample, result.files, analyse_sample(found, parameters, record))
            )
    if not outcomes:
        raise InputError(problem)
    return min(outcomes, key=lambda outcome: len(outcome.differing))


def _compare(name: str, stored: Mapping[str, bytes], fresh: Mapping[str, bytes]) -> Reproduction:
    def content(files: Mapping[str, bytes], path: str) -> Any:
        if path in files and path.endswith(DOCUMENT_FILE):
            return {**read_document(files, name, path), "provenance": None}
        return files.get(path)

    compared = [path for path in fresh if not path.endswith(_NOT_COMPARED)]
    then, now = (read_document(files, name)["provenance"]["versions"] for files in (stored, fresh))
    return Reproduction(
        sample=name,
        compared=compared,
        differing=[path for path in compared if content(stored, path) != content(fresh, path)],
        changed_versions=[f"{k} {v} -> {now.get(k)}" for k, v in then.items() if now.get(k) != v],
        revisions=[why for n, why in REVISIONS.items() if n > int(then.get("analysis", 1))],
    )
