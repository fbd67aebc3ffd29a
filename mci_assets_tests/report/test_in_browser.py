"""The report on paper and on a phone."""

import shutil
import subprocess
import unicodedata
from collections import Counter
from dataclasses import replace

import pytest

from mci_assets.task.table_cells import estimate, mean_and_sd
from mci_assets.task.tables_and_figures import Figure, Table, new_drawing, to_svg
from mci_assets_tests.report.summaries import report_files, summary_of
from mci_assets_tests.studies import THEME

pytestmark = pytest.mark.slow

A4_TEXT_WIDTH_PX = 680
LONG_NAME = "Amnestic_mild_cognitive_impairment_of_several_domains"
CUT = """() => [...document.querySelectorAll("body *")]
    .filter(e => e.getBoundingClientRect().right > document.documentElement.clientWidth
        || e.clientWidth && e.scrollWidth > e.clientWidth + 1)
    .map(e => e.outerHTML.slice(0, 80))"""


def awkward():
    """Wider and longer tables, and a taller figure, than a task of ours makes."""
    for count in (3, 6, 11, 20):
        columns = [LONG_NAME, *["Specificity"] * (count - 2), "AUC (95% interval)"]
        cells = [
            [
                LONG_NAME,
                *(mean_and_sd(row, column) for column in range(count - 2)),
                estimate(count, -row, 0, 2),
            ]
            for row in range(60 if count == 6 else 3)
        ]
        yield Table(f"of_{count}", f"A table of {count}", "Its caption.", columns, cells)
    drawing = new_drawing(5, 20)
    drawing.text(0.1, 0.98, "Top of the tall figure")
    drawing.text(0.1, 0.01, "Foot of the tall figure")
    yield Figure("tall", "A tall figure", "Its caption.", to_svg(drawing))


@pytest.fixture
def report(finished_study, page, tmp_path):
    summary = summary_of(finished_study)
    figure = next(item for part in summary.sections.values() for item in part if isinstance(item, Figure))
    sections = {"Awkward": [*awkward(), replace(figure, title=LONG_NAME)]}
    other = summary.model_copy(update={"theme": LONG_NAME, "sections": sections})
    (tmp_path / "report.html").write_text(report_files(summary, other)["report.html"], encoding="utf-8")
    page.goto((tmp_path / "report.html").as_uri())
    return page


def squeezed(text):
    return "".join(unicodedata.normalize("NFKC", text).split())  # A PDF joins f and i.


@pytest.fixture
def printed(report, tmp_path):
    """The text of each A4 sheet, in the order in which it was drawn, less what falls off the paper."""
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not on the PATH")
    report.pdf(path=tmp_path / "report.pdf", prefer_css_page_size=True)
    command = ["pdftotext", "-raw", "-enc", "UTF-8", tmp_path / "report.pdf", "-"]
    text = subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout
    return [squeezed(sheet) for sheet in text.split("\f")]


def test_the_pdf_has_every_cell_of_every_row(report, printed):
    report.emulate_media(media="print")
    as_drawn = """rows => rows.map(row => [...row.cells].map(cell =>
        (getComputedStyle(cell, "::before").content == "none" ? "" : cell.dataset.of) + cell.textContent
    ).join(""))"""
    rows = Counter(map(squeezed, report.locator("tr:visible").evaluate_all(as_drawn)))
    assert len(rows) > 150
    assert [row for row, count in rows.items() if "".join(printed).count(row) < count] == []


def test_each_caption_is_on_the_sheet_of_its_figure_or_its_table_s_first_row(report, printed):
    for title, inside in [
        ("ROC curve", "1 − specificity"),
        ("Flow of participants", "Used to train"),
        ("A tall figure", "Top of the tall figure"),
        ("A tall figure", "Foot of the tall figure"),
        *((f"A table of {count}", f"{count}.00 (0.00 to 0.00)") for count in (3, 6, 11, 20)),
    ]:
        assert any(squeezed(title) in sheet and squeezed(inside) in sheet for sheet in printed), title


def test_nothing_runs_past_the_edge_of_a_phone_a_tablet_or_a4(report):
    screens = [("screen", width) for width in (320, 390, 641, 768, 961, 1280)]
    for media, width in [*screens, ("print", A4_TEXT_WIDTH_PX)]:
        report.emulate_media(media=media)
        report.set_viewport_size({"width": width, "height": 800})
        assert report.evaluate(CUT) == [], (media, width)


def test_a_click_saves_a_table_or_a_figure(report, finished_study):
    for title, name in [("ROC curve", "roc.svg"), ("The cohort", "cohort.csv")]:
        with report.expect_download() as download:
            report.get_by_label(f"Save {title}").click()
        assert download.value.suggested_filename == f"fluency-letter-f-{name}"
        assert download.value.path().read_bytes() == (finished_study / THEME / name).read_bytes()
