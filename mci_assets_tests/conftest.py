import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

import mci_assets  # noqa: F401  Switches telemetry off before a test imports any library.

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The public recordings and word lists, which are not part of the project."""
    folder = Path(os.environ.get("MCI_TEST_DATA", Path(__file__).parents[2] / "shared" / "data")).resolve()
    if not folder.is_dir():
        outcome = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        outcome(f"No test data at {folder}: set MCI_TEST_DATA")
    return folder


@pytest.fixture(scope="session")
def finished_study(tmp_path_factory):
    """A small fluency study that has been run. Do not change it: `study` is a copy that may be."""
    from mci_assets_tests.studies import make_study, mci

    root = make_study(tmp_path_factory.mktemp("finished") / "study")
    mci("run", "--study", root)
    return root


@pytest.fixture
def study(finished_study, tmp_path):
    return Path(shutil.copytree(finished_study, tmp_path / "study", symlinks=True))


@pytest.fixture
def page():
    """A browser that reaches only files and this machine's own servers."""
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        opened = playwright.chromium.launch(executable_path=chromium, args=quiet).new_page()
        opened.route(lambda url: "//127.0.0.1" not in url and url[:5] != "file:", lambda route: route.abort())
        opened.set_default_timeout(90_000)
        yield opened
