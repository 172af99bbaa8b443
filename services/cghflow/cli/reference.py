"""`cghflow reference`: the builds and cancer-gene lists that analyses use."""

from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
lazy from msgspec.structs import replace

from cghflow.model.errors import InputError
from cghflow.model.files import InputFile
lazy from cghflow.annotation.qc.limits import BUILT_IN
lazy from cghflow.model.genome import CancerList, Genome
lazy from cghflow.references import ucsc
lazy from cghflow.references.assemblies import assemble, table_version
lazy from cghflow.references.builds import (
    BUILDS,
    cancer_lists,
    canonical_build,
    installed_references,
    load_genome,
    read_reference,
    reference_folder,
)
lazy from cghflow.references.cancer_lists import read_cancer_list
lazy from cghflow.references.catalogue import load_catalogue
lazy from cghflow.references.installed import install, read_installed, uninstall

command = typer.Typer(no_args_is_help=True, help="Add, list or remove builds and cancer genes.")


class GeneRole(StrEnum):
    oncogene = "oncogene"
    tumour_suppressor = "tumour_suppressor"
    both = "both"


def _file(description: str) -> typer.models.OptionInfo:
    return typer.Option(metavar="FILE", help=description)


@command.command()
def add(
    name: Annotated[str, typer.Argument(help="A build, such as hg17 or mm10, or a list's name.")],
    genes: Annotated[Path | None, _file("Genes: UCSC refGene or refFlat, GTF, or BED.")] = None,
    bands: Annotated[Path | None, _file("Bands: UCSC cytoBand.")] = None,
    lengths: Annotated[Path | None, _file("chrom.sizes, for a build without bands.")] = None,
    download: Annotated[
        bool, typer.Option("--download", help="Fetch from UCSC the tables that are not given.")
    ] = False,
    ucsc_url: Annotated[
        str, typer.Option(envvar="CGHFLOW_UCSC_URL", help="UCSC's server, or a mirror.")
    ] = "https://hgdownload.soe.ucsc.edu/goldenPath",
    cancer_genes: Annotated[
        Path | None, _file("A cancer-gene list: symbols with roles, or a COSMIC or OncoKB export.")
    ] = None,
    role: Annotated[
        GeneRole | None, typer.Option(help="The role of listed genes that have none.")
    ] = None,
    exclusive: Annotated[
        bool, typer.Option("--exclusive", help="Use the list in place of the bundled one.")
    ] = False,
) -> None:
    """Install a build's tables or a cancer-gene list. Later analyses use them."""
    reference = read_installed(name)
    tables = genes or bands or lengths or download
    if not (tables or cancer_genes):
        raise InputError(
            "Say what to add: a build's --genes and --bands, or --download for UCSC's, "
            "or a list of --cancer-genes."
        )
    if (role or exclusive) and not cancer_genes:
        raise InputError("--role and --exclusive describe a list. Give it with --cancer-genes.")
    if tables:
        files = [InputFile.at(path) if path else None for path in (genes, bands, lengths)]
        genome = _build(name, reference.genome, files, ucsc_url if download else None)
        reference = replace(reference, genome=genome)
    if cancer_genes:
        listed = _cancer_list(name, InputFile.at(cancer_genes), role, exclusive)
        reference = replace(reference, cancer_list=listed)
    file = InputFile.at(install(name, reference))
    for line in _describe_added(file):
        print(line)
    print(f"Saved as {file.path}")


def _build(
    name: str, earlier: Genome | None, files: list[InputFile | None], url: str | None
) -> Genome:
    name = canonical_build(name)
    genes, bands, lengths = files
    with TemporaryDirectory() as folder:
        if url and not genes:
            genes = ucsc.download(url, name, ucsc.GENE_TABLES, Path(folder))
        if url and not (bands or lengths or name in BUILDS):
            bands = ucsc.download(url, name, ucsc.BAND_TABLES, Path(folder))
        return assemble(earlier or Genome(name=name, lengths={}), genes, bands, lengths)


def _cancer_list(name: str, file: InputFile, role: GeneRole | None, exclusive: bool) -> CancerList:
    roles, without_role, unknown = read_cancer_list(file, role.value if role else None)
    if without_role:
        print(f"Left out {without_role} genes that are neither oncogenes nor suppressors.")
    if unknown:
        shown = ", ".join(unknown[:10]) + (", ..." if len(unknown) > 10 else "")
        print(f"{len(unknown)} symbols are not among the bundled human genes: {shown}")
    return CancerList(name=name, version=table_version(file), roles=roles, exclusive=exclusive)


@command.command("list")
def list_references() -> None:
    """Show the bundled and the added references, with the sources of their tables."""
    print("Bundled:")
    for name in BUILDS:
        print(f"  {_describe_build(name, ())}")
    print(f"  {_describe_list(cancer_lists()[0])}")
    installed = installed_references()
    print(f"Added, in {reference_folder()}:{'' if installed else ' none'}")
    for file in installed:
        try:
            lines = _describe_added(file)
        except InputError as error:
            lines = [str(error)]
        print(*(f"  {line}" for line in lines), sep="\n")


@command.command()
def remove(name: Annotated[str, typer.Argument(help="As given to `add`.")]) -> None:
    """Remove an added reference. The bundled tables of that build apply again."""
    uninstall(name)
    print(f"Removed {name}.")


@command.command()
def qc_profile() -> None:
    """Print the built-in QC limits, to edit and pass to --qc-profile."""
    print(BUILT_IN.read_text(encoding="utf-8"), end="")


def _describe_added(file: InputFile) -> list[str]:
    reference = read_reference(file)
    lines = [_describe_build(reference.genome.name, (file,))] if reference.genome else []
    return lines + ([_describe_list(reference.cancer_list)] if reference.cancer_list else [])


def _describe_build(name: str, references: tuple[InputFile, ...]) -> str:
    genome, catalogue = load_genome(name, references), load_catalogue(name, references)
    parts = [f"{len(genome.lengths)} chromosomes", f"{len(genome.bands)} bands", "no genes"]
    if catalogue:
        parts[-1] = (
            f"{catalogue.symbols.size:,} gene loci with {len(catalogue.standings)} cancer genes "
            f"({genome.versions['genes']})"
        )
    assembly = f" ({genome.assembly})" if genome.assembly else ""
    return f"{name}{assembly}: {', '.join(parts)}"


def _describe_list(listed: CancerList) -> str:
    scope = ", in place of the bundled list" if listed.exclusive else ""
    return f"{listed.name}: {len(listed.roles)} cancer genes{scope} ({listed.version})"
