"""`cghflow runs`"""

from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import typer

from cghflow.cli.analysis import OverwriteOption, show
from cghflow.cli.options import with_options
from cghflow.cli.remote import connect, with_server
from cghflow.cohort.parameters import CohortParameters
from cghflow.model.errors import InputError, printable
from cghflow.pipeline.parameters import Parameters

command = typer.Typer(help="List and manage the runs of a server.")

RunId = Annotated[str, typer.Argument(metavar="RUN")]
RunFilter = Annotated[str, typer.Option("--run", help="Only of this run.", show_default=False)]
Limit = Annotated[int, typer.Option(min=1, help="At most this many, the newest first.")]
Out = Annotated[Path, typer.Option(metavar="DIR")]
Remote = dict[str, Any]


@command.callback(invoke_without_command=True)
@with_server
def runs(context: typer.Context, remote: Remote) -> None:
    """List and manage the runs of a server. Alone, it lists the latest."""
    # A variable must not override an option that stands after the subcommand.
    sources = {name: context.get_parameter_source(name) for name in remote}
    context.obj = {
        k: remote[k] for k, source in sources.items() if source and source.name != "ENVIRONMENT"
    }
    if context.invoked_subcommand is None:
        _list(remote, 50)


def _connect(context: typer.Context, remote: Remote) -> Any:
    """The server's options may stand before the subcommand or after it."""
    return connect(remote | context.obj)


def _print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = [header, *([printable(str(cell)) for cell in row] for row in rows)]
    widths = [max(len(row[column]) for row in table) for column in range(len(header))]
    for row in table:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def _time(stamp: Any) -> str:
    return f"{stamp.ToDatetime():%Y-%m-%d %H:%M:%S}Z"


def _list(remote: Remote, limit: int, **filters: str) -> None:
    from cghflow.runtime.rpc.protobuf import state_name

    with connect(remote) as client:
        rows = [
            (
                run.run_id,
                _time(run.create_time),
                state_name(run.state),
                run.qc_verdict,
                ", ".join([sample.name for sample in run.samples[:3]] or [run.files[0].name]),
                run.error,
            )
            for run in islice(client.runs(**filters), limit)
        ]
    _print_table(("RUN", "SUBMITTED", "STATE", "QC", "SAMPLES", "ERROR"), rows)


@command.command("list")
@with_server
def list_runs(
    context: typer.Context,
    remote: Remote,
    state: Annotated[str, typer.Option(help="queued, running, succeeded, failed, cancelled.")] = "",
    qc: Annotated[str, typer.Option(help="pass, review or fail.")] = "",
    search: Annotated[str, typer.Option(help="Part of a sample, file, barcode or run id.")] = "",
    limit: Limit = 50,
) -> None:
    """List runs."""
    _list(remote | context.obj, limit, state=state, qc_verdict=qc, search=search)


@command.command()
@with_server
def get(context: typer.Context, run_id: RunId, remote: Remote) -> None:
    """Print a run as JSON."""
    from google.protobuf.json_format import MessageToJson

    with _connect(context, remote) as client:
        print(MessageToJson(client.get(run_id), preserving_proto_field_name=True))


@command.command()
@with_server
def watch(context: typer.Context, run_id: RunId, remote: Remote) -> None:
    """Wait for a run, and print a line per sample."""
    with _connect(context, remote) as client:
        show(client.results(client.wait(run_id)), None, 1)


@command.command()
@with_server
def download(
    context: typer.Context,
    run_id: RunId,
    out: Out,
    remote: Remote,
    overwrite: OverwriteOption = False,
) -> None:
    """Wait for a run, and write its result folders."""
    from cghflow.pipeline.batch import Batch

    batch = Batch(out, overwrite)
    with _connect(context, remote) as client:
        show(batch.add(client.results(client.wait(run_id))), out, 1)


@command.command()
@with_server
def cancel(context: typer.Context, run_id: RunId, remote: Remote) -> None:
    """Stop a run."""
    with _connect(context, remote) as client:
        client.cancel(run_id)


@command.command()
@with_server
def retry(context: typer.Context, run_id: RunId, remote: Remote) -> None:
    """Run the failed and cancelled samples again."""
    with _connect(context, remote) as client:
        client.retry(run_id)


@command.command()
@with_options(Parameters)
@with_server
def reanalyze(
    context: typer.Context,
    run_id: RunId,
    remote: Remote,
    options: dict[str, Any],
    reset: Annotated[
        list[str] | None, typer.Option(help="A parameter to put back to its default.")
    ] = None,
) -> None:
    """Start a new version of a run with other parameters, and print its id."""
    with _connect(context, remote) as client:
        print(client.reanalyze(run_id, reset=reset or (), **options).run_id)


@command.command()
@with_server
def delete(context: typer.Context, run_id: RunId, remote: Remote) -> None:
    """Remove a run and its data."""
    with _connect(context, remote) as client:
        client.delete(run_id)


@command.command()
@with_options(CohortParameters)
@with_server
def cohort(
    context: typer.Context,
    run_ids: Annotated[list[str], typer.Argument(metavar="RUN...")],
    out: Out,
    remote: Remote,
    options: dict[str, Any],
) -> None:
    """Summarize stored runs as `cghflow cohort` does."""
    from cghflow.reporting.folder import write_folder

    if out.exists():
        raise InputError(f"{out} exists. Name a new folder with --out.")
    with _connect(context, remote) as client:
        write_folder(client.cohort(run_ids, **options), out)
    print(out / "report.html")


@command.command()
@with_server
def audit(context: typer.Context, remote: Remote, run: RunFilter = "", limit: Limit = 50) -> None:
    """List who did what."""
    with _connect(context, remote) as client:
        entries = islice(client.audit(run), limit)
        rows = [(_time(e.time), e.actor, e.action, e.run_id, e.detail) for e in entries]
    _print_table(("TIME", "WHO", "ACTION", "RUN", "DETAIL"), rows)


@command.command()
@with_server
def deliveries(
    context: typer.Context, remote: Remote, run: RunFilter = "", limit: Limit = 50
) -> None:
    """List webhook messages."""
    with _connect(context, remote) as client:
        rows = [
            (d.delivery_id, d.run_id, d.destination, d.state, "".join(d.attempts[-1:]))
            for d in islice(client.deliveries(run), limit)
        ]
    _print_table(("DELIVERY", "RUN", "DESTINATION", "STATE", "LAST TRY"), rows)


@command.command()
@with_server
def redeliver(context: typer.Context, delivery: str, remote: Remote) -> None:
    """Send a webhook message again."""
    with _connect(context, remote) as client:
        client.redeliver(delivery)
