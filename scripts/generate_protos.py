"""Write the parts of the protos that follow from declarations in Python, and then their stubs."""

import re
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from generated import REPOSITORY, keep_block, keep_current

from cghflow.cohort.parameters import CohortParameters
from cghflow.model.files import InputFile
from cghflow.model.variables import VARIABLES
from cghflow.pipeline.options import Option, options_of
from cghflow.pipeline.parameters import Parameters
from cghflow.pipeline.stages import INGESTION, PIPELINE, REPORTING, Stage

PROTOS = "protos/cghflow/v1"
_SCALARS = {bool: "bool", int: "int32", float: "double"}

Field = tuple[str, str, str]
"""Its comment, type and name."""

_SAMPLE = ("The next part of the sample.", "SampleData", "sample")
_REQUEST = [
    ("In any one message. Those of other stages are ignored.", "Parameters", "parameters"),
    ("A piece of an array file, or of a side input that the parameters name.", "FileChunk", "file"),
]
_RESPONSES = {
    INGESTION: [
        ("Which sample, from 0.", "uint32", "index"),
        _SAMPLE,
        ("Why it, or its file, could not be read. Other samples still follow.", "string", "error"),
    ],
    REPORTING: [("The next piece of a file, such as `calls.tsv`.", "FileChunk", "file")],
}


def comment(text: str, indent: str = "") -> str:
    return "".join(f"{indent}// {line}\n" for line in textwrap.wrap(text, 97 - len(indent)))


def numbered(fields: Iterable[Field], message: str = "") -> str:
    """A field keeps the number that it has in `message`; a new one gets the next."""
    numbers = {name: int(number) for name, number in re.findall(r"(\w+) = (\d+);", message)}
    text = "\n" * bool(message)  # or the Begin line would be part of the first field's comment
    for about, kind, name in fields:
        number = numbers.setdefault(name, max(numbers.values(), default=0) + 1)
        text += f"{comment(about, '  ')}  {kind} {name} = {number};\n"
    return text


def option_field(option: Option) -> Field:
    about, kind = option.description, _SCALARS.get(option.item, "string")
    if option.choices:
        about += f" One of: {', '.join(option.choices)}."
    if option.shape == "one" and option.default is not None and option.item is not bool:
        about += f" Default: {option.default}."
    kinds = {"one": f"optional {kind}", "many": f"repeated {kind}"}
    if option.item is InputFile:
        kinds = {"one": "FileRef", "many": "repeated FileRef"}
    return about, kinds.get(option.shape, "map<string, string>"), option.name


def service(stage: Stage) -> str:
    rpc, request = stage.rpc, _REQUEST if stage is INGESTION else [*_REQUEST, _SAMPLE]
    return (
        f"\n{comment(stage.summary)}service {stage.service} {{\n{comment(stage.contract, '  ')}"
        f"  rpc {rpc}(stream {rpc}Request) returns (stream {rpc}Response);\n}}\n"
        f"\n// Part of what {stage.name} is given.\nmessage {rpc}Request {{\n"
        f"{numbered(request)}}}\n"
        f"\n// Part of what {stage.name} answers.\nmessage {rpc}Response {{\n"
        f"{numbered(_RESPONSES.get(stage, [_SAMPLE]))}}}\n"
    )


def write_protos() -> None:
    services = "".join(map(service, PIPELINE))
    keep_block(f"{PROTOS}/stages.proto", "pipeline/stages.py", lambda _: f"{services}\n")
    variables = [(each.description, "repeated double", name) for name, each in VARIABLES.items()]
    keep_block(f"{PROTOS}/sample.proto", "model/variables.py", partial(numbered, variables))
    for kind in (Parameters, CohortParameters):
        fields = map(option_field, options_of(kind).values())
        source = f"the class {kind.__name__}"
        keep_block(f"{PROTOS}/parameters.proto", source, partial(numbered, fields))


def write_stubs() -> None:
    protos = sorted(map(str, (REPOSITORY / PROTOS).glob("*.proto")))
    with tempfile.TemporaryDirectory() as out:
        outputs = [f"--{kind}_out={out}" for kind in ("python", "pyi", "grpc_python")]
        protoc = [sys.executable, "-m", "grpc_tools.protoc", f"-I{REPOSITORY / 'protos'}"]
        subprocess.run([*protoc, *outputs, *protos], check=True)
        files = {path.name: path.read_text("utf-8") for path in Path(out, "cghflow/v1").iterdir()}
    # protoc writes a module of services even for a proto that has none.
    files = {name: text for name, text in files.items() if "_grpc" not in name or "Stub" in text}
    files["__init__.py"] = f'"""Generated from {PROTOS} by `make stubs`."""\n'
    folder = REPOSITORY / "services/cghflow/v1"
    for name in files.keys() | {path.name for path in folder.glob("*.py*")}:
        keep_current(folder / name, files.get(name))


if __name__ == "__main__":
    write_protos()
    write_stubs()
