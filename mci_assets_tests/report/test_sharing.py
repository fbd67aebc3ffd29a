"""What the report's tables and figures tell of single people."""

import itertools
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mci_assets.core.pages import cell
from mci_assets.evaluation.small_groups import hide_small
from mci_assets.evaluation.subgroups import subgroup_metrics
from mci_assets.evaluation.validation import cross_validate
from mci_assets.report.cohort_tables import InclusionStatus, characteristics, inclusion
from mci_assets.report.flow_diagram import flow_diagram
from mci_assets.report.model_figures import performance
from mci_assets.task.feature_importance import draw_shap_values
from mci_assets.tasks.face.tables_and_figures import segments_figure
from mci_assets.tasks.fluency.tables_and_figures import distribution_figure
from samples.simulations import LINEAR, null_cohort

NAMES = ("NC", "MCI")
LABELS = np.repeat([1, 0], 20)


def cohort_rows(**traits):
    return shown_rows(characteristics(pd.DataFrame(traits), LABELS, NAMES))[1:]


def shown_rows(table):
    return [list(map(cell, row)) for row in table.rows]


def test_the_shap_figure_is_the_same_whoever_each_dot_belongs_to():
    random = np.random.default_rng(0)
    values = pd.DataFrame(random.normal(size=(32, 3)), columns=list("abc"))
    shifts = (values + random.normal(size=(32, 3))).round() * [1, 2, 4]  # With ties.
    orders = {name: random.permutation(32) for name in values}
    dealt = [pd.DataFrame({n: table[n].to_numpy()[orders[n]] for n in table}) for table in (shifts, values)]
    drawn = draw_shap_values("svm", "SVM", shifts, values).svg
    assert drawn == draw_shap_values("svm", "SVM", *dealt).svg
    assert drawn != draw_shap_values("svm", "SVM", -shifts, values).svg


def test_the_performance_figure_keeps_no_order_among_people_with_equal_scores():
    def drawn(labels):
        metrics = {"sensitivity": 0.5, "specificity": 0.5}
        return performance(labels, np.full(40, 0.5), metrics, NAMES).svg

    assert drawn(LABELS) == drawn(LABELS[::-1])


def test_the_box_plot_does_not_show_whose_value_is_extreme():
    cohort = null_cohort(0)[1]
    first, second = np.flatnonzero(cohort.labels == 1)[:2]

    def drawn(*extremes):
        counts = np.arange(100.0) % 10
        counts[[first, second]] = extremes
        return distribution_figure(pd.DataFrame({"count": counts}), cohort, NAMES).svg

    assert drawn(12, 40) == drawn(32, 20)


def test_the_segments_figure_does_not_trace_any_one_video():
    def drawn(longest):
        videos = [[40 + number, 50, 60] for number in range(11)] + [longest]
        return segments_figure(videos, [0, 1] * 6, NAMES, 30).svg

    assert drawn([500, 70, 80, 90]) == drawn([900, 300, 40])


@given(st.lists(st.integers(0, 12), min_size=2, max_size=4).filter(sum))
def test_no_hidden_count_follows_from_the_total_and_those_shown(counts):
    shown = hide_small(counts)
    assert all(count is None or count >= 5 for count in shown)
    rest, hidden = sum(counts) - sum(filter(None, shown)), shown.count(None)
    fitting = [guess for guess in itertools.product(range(13), repeat=hidden) if sum(guess) == rest]
    assert all(len(set(possible)) > 1 for possible in zip(*fitting, strict=True))


def test_a_site_with_one_person_is_neither_named_nor_left_to_subtraction():
    site = ["Lampang"] + ["North"] * 7 + ["South"] * 12 + ["North"] * 8 + ["South"] * 12
    shown = [row[:4] for row in cohort_rows(site=site)]
    assert shown == [
        ["Site: South", "12 (60%)", "12 (60%)", "24 (60%)"],
        ["Site: North or other", "8 (40%)", "8 (40%)", "16 (40%)"],
    ]


def test_a_total_that_would_give_a_hidden_count_is_hidden_too():
    sex = ["female"] * 2 + ["male"] * 18 + ["female"] * 10 + ["male"] * 10
    assert [row[1:4] for row in cohort_rows(sex=sex)] == [["hidden", "10 (50%)", "hidden"]] * 2


def test_sites_split_by_diagnosis_are_flagged_without_their_counts():
    site = ["North"] * 18 + ["South"] * 20 + ["North"] * 2
    assert [row[1:] for row in cohort_rows(site=site)] == [[*["hidden"] * 3, "0.7 or more"]] * 2


def test_the_mean_score_of_a_few_people_is_hidden():
    assert cohort_rows(mmse=[21, 23] + [np.nan] * 18 + [29] * 19 + [np.nan]) == [
        ["MMSE", "hidden", "29.0 ± 0.0", "hidden", "–"],
        ["MMSE: unknown", "18 (90%)", "under 5", "hidden", "–"],
    ]


def test_a_subgroup_of_all_but_two_people_is_left_out():
    inputs, cohort = null_cohort(0)
    traits = pd.DataFrame({"language": ["th"] * 2 + ["en"] * 98})
    assert subgroup_metrics(cross_validate(LINEAR, inputs, cohort).fits, cohort, traits) == {}


def losing(*people):
    """The first 20 have MCI."""
    return [
        InclusionStatus(f"P{number}", label, False, "no face" if number in people else None, ())
        for number, label in enumerate(LABELS.tolist())
    ]


def flow_lines(statuses):
    drawn = ElementTree.fromstring(flow_diagram(statuses, NAMES).svg)
    return [text.text for text in drawn.findall(".//{*}text")]


@pytest.mark.parametrize(
    ("lost", "listed", "excluded"),
    [
        ([0], ["hidden"] * 3, ["hidden", "hidden", "under 5"]),
        ([0, 1, 2, 3, 4, 39], ["hidden", "hidden", "40 (40)"], ["hidden", "hidden", "6 (6)"]),
        (range(6), ["20 (20)", "20 (20)", "40 (40)"], ["6 (6)", "0 (0)", "6 (6)"]),
    ],
)
def test_the_excluded_are_counted_only_in_fives_or_more(lost, listed, excluded):
    rows = {title: cells for title, *cells in shown_rows(inclusion(losing(*lost), NAMES))}
    assert (rows["Listed"], rows["Excluded: no face"]) == (listed, excluded)


def test_the_flow_counts_people_and_keeps_those_with_one_usable_recording():
    statuses = [*losing(*range(6), 39), InclusionStatus("P39", 0, False, None, ())]
    statuses += [InclusionStatus(f"T{number}", number % 2, True, None, ()) for number in range(10)]
    assert flow_lines(statuses) == [
        *("Listed", "50 people"),
        *("Left out: 6 people", "• 6 people: no face"),
        *("Held out as the test set", "10 people (5 MCI, 5 NC)"),
        *("Used to train and cross-validate", "34 people (14 MCI, 20 NC)"),
    ]


def test_the_flow_and_its_table_are_the_same_whether_one_person_is_lost_or_four():
    def shown(count, label):
        statuses = losing() + [InclusionStatus(f"L{n}", label, False, "no face", ()) for n in range(count)]
        return flow_diagram(statuses, NAMES), inclusion(statuses, NAMES)

    assert shown(1, 0) == shown(4, 1)
    assert "41 to 44 people" in shown(1, 0)[0].svg


def test_a_few_who_converted_count_by_their_first_visit_and_cannot_be_told_from_the_table():
    statuses = [InclusionStatus(f"P{number}", 1, False, None, (), 2) for number in (38, 39)] + losing()
    assert flow_lines(statuses)[-1] == "40 people (20 MCI, 20 NC)"
    assert [row[1:] for row in shown_rows(inclusion(statuses, NAMES))] == [
        ["20 (20)", "22 (20)", "42 (40)"]
    ] * 2


def test_notes_that_differ_only_in_a_count_share_a_row():
    noted = [InclusionStatus(f"P{n}", 1, False, None, [f"Mended: {n + 1}. Check them."]) for n in range(6)]
    title, *_, count = shown_rows(inclusion(noted, NAMES))[-1]
    assert (title, count) == ("Used, but: Mended. Check them.", "6 (6)")
