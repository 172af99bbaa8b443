import re

import yaml
from prometheus_client import generate_latest
from prometheus_client.parser import text_string_to_metric_families

from cghflow.runtime.metrics import Metrics
from tests.deploy.files import DEPLOY, dashboard_queries, output
from tests.harness.tools import prometheus_program

FOLDER = DEPLOY / "prometheus"
RULES = yaml.safe_load((FOLDER / "alerts.yml").read_text())["groups"][0]["rules"]


def test_promtool_accepts_the_configuration():
    output(prometheus_program("promtool"), "check", "config", FOLDER / "prometheus.yml")


def test_each_alert_fires_when_it_should_and_only_then():
    cases = FOLDER / "alerts_test.yml"
    output(prometheus_program("promtool"), "test", "rules", cases)
    tests = yaml.safe_load(cases.read_text())["tests"]
    checks = [check for test in tests for check in test.get("alert_rule_test", ())]
    fired = {check["alertname"] for check in checks if check.get("exp_alerts")}
    assert fired == {rule["alert"] for rule in RULES}


def test_rules_and_dashboard_name_only_exported_metrics_and_labels():
    metrics = Metrics()
    metrics.announce("ingestion")
    metrics.requests.labels("GetRun", "OK")
    for name in dir(metrics):
        if name.startswith("observe_"):
            getattr(metrics, name)(lambda: {"any": 1})
    families = text_string_to_metric_families(generate_latest(metrics.registry).decode())
    exported = {s.name: s.labels.keys() for family in families for s in family.samples}
    for query in dashboard_queries() + [rule["expr"] for rule in RULES]:
        named = re.findall(r"\b((?:cghflow|process)_\w+)(\{.*?\})?", query)
        assert named or "ALERTS" in query
        for name, selector in named:
            assert set(re.findall(r"(\w+)[=!]", selector)) <= exported[name], query
