"""The headline says what was ruled out, what could not be, and what is at fault."""

import numpy as np

from mci_assets.evaluation.verdict import judge
from mci_assets.report.cohort_tables import InclusionStatus
from mci_assets.report.findings import headline
from samples import designs

NAMES = ("NC", "MCI")


def record(study, scores):
    counts = {"participants": 100, "impaired": 50, "normal": 50, "auc": 0.8, "auc_low": 0.7, "auc_high": 0.9}
    scores = np.asarray(scores) + np.random.default_rng(10).normal(size=100)
    return counts | judge(study.cohort, scores[None], study.confounds).record


def said(found, statuses=()):
    return headline(found | {"primary": "linear", "models": {}}, NAMES, statuses)


def test_a_signal_names_what_was_ruled_out_and_what_was_not_known():
    study = designs.no_effect(0)
    study.confounds.stated["education"] = study.confounds.stated["room"] = None
    sentence = said(record(study, 2 * study.labels))
    assert "alike in age, sex and recording conditions (adjusted AUC 0.9" in sentence
    assert sentence.endswith("Not known, and so not ruled out: education and room.")


def test_a_study_without_ages_does_not_read_as_if_age_had_been_tested():
    study = designs.age_gap(0, blank=(1, 1))
    sentence = said(record(study, 2 * study.labels))
    assert "age is known for under 8 people in a group" in sentence
    assert "alike" not in sentence


def test_the_outside_test_and_its_confound_are_named():
    study, outside = designs.no_effect(0), designs.age_gap(1)
    test = record(outside, outside.confounds.stated["age"] / 3)
    _, _, of_test = said(record(study, 2 * study.labels) | {"test": test}).partition("Outside test: ")
    assert of_test.startswith("confounded.")
    assert "goes with age (AUC 0." in of_test


def test_only_unequal_losses_are_mentioned():
    study = designs.no_effect(0)

    def losing(*counts):
        statuses = [
            InclusionStatus(str(number), label, False, "too quiet" if number < lost else None, ())
            for label, lost in enumerate(counts)
            for number in range(60)
        ]
        return said(record(study, 2 * study.labels), statuses)

    assert "The MCI group lost many more recordings (20 of 60, against 5 of 60)" in losing(5, 20)
    assert "The MCI group lost many more recordings, so" in losing(2, 20)
    assert "lost" not in losing(18, 20)
