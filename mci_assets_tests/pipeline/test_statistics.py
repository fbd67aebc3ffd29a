"""The statistics of a paper, from a study's tables to its results."""

import pytest

from mci_assets.analysis.saved_norms import read_norms
from mci_assets_tests.studies import THEME, word_list


def test_a_model_s_folder_holds_the_norms_of_its_controls(finished_study):
    norms = read_norms(finished_study / THEME / "model")["en f"]
    mean = sum(len(word_list(number).split()) for number in range(0, 20, 2)) / 10
    assert (norms.controls, norms.traits) == (10, ["age"])
    assert norms.standing({"word_count": 9}, {"age": 74.5})["word_count"].expected == pytest.approx(mean)
