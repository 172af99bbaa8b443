"""A build's tables from UCSC's download server, or a mirror of it."""

import shutil
from http import HTTPStatus
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

from cghflow.model.errors import InputError
from cghflow.model.files import InputFile

# Newer builds have only the second of each.
GENE_TABLES = ("refGene", "ncbiRefSeq")
BAND_TABLES = ("cytoBand", "cytoBandIdeo")
_TIMEOUT_SECONDS = 60


def download(base_url: str, build: str, tables: tuple[str, ...], folder: Path) -> InputFile:
    """The first of these tables that the server has, saved in `folder`."""
    address = f"{base_url.rstrip('/')}/{build}/database"
    remedy = "Or download the tables yourself and give them with --genes and --bands."
    for table in tables:
        path = folder / f"{table}.txt.gz"
        url = f"{address}/{path.name}"
        try:
            with urlopen(url, timeout=_TIMEOUT_SECONDS) as response, path.open("wb") as stream:
                shutil.copyfileobj(response, stream)
        except (OSError, HTTPException, ValueError) as error:
            if isinstance(error, HTTPError) and error.code == HTTPStatus.NOT_FOUND:
                continue
            raise InputError(f"{url} cannot be fetched ({error}). Try again. {remedy}") from error
        return InputFile.at(path)
    raise InputError(
        f"{address} has no {' or '.join(tables)} table. Use UCSC's name of the build, such as "
        f"hg17 or mm10. {remedy}"
    )
