"""Finding stored results, and saving what is made from them."""

from collections.abc import Mapping
from pathlib import Path

from cghflow.model.errors import InputError
from cghflow.reporting.folder import write_file


def batch_folders(path: Path) -> list[Path]:
    # A hidden folder is a result that is still being written.
    return sorted(file.parent for file in path.glob("[!.]*/result.json"))


def result_folders(path: Path) -> list[Path]:
    """The folder itself, or the results of a batch."""
    if (path / "result.json").is_file():
        return [path]
    found = batch_folders(path)
    if not found:
        raise InputError(
            f"{path} holds no result. Give a sample's folder, or the --out folder of `cghflow run`."
        )
    return found


def save_files(files: Mapping[str, bytes], folder: Path) -> None:
    """Add files to a folder; none if one would replace something different."""
    try:
        for name, content in files.items():
            if (folder / name).exists() and (folder / name).read_bytes() != content:
                raise InputError(f"{folder / name} exists and differs. Choose another --out.")
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            write_file(content, folder / name)
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}. Check --out.") from error
