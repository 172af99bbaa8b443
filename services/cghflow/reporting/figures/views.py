"""Any view of a stored result as a figure, and as the bytes of a picture."""

import io
from collections.abc import Mapping
from functools import partial
from typing import Any, get_args

import matplotlib as mpl
from matplotlib.figure import Figure

from cghflow.model.errors import InputError, printable
from cghflow.reporting.figures.karyogram import karyogram_figure
from cghflow.reporting.figures.processing import baseline_figure, density_figure, slide_figure
from cghflow.reporting.figures.profile import profile_figure
from cghflow.reporting.figures.region import covered_region, find_region
from cghflow.reporting.parameters import View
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


def draw(files: Mapping[str, bytes], source: object, view: str, region: str | None) -> Figure:
    if view not in get_args(View):
        raise InputError(f"There is no view {view!r}. Choose from {', '.join(get_args(View))}.")
    if region and view in _WHOLE_VIEWS:
        raise InputError(f"The {view} view has no region. Leave out --region.")
    lead = read_result(files, source)
    further = lead.document["methods"][1:] if view == "methods" else []
    results = [lead, *(read_result(files, source, f"methods/{name}/") for name in further)]
    with mpl.rc_context(_STYLE):
        if view in _WHOLE_VIEWS:
            figure = _WHOLE_VIEWS[view](lead)
        else:
            shown = find_region(lead, region.strip()) if region else covered_region(lead)
            figure = profile_figure(results, shown)
        method = None if further else lead.analysis.fit.method
        title = " · ".join(filter(None, (lead.name, lead.sample.genome, method)))
        figure.suptitle(printable(title), x=0.01, ha="left", weight="bold")
    # A notebook shows only pyplot's figures by itself.
    vars(figure)["_repr_png_"] = partial(picture, figure, "png", 100)
    return figure


def picture(figure: Figure, file_format: str, dpi: int) -> bytes:
    if file_format not in _METADATA:
        raise InputError("The name given with --out must end in .png, .svg or .pdf.")
    stream = io.BytesIO()
    with mpl.rc_context(_STYLE):
        figure.savefig(stream, format=file_format, dpi=dpi, metadata=_METADATA[file_format])
    return stream.getvalue()
