"""Time and peak memory of processes, on Linux, and Markdown tables of them."""

import os
import statistics
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

CGHFLOW = Path(sys.executable).with_name("cghflow")

# A child's peak starts at its parent's, so the parent must be small.
_WATCHER = """
import os, sys, time
started = time.perf_counter()
quiet = [(os.POSIX_SPAWN_DUP2, 2, 1)]
child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet)
_, status, used = os.wait4(child, 0)
print(status, time.perf_counter() - started, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
"""


class Cost(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float


def cost_of(*command, **environment):
    watcher = [sys.executable, "-S", "-c", _WATCHER, *map(str, command)]
    done = subprocess.run(watcher, capture_output=True, text=True, env=os.environ | environment)
    status, *figures = done.stdout.split()
    assert status == "0", done.stderr
    return Cost(*map(float, figures))


def median_cost(costs):
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def memory(pid, field="VmHWM"):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


def reset_peak(pid):
    Path(f"/proc/{pid}/clear_refs").write_text("5")


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def heading(*names):
    print()
    row(*names)
    print("|---" + "|--:" * (len(names) - 1) + "|")


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
