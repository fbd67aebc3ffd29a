"""`mci ui`, through a real browser and Dagster's real daemon."""

import shutil
import time

import pytest

from mci_assets_tests.servers import serving
from mci_assets_tests.studies import add_people, change_params, figures, make_study, mci

pytestmark = pytest.mark.slow


def wait_until_up_to_date(root, seconds=400):
    deadline = time.monotonic() + seconds
    while not mci("status", "--study", root)["up_to_date"]:
        assert time.monotonic() < deadline
        time.sleep(2)


@pytest.fixture
def page():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        opened = playwright.chromium.launch(executable_path=chromium, args=quiet).new_page()
        opened.route(lambda url: "//127.0.0.1" not in url, lambda route: route.abort())
        opened.set_default_timeout(90_000)
        yield opened


def test_materialize_all_takes_a_study_that_never_ran_to_its_report(tmp_path, page, finished_study):
    with serving(root := make_study(tmp_path / "study")) as ui:
        page.goto(ui.dagster.login)
        page.goto(f"{ui.dagster.url}/asset-groups")
        page.get_by_role("button", name="Materialize all").click()
        page.get_by_role("button", name="Launch backfill").click()
        wait_until_up_to_date(root)
        page.goto(f"{ui.mlflow.url}/#/experiments/1/runs")
        page.get_by_text("fluency/letter-f/svm").first.wait_for()
    assert figures(root) == figures(finished_study)


def test_a_new_session_updates_the_report_with_no_command(study):
    change_params(study, automation={"sensor": True, "settle_s": 2})
    with serving(study):
        add_people(study, [20])
        wait_until_up_to_date(study)
    assert figures(study)["participants"] == 21
    assert len(list(study.glob(".mci/store/*/fluency_trial/*"))) == 21
