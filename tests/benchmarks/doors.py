"""Every feature through every door: seconds from files to written results, and peak MB.

The CLI is a whole process; the other doors are warm. The report is part of every row.
"""

import argparse
import json
import os
import secrets
import shutil
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from multiprocessing import get_context
from pathlib import Path

import httpx
import numpy as np

import cghflow
from cghflow.pipeline.options import options_of
from cghflow.pipeline.parameters import Parameters
from cghflow.segmentation.registry import METHODS
from tests.benchmarks.measuring import CGHFLOW, cost_of, heading, memory, reset_peak, row
from tests.benchmarks.whole_job import fresh
from tests.genomes import genome
from tests.harness.cluster import Cluster
from tests.harness.kafka import Kafka
from tests.harness.processes import embedded
from tests.ingestion import writers

SIZES = (2000, 44_000, 244_000, 2_000_000)


def reader_cases(folder, size):
    profile = genome(size, secrets.randbelow(10**6))
    reference = np.random.default_rng().integers(500, 5000, profile.log2.size)
    spot_row, spot_column = np.divmod(np.random.default_rng().permutation(reference.size), 400)
    # Shorter than any build's chromosomes, since each format names a build of its own.
    position = 1_000_000 + (profile.position * 0.15).astype(int)
    labels = np.array([*map(str, range(23)), "X", "Y"])[profile.chromosome]
    test = (reference * 2**profile.log2).astype(int) + 1
    columns = (labels, position, spot_row + 1, spot_column + 1, test, reference)
    probes = [
        writers.Probe(f"P{index}", *values)
        for index, values in enumerate(zip(*(column.tolist() for column in columns), strict=True))
    ]
    for write in writers.WRITERS:
        array = write(probes)
        paths = [writers.save(folder, name, rows).path for name, rows in array.files.items()]
        if array.probe_map:
            array.options["probe_map"] = writers.save(folder, "map.txt", array.probe_map).path
        yield f"read {write.__name__}", paths, array.options


def analysis_cases(folder, size):
    channels, ratios = (fresh(folder, 1, size, format=kind) for kind in ("intensities", "ratios"))
    options = options_of(Parameters)
    for name in options["normalization"].choices:
        yield f"normalize {name}", channels, {"genome": "hg19", "normalization": name}
    for name in METHODS:
        yield f"segment {name}", ratios, {"genome": "hg19", "method": name}
    for name in options["exports"].choices[:-1]:
        yield f"export {name}", ratios, {"genome": "hg19", "export": name}


def by_command(paths, options, out):
    flags = (f"--{key.replace('_', '-')}={value}" for key, value in options.items())
    cost = cost_of(CGHFLOW, "run", *paths, "--out", out, *flags)
    return cost.seconds, cost.megabytes


def in_python(paths, options, out):
    assert all(result.ok for result in cghflow.run(paths, out=out, **options))


def over_grpc(server, paths, options, out):
    with server.client() as client:
        submitted = client.submit(paths, **options)
        assert all(result.ok for result in submitted.wait(out=out))
    return submitted.run_ids


def over_http(server, paths, options, out):
    with ExitStack() as stack, httpx.Client(base_url=server.url, timeout=600) as http:
        named = [("file", path) for path in paths]
        named += [(key, value) for key, value in options.items() if isinstance(value, Path)]
        files = [(key, stack.enter_context(path.open("rb"))) for key, path in named]
        fields = {key: value for key, value in options.items() if not isinstance(value, Path)}
        run_id = http.post("/v1/runs", files=files, data=fields).json()["run"]["run_id"]
        run = json.loads(http.get(f"/v1/runs/{run_id}/watch").text.splitlines()[-1])["run"]
        assert run["state"] == "STATE_SUCCEEDED", run["error"]
        for file in run["samples"][0]["files"]:
            (out / file["path"]).parent.mkdir(parents=True, exist_ok=True)
            content = http.get(f"/v1/runs/{run_id}/samples/0/files/{file['path']}").content
            (out / file["path"]).write_bytes(content)
    return [run_id]


def cohort_in_python(out):
    from cghflow.cohort.members import member_from_result
    from cghflow.cohort.parameters import CohortParameters
    from cghflow.cohort.stage import summarize

    names = ("result.json", "segments.seg")
    folders = (path.parent for path in out.glob("*/result.json"))
    members = [member_from_result({n: (f / n).read_bytes() for n in names}) for f in folders]
    summarize(members, CohortParameters())


def timed(pids, work):
    for pid in pids:
        reset_peak(pid)
    started = time.perf_counter()
    answer = work()
    return (time.perf_counter() - started, max(map(memory, pids))), answer


class Doors:
    def __init__(self, folder, python, server, cluster):
        self._out, self._python, self._server = folder / "out", python, server
        self._python_pid = python.submit(os.getpid).result()
        self._pids = {
            server: [server.popen.pid],
            cluster.gateway: [service.popen.pid for service in cluster.services],
        }
        self._remote = ((over_grpc, server), (over_http, server), (over_grpc, cluster.gateway))

    def _in_python(self, work, *arguments):
        return timed([self._python_pid], self._python.submit(work, *arguments).result)[0]

    def _empty_out(self):
        shutil.rmtree(self._out, ignore_errors=True)
        return self._out

    def analysis(self, paths, options):
        yield by_command(paths, options, self._empty_out())
        yield self._in_python(in_python, paths, options, self._empty_out())
        for door, server in self._remote:
            out = self._empty_out()
            cost, run_ids = timed(self._pids[server], lambda: door(server, paths, options, out))  # noqa: B023
            _forget(server, run_ids)
            yield cost

    def cohort(self, paths):
        runs = {s: over_grpc(s, paths, {"genome": "hg19"}, self._empty_out()) for s in self._pids}
        cost = cost_of(CGHFLOW, "cohort", self._out, "--out", self._out / ".cohort")
        yield cost.seconds, cost.megabytes
        yield self._in_python(cohort_in_python, self._out)
        for door, server in self._remote:
            yield timed(self._pids[server], lambda: _cohort(door, server, runs[server]))[0]  # noqa: B023
        for server, run_ids in runs.items():
            _forget(server, run_ids)


def _cohort(door, server, run_ids):
    if door is over_http:
        body = {"run_ids": list(run_ids)}
        httpx.post(f"{server.url}/v1/cohorts", json=body, timeout=600).raise_for_status()
    else:
        with server.client() as client:
            client.cohort(run_ids)


def _forget(server, run_ids):
    """Or the next door would find the work done."""
    with server.client() as client:
        for run_id in run_ids:
            client.delete(run_id)


def table(doors, folder, size, wanted):
    def show(name, costs):
        row(name, *(f"{seconds:.2f} ({megabytes:.0f})" for seconds, megabytes in costs))

    heading(f"{size:,} probes: s (MB)", "CLI", "Python", "gRPC", "HTTP", "Kafka")
    readers = reader_cases(folder, size) if any(w[:4] in "read" for w in wanted) else ()
    for cases in (analysis_cases(folder, size), readers):
        for name, paths, options in cases:
            if any(name.startswith(start) for start in wanted):
                show(name, doors.analysis(paths, options))
    if any("cohort".startswith(start) for start in wanted):
        show("cohort of 8", doors.cohort(fresh(folder, 8, size, format="ratios")))


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--probes", type=int, action="append", help=f"default: {SIZES}")
    parser.add_argument("--feature", action="append", help="the start of a row's name")
    chosen = parser.parse_args(arguments)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        python = stack.enter_context(ProcessPoolExecutor(1, get_context("spawn")))
        server = stack.enter_context(embedded(folder / "embedded"))
        kafka = stack.enter_context(Kafka(folder / "kafka"))
        cluster = stack.enter_context(Cluster(folder / "cluster", kafka, partitions=2))
        for method in METHODS:
            cluster.add("segmentation", "--method", method).ready()
        doors = Doors(folder, python, server, cluster.add_stages(but=["segmentation"]))
        list(doors.analysis(fresh(folder, 1, 30_000), {"method": "all", "export": "all"}))
        for size in chosen.probes or SIZES:
            with tempfile.TemporaryDirectory() as inputs:
                table(doors, Path(inputs), size, chosen.feature or [""])


if __name__ == "__main__":
    main()
