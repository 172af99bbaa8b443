from cghflow.reporting.batch import write_batch_files
from cghflow.reporting.folder import FolderFiles, folder_name, write_folder
from tests.browser import browser, page  # noqa: F401
from tests.reporting.samples import EVENTS, analyse, result_files, rows, tumour

NAMES = ("=1+1", "<i>#2 样本?")


def write_batch(out):
    sample = tumour(2000)
    entries = []
    for name, events in zip(NAMES, (EVENTS, EVENTS[2:3]), strict=True):
        files = result_files(sample, [analyse(sample, events)], sample=name)
        write_folder(files, out / folder_name(name))
        entries.append(files["segments.seg"])
    write_batch_files(out, {"bad.txt": "Line 3:\t<b>no number</b>"})
    return entries, FolderFiles(out)


def test_table_and_segments_hold_every_sample(tmp_path):
    entries, files = write_batch(tmp_path)
    table = rows(files["samples.tsv"])
    assert [(row["sample"], row["status"], row["qc_verdict"]) for row in table] == [
        ("'=1+1", "analysed", "pass"),
        (NAMES[1], "analysed", "pass"),
        ("bad.txt", "failed", ""),
    ]
    assert (table[1]["calls"], table[2]["error"]) == ("1", "Line 3: <b>no number</b>")
    assert rows(files["segments.seg"]) == [row for each in entries for row in rows(each)]


def test_a_batch_of_failures_still_has_an_index(tmp_path):
    write_batch_files(tmp_path, {"a": "No such file"})
    assert "No such file" in (tmp_path / "index.html").read_text()


def test_the_index_sorts_and_leads_to_the_reports(tmp_path, page):  # noqa: F811
    write_batch(tmp_path)
    page.goto((tmp_path / "index.html").as_uri())
    assert "<b>no number</b>" in page.inner_text("#failures")
    page.click("th:has-text('Gains')")
    assert page.locator("td.name").all_inner_texts() == [NAMES[1], NAMES[0]]
    page.click("td.name a")
    page.wait_for_selector("body[data-ready]")
    assert page.inner_text("h1") == NAMES[1]
