"""The tests of a whole visit, on the review page."""

import json

from mci_assets.analysis.open_study import OpenStudy
from mci_assets.study.folder import Study
from mci_assets_tests.review.pages import Page
from mci_assets_tests.studies import make_study
from samples.scripts import add_battery, fluency_visit


def test_a_test_that_was_not_found_comes_first_once_the_visit_is_cut_and_counts_when_placed(tmp_path):
    root = make_study(tmp_path, 1)
    (root / "data/recordings.csv").unlink()
    add_battery(root, 0, fluency_visit(0, skips_animals=True))
    page = Page(root)
    assert [(row["state"], row["measured"]) for row in page.queue()["rows"]] == [("to check", False)] * 2

    opened = OpenStudy(Study(root))
    opened.cut_batteries(opened.themes())
    first = page.queue()["rows"][0]
    person = first["participant"]
    assert (first["test"], first["state"]) == ("Verbal fluency: animals", "doubtful")
    assert page.view(person)["headline"] == []

    path = page.path(person)
    page.save(person, cells={"start_s": "1", "end_s": "61"}, exclude=False)
    saved = json.loads((root / f"data/corrections/{first['id']}.json").read_text())
    assert (saved["exclude"], saved["cells"]) == (False, {"start_s": "1.0", "end_s": "61.0"})
    assert (
        page.client.post(
            f"{path}/view", json={"changes": {"exclude": False, "cells": saved["cells"]}}
        ).json()["left_out"]
        is None
    )
    assert page.queue()["rows"][-1]["state"] == "checked"
