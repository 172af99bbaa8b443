"""Addresses of genome browsers and gene databases, as templates that the page fills in."""

import re

_REGION = "{chromosome}:{start}-{end}"
_ENSEMBL_HOSTS = {"hg19": "grch37.ensembl.org", "hg38": "www.ensembl.org"}
_DECIPHER_PREFIXES = {"hg19": "grch37:", "hg38": ""}
_UCSC_NAME = re.compile(r"(hg|mm|rn|[a-z]{3}[A-Z][a-z]{2})\d+")
_NCBI_GENE = "https://www.ncbi.nlm.nih.gov/gene/"


def region_links(build: str | None) -> dict[str, str]:
    """By site. One that does not serve the build is left out: it would show the wrong place."""
    links = {}
    if build and _UCSC_NAME.fullmatch(build):
        links["UCSC"] = f"https://genome.ucsc.edu/cgi-bin/hgTracks?db={build}&position=chr{_REGION}"
    if build in _ENSEMBL_HOSTS:
        links["Ensembl"] = f"https://{_ENSEMBL_HOSTS[build]}/Homo_sapiens/Location/View?r={_REGION}"
        prefix = _DECIPHER_PREFIXES[build]
        links["DECIPHER"] = f"https://www.deciphergenomics.org/browser#q/{prefix}{_REGION}"
    return links


def gene_links(build: str | None) -> dict[str, str]:
    """NCBI Gene by its id, or by symbol where the id is unknown."""
    organism = "+AND+human%5Borgn%5D" if build and build.startswith("hg") else ""
    return {"id": _NCBI_GENE + "{id}", "symbol": _NCBI_GENE + "?term={symbol}%5Bsym%5D" + organism}
