"""The fault run: `python -m tests.cluster.faults [ARRAYS] [SEED]`.

Arrays are submitted while services are killed at random, one broker of three is killed and the
database crashes. Then every run must have ended once, with the result of a direct call.
"""

import random
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.request import urlopen

import cghflow
from tests.harness.arrays import comparable, simulate
from tests.harness.cluster import Cluster
from tests.harness.kafka import Kafka
from tests.harness.lims import Lims
from tests.harness.processes import eventually
from tests.harness.storage import S3, Postgres

BAD_EVERY = 10


def fault_run(folder, postgres, s3, count, seed, rounds):
    """Each round kills every service once. Returns what was done and seen."""
    chance = random.Random(seed)
    paths = simulate(folder / "arrays", count, seed=seed)
    for path in paths[3::BAD_EVERY]:
        path.write_bytes(path.read_bytes()[:40_000])
    options = [{"method": ["strata", "cbs"]} if n % 4 == 0 else {} for n in range(count)]
    with Kafka(folder / "kafka", size=3) as kafka, Lims() as lims:
        settings = s3.environment | {
            "CGHFLOW_DATABASE_URL": postgres.new_database(),
            "CGHFLOW_STORE_URL": s3.new_store(),
            "CGHFLOW_WEBHOOKS": str(lims.config(folder / "webhooks.toml")),
        }
        with Cluster(folder, kafka, partitions=3, **settings) as cluster:
            cluster.add("segmentation", "--method", "cbs")
            cluster.add("segmentation")
            cluster.add_stages()
            struck = []
            faults = [_killer(service, struck) for service in cluster.services * rounds]
            chance.shuffle(faults)
            faults.insert(len(faults) // 3, chance.choice(kafka.nodes).kill)
            faults.insert(2 * len(faults) // 3, lambda: (postgres.crash(), postgres.start()))
            started = time.monotonic()
            with cluster.gateway.client(patience=300) as client:
                submitted = _submit_under(faults, client, paths, options, chance)
                for service in cluster.services:
                    service.ready()  # none may have died by itself
                _check_results(client, submitted, paths, options)
                _check_each_ended_once(client, submitted, lims)
            eventually(lambda: cluster.gateway.metric("cghflow_consumer_lag") == 0, 120, "no lag")
            jobs = [job for service in cluster.services for job in service.lines("job ended")]
            assert not [job for job in jobs if job["outcome"] == "dead_letter"]
    return {
        "arrays": count,
        "bad files": len(paths[3::BAD_EVERY]),
        "services killed": len(struck),
        "of them in mid-job": sum(struck),
        "seconds": round(time.monotonic() - started),
    }


def _killer(service, struck):
    def kill():
        service.ready()
        # In mid-job if one comes soon, since an idle worker has nothing to lose.
        url = f"http://127.0.0.1:{service.metrics_port}/metrics?name[]=cghflow_jobs_in_flight"
        deadline, working = time.monotonic() + 6 * (service.name != "gateway"), False
        while not working and time.monotonic() < deadline:
            time.sleep(0.002)
            with urlopen(url) as answer:
                working = answer.read().endswith(b" 1.0\n")
        service.kill()
        service.start()
        struck.append(working)

    return kill


def _submit_under(faults, client, paths, options, chance):
    """Each fault strikes while its share of the arrays is being submitted."""
    with ThreadPoolExecutor(1) as submitter:
        pending = []
        for number, fault in enumerate(faults):
            share = range(len(pending), len(paths) * (number + 1) // len(faults))
            pending += [submitter.submit(client.submit, paths[n], **options[n]) for n in share]
            fault()
            time.sleep(chance.uniform(1, 3))
        return [each.result() for each in pending]


def _check_results(client, submitted, paths, options):
    for each, path, chosen in zip(submitted, paths, options, strict=True):
        [result] = each.results(timeout=200)
        try:
            [direct] = cghflow.run(path, **chosen)
        except cghflow.InputError as error:
            assert result.error == str(error), each.run_id
        else:
            assert comparable(result) == comparable(direct), each.run_id


def _check_each_ended_once(client, submitted, lims):
    once = Counter(each.run_id for each in submitted)
    assert Counter(run.run_id for run in client.runs()) == once
    assert Counter(entry.run_id for entry in client.audit() if entry.action == "submit") == once
    assert Counter(delivery.run_id for delivery in client.deliveries()) == once
    eventually(lambda: Counter(m["data"]["run_id"] for m in lims.messages) == once, 120, "webhooks")


def main(count=200, seed=None):
    seed = random.randrange(10**6) if seed is None else seed
    folder = Path(tempfile.mkdtemp(prefix="cghflow-faults-"))
    print(f"Seed {seed}; the logs are in {folder}", flush=True)
    with Postgres(folder) as postgres, S3(folder) as s3:
        seen = fault_run(folder, postgres, s3, count, seed, rounds=max(1, count // 50))
    print("Every run ended once, with the right result:", seen)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
