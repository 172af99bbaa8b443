"""`cghflow service`"""

from typing import Annotated, Any

import typer

from cghflow.cli.operator import with_settings
from cghflow.gateway.settings import ServiceSettings
from cghflow.model.errors import InputError
from cghflow.pipeline.options import parse_options
from cghflow.segmentation.registry import DEFAULT_METHOD, checked_name


@with_settings(ServiceSettings)
def command(
    name: Annotated[
        str, typer.Argument(help="gateway, or a stage of the pipeline, such as normalization.")
    ],
    options: dict[str, Any],
    method: Annotated[
        str, typer.Option(help="For segmentation: its method.", envvar="CGHFLOW_METHOD")
    ] = DEFAULT_METHOD,
) -> None:
    """Run one service on Kafka. A stage takes free ports unless it is given some."""
    from cghflow.pipeline.stages import STAGES
    from cghflow.runtime.lifecycle import server_process
    from cghflow.runtime.messages import queue_name

    if name not in ("gateway", *STAGES):
        raise InputError(f"There is no service {name!r}. Choose gateway, {', '.join(STAGES)}.")
    if name != "gateway":  # so that any number of workers can share a host
        options = {"port": 0, "metrics_port": 0} | options
    settings, method = parse_options(ServiceSettings, options), checked_name(method)
    with server_process(queue_name(name, method)):
        if name == "gateway":
            from cghflow.gateway.service import run_gateway

            run_gateway(settings)
        else:
            from cghflow.runtime.service import run_stage_service

            run_stage_service(name, method, settings)
