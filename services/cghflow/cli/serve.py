"""`cghflow serve`"""

from typing import Any

from cghflow.cli.operator import with_settings
from cghflow.gateway.settings import EmbeddedSettings
from cghflow.pipeline.options import parse_options


@with_settings(EmbeddedSettings)
def command(options: dict[str, Any]) -> None:
    """Run the gateway and every stage in one process, with no broker."""
    from cghflow.gateway.embedded import serve
    from cghflow.runtime.lifecycle import server_process

    settings = parse_options(EmbeddedSettings, options)
    with server_process("serve"):
        serve(settings)
