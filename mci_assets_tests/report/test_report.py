"""The report as the source of a manuscript: its files, its checklist and its size."""

import base64
import csv
import io
import re
from urllib.parse import unquote

import numpy as np
import pytest
from bs4 import BeautifulSoup

from mci_assets.report import model_tables
from mci_assets.report.tripod import checklist
from mci_assets.task.table_cells import HIDDEN, estimate, mean_and_sd
from mci_assets.task.tables_and_figures import Table, new_drawing, to_svg
from mci_assets.upkeep.withdrawal.results import TOP, holds_individuals, theme_folder_of
from mci_assets_tests.report.summaries import report_files, summary_of
from mci_assets_tests.studies import THEME, figures, rows


def parsed(page):
    return BeautifulSoup(page, "html.parser")


def test_an_estimate_is_one_cell_on_the_page_and_three_numbers_in_the_file():
    cells = [["=A1", estimate(-0.02, -0.5, 0.25, 2), mean_and_sd(-1.5, 0.5)], ["b", HIDDEN, None]]
    table = Table("t", "", "", ["Model", "Gain (95% interval)", "F1, mean ± SD"], cells)
    assert str(cells[0][1]) == "-0.02 (-0.50 to 0.25)"
    assert table.file.text.splitlines() == [
        "Model,Gain,Gain low,Gain high,F1 mean,F1 SD",
        "'=A1,-0.02,-0.5,0.25,-1.5,0.5",
        "b,,,,,",
    ]


def test_no_table_of_a_run_holds_numbers_as_text(finished_study):
    tables = [
        i for part in summary_of(finished_study).sections.values() for i in part if isinstance(i, Table)
    ]
    cells = [c for t in tables for row in rows(finished_study / THEME / t.file.name) for c in row.values()]
    numeric = [cell for cell in cells if re.match(r"[-'<−]*\d", cell)]
    assert len(numeric) > 100
    assert np.isfinite([float(cell) for cell in numeric]).all()


def test_every_table_and_figure_can_be_saved_as_the_file_in_results(finished_study):
    page = parsed((finished_study / "results/report.html").read_text(encoding="utf-8"))
    links = [shown.find_parent("figure").select_one("a[download]") for shown in page.select("table, img")]
    saved = {link["download"]: base64.b64decode(link["href"].split(",")[1]) for link in links}
    assert len(saved) == len(links)
    for name in ("flow.svg", "roc.svg", "cohort.csv", "models.csv"):
        assert saved[f"fluency-letter-f-{name}"] == (finished_study / THEME / name).read_bytes()


def test_the_curve_for_dvc_has_the_reported_area(finished_study):
    curve = np.loadtxt(finished_study / "results/plots/fluency-letter-f.csv", delimiter=",", skiprows=1)
    found = figures(finished_study)
    area = found["models"][found["primary"]]["auc"]
    assert np.trapezoid(curve[:, 1], curve[:, 0]) == pytest.approx(area, abs=1e-4)
    assert f"AUC {area:.2f} (" in (finished_study / THEME / "roc.svg").read_text(encoding="utf-8")


def test_the_constant_baseline_reads_one_half(finished_study):
    found = figures(finished_study)["baselines"]["majority"]
    assert [found[name] for name in ("auc", "auc_low", "auc_high", "uar")] == [0.5] * 4


def test_no_gain_is_claimed_over_a_baseline_below_chance():
    found = {"auc": 0.3, "auc_low": 0.1, "auc_high": 0.6, "uar": 0.4, "gain": 0.3}
    table = model_tables.baselines({"demographics": found})
    assert str(table.rows[0][-1]) == "none claimed"
    assert list(csv.reader(io.StringIO(table.file.text)))[1][-1] == ""


def test_compacting_a_drawing_leaves_its_text_alone():
    drawing = new_drawing(2, 2)
    drawing.text(0.123456, 0.5, 'a x="1.23456"  > b')
    assert 'a x="1.23456"  &gt; b' in to_svg(drawing)


def test_the_checklist_has_every_item_of_tripod_ai_once(finished_study):
    parts = {3: "abc", 5: "ab", 6: "abc", 8: "abc", 9: "abc", 12: "abcdefg", 18: "abcdef", 20: "abc"}
    parts |= {23: "ab", 27: "abc"}
    numbers = [f"{number}{part}" for number in range(1, 28) for part in parts.get(number, [""])]
    assert [row["Item"] for row in rows(finished_study / "results/tripod_ai.csv")] == numbers


def test_the_checklist_points_only_to_what_the_report_has(finished_study):
    page = parsed((finished_study / "results/report.html").read_text(encoding="utf-8"))
    headings = {heading.text for heading in page.select("h2, h3, h4")}
    items = {number: cells for number, _, *cells in checklist([summary_of(finished_study)]).rows}
    assert "ROC curve" in items["23a"][0]
    assert items["12g"] == items["17"] == [None, "All of it"]  # There is no outside test.
    del items["22"]  # The model is a folder.
    assert {title for where, _ in items.values() if where for title in where.split("; ")} <= headings


def test_sixty_themes_give_a_small_front_page_whose_contents_lead_to_each(finished_study):
    summary = summary_of(finished_study)
    files = report_files(*(summary.model_copy(update={"theme": f"ก/{n} #"}) for n in range(60)))
    assert len(files["report.html"].encode()) < 1_000_000
    front = parsed(files["report.html"])
    links = [unquote(link["href"]) for link in front.select("nav a")]
    assert all(front.find(id=link[1:]) if link[0] == "#" else link in files for link in links)
    pages = [link for link in links if link in files]
    assert len(set(pages)) == 60
    assert "ROC curve" in files[pages[-1]]
    assert (theme_folder_of(pages[0]), holds_individuals(pages[0], {})) == (
        TOP,
        True,
    )  # A withdrawal erases it.
