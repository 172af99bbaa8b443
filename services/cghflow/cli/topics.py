"""`cghflow topics`"""

from typing import Annotated, Any

import typer

from cghflow.cli.operator import with_settings
from cghflow.pipeline.options import parse_options
from cghflow.runtime.settings import KafkaSettings


@with_settings(KafkaSettings)
def command(
    options: dict[str, Any],
    partitions: Annotated[
        int,
        typer.Option(min=1, envvar="CGHFLOW_PARTITIONS", help="The most workers a stage can use."),
    ] = 12,
    replicas: Annotated[
        int | None,
        typer.Option(min=1, envvar="CGHFLOW_REPLICAS", help="Default: 3, or as many as brokers."),
    ] = None,
) -> None:
    """Create the Kafka topics that are missing."""
    from cghflow.runtime.kafka.connection import explained
    from cghflow.runtime.kafka.topics import create_topics

    settings = parse_options(KafkaSettings, options)
    with explained(settings):
        created = create_topics(settings, partitions, replicas)
    print("\n".join(f"Created {topic}" for topic in created) or "All topics exist.")
