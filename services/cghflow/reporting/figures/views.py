"""Any view of a stored result as the bytes of a picture."""

import io
from pathlib import Path
from typing import Any

import matplotlib as mpl

from cghflow.model.errors import InputError
from cghflow.reporting.figures.karyogram import karyogram_figure
from cghflow.reporting.figures.processing import baseline_figure, density_figure, slide_figure
from cghflow.reporting.figures.profile import profile_figure
from cghflow.reporting.figures.region import covered_region, find_region
from cghflow.reporting.stored import read_result

_WHOLE_VIEWS = {
    "karyogram": karyogram_figure,
    "density": density_figure,
    "slide": slide_figure,
    "baseline": baseline_figure,
}
# With no date in it, a picture has the same bytes each time.
_METADATA: dict[str, dict[str, None]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a name may hold dollar signs
    "svg.fonttype": "none",
    "svg.hashsalt": "cghflow",
    "pdf.fonttype": 42,
    "font.size": 9,
}


def picture(folder: Path, view: str, region: str | None, file_format: str, dpi: int) -> bytes:
    if file_format not in _METADATA:
        raise InputError("The name given with --out must end in .png, .svg or .pdf.")
    if region and view in _WHOLE_VIEWS:
        raise InputError(f"The {view} view has no region. Leave out --region.")
    results = [read_result(folder)]
    lead = results[0]
    if view == "methods":
        results += [read_result(folder / "methods" / name) for name in lead.document["methods"][1:]]
    with mpl.rc_context(_STYLE):
        if view in _WHOLE_VIEWS:
            figure = _WHOLE_VIEWS[view](lead)
        else:
            shown = find_region(lead, region.strip()) if region else covered_region(lead)
            figure = profile_figure(results, shown)
        method = lead.analysis.fit.method if len(results) == 1 else None
        title = " · ".join(filter(None, (lead.name, lead.sample.genome, method)))
        printable = "".join(letter if letter.isprintable() else " " for letter in title)
        figure.suptitle(printable, x=0.01, ha="left", weight="bold")
        stream = io.BytesIO()
        figure.savefig(stream, format=file_format, dpi=dpi, metadata=_METADATA[file_format])
    return stream.getvalue()
