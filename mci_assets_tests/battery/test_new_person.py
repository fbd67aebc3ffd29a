"""A new person's whole visit, given to a model that was trained on the parts of batteries."""

import shutil

import pytest

from mci_assets_tests.studies import make_study, mci, word_list
from samples.scripts import add_battery, fluency_visit

pytestmark = pytest.mark.slow
PEOPLE = 12


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = make_study(tmp_path_factory.mktemp("visits") / "study", PEOPLE)
    shutil.rmtree(root / "data/lists")
    (root / "data/recordings.csv").unlink()
    for number in range(PEOPLE):
        add_battery(root, number, fluency_visit(number))
    mci("run", "--study", root)
    return root


def predict(root, name, text, *options):
    (file := root.parent / name).write_text(text)
    return mci("predict", file, "--unproven", "--study", root, *options)


@pytest.mark.parametrize(("prompt", "words"), [("F", len(word_list(20).split())), ("animals", 6)])
def test_only_the_models_test_is_scored(root, prompt, words):
    risk = predict(root, "new.vtt", fluency_visit(20).as_captions(), "--prompt", prompt)
    assert (risk["measures"]["word_count"], risk["measures"]["intrusion_count"]) == (words, 0)
    assert risk["status"] == "predicted"


def test_a_visit_without_the_test_is_declined(root):
    visit = fluency_visit(20, skips_animals=True).as_captions()
    risk = predict(root, "new.vtt", visit, "--task", "battery", "--theme", "animals")
    assert (risk["status"], risk["measures"]) == ("declined", {})
    assert "--start-s" in risk["reason"]


def test_a_single_list_is_taken_whole(root):
    risk = predict(root, "new.txt", "fish, fox, frog, ferret, falcon", "--theme", "F")
    assert risk["measures"]["word_count"] == 5
