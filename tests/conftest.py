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
