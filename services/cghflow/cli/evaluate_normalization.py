"""`cghflow evaluate normalization`."""

from pathlib import Path
from typing import Annotated

import typer
lazy from rich.console import Console
lazy from rich.progress import track

from cghflow.model.errors import blaming
lazy from cghflow.evaluation import chen
lazy from cghflow.evaluation.chen_figure import draw_distances

_PAPER_DENSITIES = (40_000, 300_000)


def command(
    out: Annotated[Path, typer.Option(help="Folder for the table and the figure.")] = Path(
        "evaluation"
    ),
    replicates: Annotated[int, typer.Option(min=2, help="Arrays per condition and density.")] = 100,
    probes: Annotated[
        list[int] | None,
        typer.Option(
            min=2_000,
            max=2_000_000,
            help="A density. Repeatable.",
            show_default="40000 and 300000",
        ),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Seed of the simulated arrays.")] = 0,
) -> None:
    """Repeat the experiment of Chen et al. (2008): four ridge curves, lowess and the default."""
    with blaming(f"Cannot write to {out}", "Check --out."):
        out.mkdir(parents=True, exist_ok=True)
    densities = sorted(set(probes or _PAPER_DENSITIES))
    trials = track(
        chen.run_trials(densities, replicates, seed),
        "Normalizing",
        total=len(densities) * len(chen.CONDITIONS) * replicates,
        console=Console(stderr=True),
        transient=True,
    )
    cells = chen.gather(list(trials))
    table, figure = out / "normalization.tsv", out / "normalization.png"
    table.write_text(chen.summary_table(cells), encoding="utf-8")
    draw_distances(cells).savefig(figure, dpi=120)
    print("RMS distance from the true curve, in log2: mean (sd)\n")
    print(chen.markdown_table(cells))
    print(f"Wrote {table} and {figure}.")
