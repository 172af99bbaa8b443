"""The report's B-allele track in a browser."""

# ruff: noqa: F811

import io

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image
from playwright.sync_api import expect

from cghflow.references.builds import load_genome
from cghflow.reporting.page.packing import pack_frequencies
from cghflow.reporting.palette import CALL_COLOURS
from tests.browser import browser, page  # noqa: F401
from tests.reporting.samples import result_files, tumour
from tests.reporting.test_report import in_view, search, show  # noqa: F401
from tests.snp_samples import END, Event, analysed, snp_case

LENGTHS = [load_genome("hg19").lengths[code] for code in range(1, 24)]


def files_of(sample, fit):
    return result_files(sample, [analysed(sample, fit)])


def row_of(frequency, height, track):
    """In a plot of this height, whose lowest `track` pixels run from -0.04 to 1.04."""
    return round(height - track * (frequency + 0.04) / 1.08)


def test_a_dense_array_shows_bands_despite_stray_snps(page, show):
    sample, fit = snp_case(probes=600_000)
    baf = sample.profile.baf
    baf[1::40] = np.random.default_rng(0).random(baf[1::40].size)
    show(files_of(sample, fit))
    picture = page.locator("#genome-plot .u-over").screenshot()
    pixels = np.asarray(Image.open(io.BytesIO(picture)).convert("RGB")).astype(int)
    height, width, _ = pixels.shape

    def columns(chromosome, start, end):
        at = (sum(LENGTHS[: chromosome - 1]) + place * 1e6 for place in (start, end))
        return slice(*(round(width * x / sum(LENGTHS)) for x in at))

    def ink(place, frequency):
        return 255 - pixels[row_of(frequency, height, 145), columns(*place), 0].mean()

    gain, normal = (7, 70, 150), (5, 60, 170)
    assert ink(gain, 0.38) > 4 * ink(gain, 0.2)
    assert ink(normal, 0.47) > 4 * ink(normal, 0.3)
    for fitted in (1 / 2.8, 1.8 / 2.8):
        row = row_of(fitted, height, 145)
        assert pixels[row - 2 : row + 2, columns(*gain), 2].mean(axis=1).min() < 110

    def marked(*place):
        green = list(bytes.fromhex(CALL_COLOURS["loh"][1:]))
        return (pixels[height - 150, columns(*place)] == green).all()

    assert marked(3, 10, 80) and marked(8, 60, 140) and marked(11, 5, 30) and marked(13, 9, 110)
    assert not marked(*gain) and not marked(*normal)


def test_the_track_shares_tooltip_and_selection(page, show):
    sample, fit = snp_case()
    profile = sample.profile
    index = int(np.flatnonzero((profile.chromosome == 7) & (abs(profile.baf - 0.64) < 0.01))[20])
    position = int(profile.position[index])
    profile.baf[index] = 0.64
    show(files_of(sample, fit))
    search(page, f"7:{position - 400_000}-{position + 400_000}")
    box = page.locator("#region-plot .u-over").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + row_of(0.64, box["height"], 160)
    page.mouse.move(x, y)
    expect(page.locator("#tooltip")).to_contain_text(sample.probe[index].as_py())
    expect(page.locator("#tooltip")).to_contain_text("BAF 0.64")
    page.mouse.down()
    page.mouse.move(x + box["width"] / 4, y, steps=3)
    page.mouse.up()
    assert in_view(page)[1:] == pytest.approx((position, position + 200_000), abs=3000)


def test_facts_and_calls_of_a_tumour(page, show):
    show(files_of(*snp_case(doubled=True, contamination=0.07)))
    facts = page.inner_text(".facts")
    assert "Genome doubled\nyes" in facts and "Contamination\n7.0%" in facts
    assert "1 loss 4 regions of LOH" in " ".join(page.inner_text("#findings > p").split())
    page.fill("#call-filter", "loh myc")
    expect(page.locator("#call-table tbody tr:visible")).to_contain_text(["3+0"])
    page.fill("#call-filter", "wt1")
    page.locator("#call-table tbody tr:visible td").first.click()
    expect(page.locator("#selection")).to_contain_text("LOH in 40% of cells, major + minor 2+0")


def test_a_constitutional_sample_has_homozygosity(page, show):
    facts = {"homozygous_share": 0.036, "disomies": (15,), "triploid": True}
    show(files_of(*snp_case([Event(15, 1, END, 2, 0)], purity=1, **facts)))
    facts = page.inner_text(".facts")
    for fact in ("Homozygous\n3.6%", "Possible UPD\n15", "Triploidy\nyes"):
        assert fact in facts
    assert "No gain or loss" in page.inner_text("#findings")
    assert "Homozygosity 15" in page.inner_text(".card")
    assert "LOH" not in page.inner_text("header") + page.inner_text("#findings, #calls")


def test_without_frequencies_there_is_no_track(page, show):
    sample = tumour()
    empty = replace(sample.profile, baf=np.full(sample.profile.log2.size, np.nan))
    for each in (sample, replace(sample, profile=empty)):
        show(result_files(each))
        assert page.locator("#genome-plot .u-over").bounding_box()["height"] == 266
        text = page.inner_text("body")
        assert not [word for word in ("LOH", "BAF", "allele", "minor") if word in text]


def test_a_frequency_costs_under_a_byte():
    baf = snp_case()[0].profile.baf
    assert len(pack_frequencies(baf)["planes"]) < baf.size
