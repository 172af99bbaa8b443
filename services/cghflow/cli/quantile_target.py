"""`cghflow quantile-target`"""

from typing import Any

from cghflow.cli.analysis import Inputs
from cghflow.cli.options import with_options
from cghflow.cli.side_inputs import OutFile, read_all
from cghflow.ingestion.parameters import IngestionParameters


@with_options(IngestionParameters)
def command(inputs: Inputs = None, *, out: OutFile, options: dict[str, Any]) -> None:
    """Save the reference channels' mean distribution, for --quantile-target."""
    from cghflow.pipeline.stages import encoded_quantile_target

    out.write_bytes(encoded_quantile_target(raw for raw, _ in read_all(inputs, options, out)))
    print(out)
