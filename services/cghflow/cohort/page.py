"""The cohort's report: one offline page, with no script."""

from typing import Any

import numpy as np

from cghflow.cohort import figures
from cghflow.cohort.frequency import Frequency, frequencies
from cghflow.cohort.records import Records
from cghflow.cohort.recurrence import Recurrence
from cghflow.reporting.page.render import render

# Beyond this many samples the heat map's rows are too thin for their names.
_NAMED_ROWS = 100
_ROW_INCHES = 0.125
_MARGIN_INCHES = 0.25


def cohort_page(
    found: Recurrence,
    frequency: dict[int, Frequency],
    tables: dict[str, Records],
    provenance: dict[str, Any],
) -> bytes:
    draw, size = figures.GenomeFigures(found), len(found.members)
    groups = []
    if found.groups:
        for index, name in enumerate(found.groups.names):
            chosen = found.groups.of_sample == index
            image = draw.frequency(frequencies(found.tiles, chosen))
            groups.append((name, np.count_nonzero(chosen), figures.GROUP_COLOURS[index], image))
    inches = _ROW_INCHES * min(max(size, 8), _NAMED_ROWS) + 2 * _MARGIN_INCHES
    margin = _MARGIN_INCHES / inches
    heat_map, order = draw.heat_map(inches, margin)
    return render(
        "cohort.html",
        **tables,
        found=found,
        limit=found.parameters.max_q_value,
        frequency_figure=draw.frequency(frequency),
        peak_figure=tables["peaks"] and draw.peaks(tables["peaks"]),
        group_figures=groups,
        heat_map=heat_map,
        rows=[tables["samples"][sample] for sample in order],
        named=size <= _NAMED_ROWS,
        margin=margin,
        layout=figures,
        provenance=provenance,
    )
