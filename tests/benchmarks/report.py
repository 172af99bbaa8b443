"""What the result folder costs: `python -m tests.benchmarks.report`."""

import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.browser import launch
from tests.reporting.samples import analyse, result_files, tumour

REPEATS = 3


def opening_seconds(browser, path):
    """Wall time from navigation until every plot is drawn, in a new tab."""
    page = browser.new_page(viewport={"width": 1280, "height": 900})
    page.goto(path.as_uri())
    page.wait_for_selector("body[data-ready]")
    milliseconds = page.evaluate("performance.getEntriesByName('ready')[0].startTime")
    page.close()
    return milliseconds / 1000


def main():
    print("| Probes | All files, CPU s | The first time, CPU s | report.html, MB | Opens in, s |")
    print("|---|---|---|---|---|")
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
            opening = statistics.median(opening_seconds(browser, path) for _ in range(REPEATS))
            later = statistics.median(seconds[1:])
            figures = (later, seconds[0], size / 1e6, opening)
            print(f"| {probes:,} |", *(f"{figure:.2f} |" for figure in figures))


if __name__ == "__main__":
    main()
