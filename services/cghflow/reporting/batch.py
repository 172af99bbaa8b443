"""The files beside a batch's sample folders: an index page, a table and one combined .seg."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, Self
from urllib.parse import quote

import msgspec
from msgspec import Struct

from cghflow.reporting.folder import BATCH_FILES
from cghflow.reporting.page.render import render
from cghflow.reporting.seg import join_seg_files
from cghflow.reporting.tsv import rows_tsv

_LEADING_COLUMNS = ("sample", "status", "qc_verdict", "folder")


class Finished(Struct, frozen=True):
    """An analysed sample, without its probes."""

    folder: str
    """The name of its folder, beside the index."""
    summary: dict[str, Any]
    segments: bytes
    """Its segments.seg."""

    @classmethod
    def of(cls, folder: str, files: Mapping[str, bytes]) -> Self:
        summary = msgspec.json.decode(files["result.json"])["summary"]
        return cls(folder, summary, files["segments.seg"])


class Failed(Struct, frozen=True):
    name: str
    message: str


def batch_files(entries: Iterable[Finished | Failed]) -> dict[str, bytes]:
    """index.html, samples.tsv and segments.seg, with the samples in the order given."""
    entries = list(entries)
    finished = [entry for entry in entries if isinstance(entry, Finished)]
    rows = [
        entry.summary | {"status": "analysed", "folder": entry.folder}
        if isinstance(entry, Finished)
        else {"sample": entry.name, "status": "failed", "error": entry.message}
        for entry in entries
    ]
    keys = (key for entry in finished for key in entry.summary)
    columns = list(dict.fromkeys((*_LEADING_COLUMNS, *keys, "error")))
    index = render(
        "index.html",
        samples=[
            (f"./{quote(each.folder, safe='')}/report.html", each.summary) for each in finished
        ],
        failures=[entry for entry in entries if isinstance(entry, Failed)],
        verdicts=Counter(entry.summary["qc_verdict"] for entry in finished),
        builds=list(dict.fromkeys(filter(None, (each.summary["genome"] for each in finished)))),
    )
    table = rows_tsv(columns, ([row.get(column) for column in columns] for row in rows))
    segments = join_seg_files(entry.segments for entry in finished)
    return dict(zip(BATCH_FILES, (index, table, segments), strict=True))
