"""`cghflow panel`"""

from typing import Any

from cghflow.cli.analysis import Inputs
from cghflow.cli.options import with_options
from cghflow.cli.side_inputs import OutFile, ReadingParameters, read_all


@with_options(ReadingParameters)
def command(inputs: Inputs = None, *, out: OutFile, options: dict[str, Any]) -> None:
    """Make a panel of normal arrays, for --normal-panel and --controls."""
    from cghflow.model import codec
    from cghflow.normalization.panel import build_panel
    from cghflow.pipeline.direct import centred_sample

    panel = build_panel(centred_sample(*each) for each in read_all(inputs, options, out))
    out.write_bytes(codec.encode(panel))
    print(f"{out}: {len(panel.samples)} arrays, {panel.position.size:,} probes")
