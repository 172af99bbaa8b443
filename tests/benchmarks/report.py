"""What the result folder costs: `python -m tests.benchmarks.report`."""

import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from tests.browser import launch
from tests.reporting.samples import analyse, result_files, tumour

REPEATS = 3


def tab_seconds(session):
    metrics = session.send("Performance.getMetrics")["metrics"]
    return next(metric["value"] for metric in metrics if metric["name"] == "ProcessTime")


def opening_seconds(browser, path):
    """From navigation until every plot is drawn, in a new tab: wall time and the tab's CPU time."""
    page = browser.new_page(viewport={"width": 1280, "height": 900})
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable")
    before = tab_seconds(session)
    page.goto(path.as_uri())
    page.wait_for_selector("body[data-ready]")
    milliseconds = page.evaluate("performance.getEntriesByName('ready')[0].startTime")
    used = tab_seconds(session) - before
    page.close()
    return milliseconds / 1000, used


def main():
    print("| Probes | All files, CPU s | First time, CPU s | Page, MB | Opens in, s | Tab, CPU s |")
    print("|---|---|---|---|---|---|")
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser, path = launch(playwright), Path(folder) / "report.html"
        # 244K comes first, so that its first time includes compiling the templates.
        for probes in (244_000, 2_400, 1_000_000):
            sample = tumour(probes)
            analyses = [analyse(sample)]
            seconds = []
            for _ in range(REPEATS + 1):
                start = time.process_time()
                files = result_files(sample, analyses)
                seconds.append(time.process_time() - start)
            size = path.write_bytes(files["report.html"])
            openings = [opening_seconds(browser, path) for _ in range(REPEATS)]
            later = np.median(seconds[1:])
            figures = (later, seconds[0], size / 1e6, *np.median(openings, axis=0))
            print(f"| {probes:,} |", *(f"{figure:.2f} |" for figure in figures))


if __name__ == "__main__":
    main()
