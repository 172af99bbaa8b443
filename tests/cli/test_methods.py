import pytest
from typer.testing import CliRunner

from cghflow.cli.main import build_app
from cghflow.segmentation.registry import METHODS, method_module
from tests.support import cghflow


def printed(*arguments):
    return CliRunner().invoke(build_app("methods"), arguments, catch_exceptions=False).output


@pytest.mark.parametrize("method", METHODS)
def test_lists_every_method_and_explains_its_parameters(method):
    listing, page = printed("methods"), printed("methods", method.upper())
    assert f"\n{method} " in f"\n{listing}"
    for name in method_module(method).Parameters.__struct_fields__:
        assert f" {name}=" in listing
        assert f"\n{name}=" in page


def test_shows_defaults_and_limits():
    page = printed("methods", "quantreg")
    assert "penalty=1.5  (number, at least 0, at most 1000)" in page
    assert "cross_validate=false  (true or false)" in page


def test_an_unknown_method_is_wrong_usage():
    run = cghflow("methods", "haar")
    assert run.returncode == 2
    assert "Choose from" in run.stderr
