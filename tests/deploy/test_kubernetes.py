import shutil
from dataclasses import fields

import pytest
import yaml

from cghflow.gateway.settings import ServiceSettings
from cghflow.runtime.kafka.connection import topic_name
from cghflow.runtime.messages import QUEUES
from tests.deploy.files import DEPLOY, output, queue_of
from tests.harness.tools import conda_program

PREFIX = "lab.arrays"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """By kind and name, with another prefix than the default."""
    base = shutil.copytree(DEPLOY / "kubernetes", tmp_path_factory.mktemp("kubernetes") / "base")
    settings = base / "settings.env"
    settings.write_text(settings.read_text().replace("PREFIX=cghflow", f"PREFIX={PREFIX}"))
    kinds = {}
    for found in yaml.safe_load_all(output(conda_program("kustomize"), "build", base)):
        kinds.setdefault(found["kind"], {})[found["metadata"]["name"]] = found
    return kinds


def test_each_worker_is_scaled_on_its_own_queue(built):
    queues = []
    for scaler in built["ScaledObject"].values():
        deployment = built["Deployment"][scaler["spec"]["scaleTargetRef"]["name"]]["spec"]
        queues.append(queue_of(deployment["template"]["spec"]["containers"][0]["args"]))
        topic = topic_name(ServiceSettings(kafka_prefix=PREFIX), queues[-1])
        [trigger] = scaler["spec"]["triggers"]
        assert trigger["metadata"]["topic"] == trigger["metadata"]["consumerGroup"] == topic
        assert trigger["metadata"]["offsetResetPolicy"] == "earliest"
        assert trigger["authenticationRef"]["name"] in built["TriggerAuthentication"]
        assert "replicas" not in deployment, "each apply would undo the scaling"
    assert sorted(queues) == sorted(QUEUES)


def test_pods_are_hardened_and_probed(built):
    for deployment in built["Deployment"].values():
        pod = deployment["spec"]["template"]["spec"]
        assert pod["securityContext"]["runAsNonRoot"] and not pod["automountServiceAccountToken"]
        assert pod["terminationGracePeriodSeconds"] > ServiceSettings.grace_seconds
        for container in pod["containers"] + pod.get("initContainers", []):
            assert container["securityContext"] == {
                "allowPrivilegeEscalation": False,
                "readOnlyRootFilesystem": True,
                "capabilities": {"drop": ["ALL"]},
            }
            assert container["volumeMounts"][0]["mountPath"] == "/tmp"
            assert container["resources"]["limits"]["memory"]
        for probe in ("startupProbe", "readinessProbe", "livenessProbe"):
            assert pod["containers"][0][probe]["grpc"]["port"] == ServiceSettings.port


def test_each_service_selects_its_own_pods_alone(built):
    pods = {n: d["spec"]["template"]["metadata"]["labels"] for n, d in built["Deployment"].items()}
    assert built["Service"].keys() == pods.keys()
    for name, service in built["Service"].items():
        selector = service["spec"]["selector"].items()
        assert [n for n, labels in pods.items() if selector <= labels.items()] == [name]


def test_settings_are_ones_that_the_services_and_the_scalers_read(built):
    [(name, settings)] = built["ConfigMap"].items()
    known = {f"CGHFLOW_{field.name.upper()}" for field in fields(ServiceSettings)}
    assert {key for key in settings["data"] if key.startswith("CGHFLOW_")} <= known
    assert settings["data"]["CGHFLOW_GATEWAY"].partition(":")[0] in built["Service"]
    for reference in built["TriggerAuthentication"]["cghflow-kafka"]["spec"]["configMapTargetRef"]:
        assert reference["name"] == name and reference["key"] in settings["data"]
    assert "Secret" not in built
