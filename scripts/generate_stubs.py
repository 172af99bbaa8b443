"""Write the Python stubs of the protos, or with --check fail if they are stale."""

import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
STUBS = ROOT / "services/cghflow/v1"


def generate() -> dict[str, bytes]:
    protos = sorted(str(path) for path in (ROOT / "protos").rglob("*.proto"))
    with tempfile.TemporaryDirectory() as out:
        outputs = [f"--{kind}_out={out}" for kind in ("python", "pyi", "grpc_python")]
        protoc = [sys.executable, "-m", "grpc_tools.protoc", f"-I{ROOT / 'protos'}"]
        subprocess.run([*protoc, *outputs, *protos], check=True)
        files = {path.name: path.read_bytes() for path in Path(out, "cghflow/v1").iterdir()}
    # protoc writes a module of services even for a proto that has none.
    files = {name: text for name, text in files.items() if "_grpc" not in name or b"Stub" in text}
    return files | {"__init__.py": b'"""Generated from protos/cghflow/v1 by `make stubs`."""\n'}


def main() -> None:
    wanted = generate()
    present = {path.name: path.read_bytes() for path in STUBS.glob("*.py*")}
    if "--check" in sys.argv:
        sys.exit(0 if wanted == present else "The stubs are stale. Run `make stubs`.")
    STUBS.mkdir(exist_ok=True)
    for name in present.keys() - wanted.keys():
        (STUBS / name).unlink()
    for name, text in wanted.items():
        (STUBS / name).write_bytes(text)


if __name__ == "__main__":
    main()
