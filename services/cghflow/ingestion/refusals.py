"""Files that several readers recognise only to refuse them."""

from cghflow.ingestion.parameters import IngestionParameters
from cghflow.model.errors import InputError


def one_colour(name: str) -> InputError:
    return InputError(
        f"{name} is a one-colour array: it has no reference channel to form ratios with. Give a "
        "two-colour scan, or a table of log ratios against a reference."
    )


def refuse_expression(name: str, evidence: str, parameters: IngestionParameters) -> None:
    if not parameters.dna_hybridized:
        raise InputError(
            f"{name} {evidence}, and RNA gives no copy numbers. If DNA was hybridized, "
            "say so with --dna-hybridized."
        )


def segments(name: str) -> InputError:
    return InputError(
        f"{name} holds segments, not probes. Give the probe-level file that they came from; "
        "`cghflow cohort` takes .seg files."
    )
