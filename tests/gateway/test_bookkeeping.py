"""Batches, re-analyses and deliveries, with the workers' events made by hand."""

import json

import pytest

import cghflow
from cghflow.gateway import outbox, progress, queries, results, retention, runs, uploads
from cghflow.gateway.backend import Backend
from cghflow.gateway.inbox.delivery import deliver_next
from cghflow.gateway.settings import GatewaySettings
from cghflow.pipeline.submission import Submission
from cghflow.runtime.messages import FoundSample, Ingested, Reported, StoredFile
from cghflow.runtime.rpc.access import ANYONE
from cghflow.runtime.store import Keys


@pytest.fixture(params=["sqlite", "postgres"])
def backend(request, tmp_path):
    url = request.getfixturevalue("postgres").new_database() if request.param != "sqlite" else None
    settings = {"data_dir": tmp_path, "protocol_dir": tmp_path, "database_url": url}
    return Backend(GatewaySettings(min_free_mb=0, **settings))


def submit(backend, count, from_inbox=False, **options):
    parameters = runs.resolve(backend, "default", options)
    files = (uploads.store_file(backend, "default", "a", [b"%d" % n]) for n in range(count))
    submissions = [Submission(files=(file,), parameters=parameters) for file in files]
    return runs.submit(backend, ANYONE, submissions, from_inbox=from_inbox)


def jobs(backend):
    sent = []
    outbox.join_batches(backend)
    outbox.relay(backend, sent.extend, 100)
    return sent


def ingest(backend, *due):
    for job in due:
        found = FoundSample(name="a", raw=job.ticket.run_id)
        progress.follow(backend, [Ingested(ticket=job.ticket, samples=(found,))])


def test_a_quantile_target_is_never_made_from_a_part_of_its_batch(backend):
    ids = tuple(submit(backend, 3, quantile_batch=True))
    ingest(backend, *jobs(backend))
    assert [job.inputs for job in jobs(backend)] == [ids]

    with backend.database.write() as connection:
        outbox.resume_unfinished(connection)
    first, *others = jobs(backend)
    ingest(backend, first)
    assert jobs(backend) == []
    ingest(backend, *others)
    assert [job.inputs for job in jobs(backend)] == [ids]

    runs.cancel(backend, ANYONE, ids[0])
    runs.retry(backend, ANYONE, ids[0])
    ingest(backend, *jobs(backend))
    assert jobs(backend) == []

    runs.delete(backend, ANYONE, ids[2])
    assert [job.inputs for job in jobs(backend)] == [ids[:2]]


def test_another_protocol_replaces_the_old_one_but_not_the_samples_own_values(backend, tmp_path):
    (tmp_path / "lab.toml").write_text('name = "lab"\nversion = 1\nparameters.test_dye = "cy5"')
    [first] = submit(backend, 1, protocol="constitutional", test_dye="cy3")

    def again(changes, reset=()):
        run_id = runs.reanalyse(backend, ANYONE, first, changes, reset, None)
        chosen = queries.get_run(backend, ANYONE, run_id).parameters
        return chosen.protocol, chosen.test_dye, chosen.purity

    assert again({"seed": 1}) == ("constitutional@1", "cy3", 1)
    assert again({"protocol": "lab"}) == ("lab@1", "cy3", 0)
    assert again({}, ["protocol"]) == ("", "cy3", 0)


def test_a_result_that_the_store_has_lost_holds_up_no_other(backend, tmp_path):
    lost, kept = submit(backend, 2, from_inbox=True)
    backend.store.put(Keys("default").result(kept, 0, "calls.tsv"), b"")
    for job in jobs(backend):
        ingest(backend, job)
        outcome = {"files": (StoredFile("calls.tsv", 0, ""),), "summary": {"qc_verdict": "pass"}}
        progress.follow(backend, [Reported(ticket=job.ticket, sample=0, **outcome)])
    assert [deliver_next(backend, tmp_path) for _ in range(3)] == [True, True, False]
    assert (tmp_path / f"a.{kept}/calls.tsv").exists()
    assert "lost" in json.loads((tmp_path / f"a.{lost}.failed/error.json").read_text())["error"]
    with pytest.raises(cghflow.ServerError, match="lost"):
        list(results.download(backend, ANYONE, lost, 0, "calls.tsv"))


def test_pruning_with_the_wrong_database_frees_nothing(backend, tmp_path):
    deleted, kept = submit(backend, 2)
    runs.delete(backend, ANYONE, deleted)
    for run_id in (deleted, kept):
        backend.store.put(Keys("default").result(run_id, 0, "calls.tsv"), b"abc")
    wrong = Backend(GatewaySettings(data_dir=tmp_path / "other", store_url=backend.settings.store))
    with pytest.raises(cghflow.InputError, match="never had"):
        retention.prune(wrong, 0)
    assert retention.prune(backend, 0)["runs"] == 3


@pytest.mark.parametrize("url", ["runs.db", "mysql://a:secret@b/c", "sqlite://", "postgres://a:b"])
def test_a_mistyped_database_url_is_refused(url, tmp_path):
    with pytest.raises(cghflow.InputError, match="Write --database-url"):
        Backend(GatewaySettings(data_dir=tmp_path, database_url=url))


def test_a_database_that_does_not_open_gives_the_cause_but_no_password(postgres, tmp_path):
    url = postgres.new_database().replace("cghflow@", "cghflow:secret@") + "_typo"
    with pytest.raises(cghflow.ServerError, match="does not exist") as raised:
        Backend(GatewaySettings(data_dir=tmp_path, database_url=url))
    assert "secret" not in str(raised.value)
