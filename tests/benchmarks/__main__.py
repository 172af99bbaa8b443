"""Every benchmark in turn, as Markdown: `make benchmark`. Each also runs alone."""

import subprocess
import sys
from pathlib import Path

failed = []
for path in sorted(Path(__file__).parent.glob("[!_]*.py")):
    if "def main(" in path.read_text():
        print(f"\n# {path.stem}", flush=True)
        if subprocess.run([sys.executable, "-m", f"tests.benchmarks.{path.stem}"]).returncode:
            failed.append(path.stem)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
