import pytest


@pytest.fixture(scope="session", autouse=True)
def _no_installed_references(tmp_path_factory):
    """A developer's own references must not change any result."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CGHFLOW_REFERENCE_DIR", str(tmp_path_factory.mktemp("references")))
        patch.delenv("CGHFLOW_TOKEN", raising=False)
        yield


@pytest.fixture(scope="session")
def arrays(tmp_path_factory):
    """Eight small Feature Extraction files of simulated tumours."""
    from tests.harness.arrays import simulate

    return simulate(tmp_path_factory.mktemp("arrays"), 8)


@pytest.fixture(scope="session")
def kafka(tmp_path_factory):
    """One broker. `kafka.secure` wants TLS with `kafka.certificate`, and a password."""
    from tests.harness.certificate import Certificate
    from tests.harness.kafka import Kafka

    folder = tmp_path_factory.mktemp("kafka")
    certificate = Certificate(folder)
    with Kafka(folder, certificate=certificate) as broker:
        broker.certificate = certificate
        yield broker


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    from tests.harness.storage import Postgres

    with Postgres(tmp_path_factory.mktemp("postgres")) as server:
        yield server


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    from tests.harness.storage import S3

    with S3(tmp_path_factory.mktemp("s3")) as server:
        yield server
