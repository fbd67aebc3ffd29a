"""The statistics of a paper. R 4.2 gave the expected values, on `visit_table(0)` and `follow_up(0)`."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from mci_assets.evaluation.comparison import auc_difference
from mci_assets.evaluation.metrics import auc_interval
from mci_assets.evaluation.statistics.added_value import added_value
from mci_assets.evaluation.statistics.conversion import hazard_ratio
from mci_assets.evaluation.statistics.differences import group_differences, trait_effects
from mci_assets.evaluation.statistics.reliability import icc, reliability
from mci_assets.evaluation.statistics.sample_size import people_needed
from mci_assets.evaluation.statistics.slopes import slopes
from samples.visit_cohorts import as_visits, follow_up, visit_table

TABLE = visit_table(0)
LABELS = np.arange(100) % 2
FOLDS = (np.arange(100) // 2 % 5)[None]


def by_group(found, measure="words"):
    return {one.group: one for one in found if one.measure == measure}


def differences(table, measure="words"):
    return by_group(group_differences(as_visits(table)), measure)


def hazard(table, *traits):
    return hazard_ratio(table.score.values, table[list(traits)], table.years.values, table.converted.values)


@pytest.mark.parametrize(
    ("group", "difference", "error", "degrees", "q"),
    [
        ("MCI", -2.1179220, 0.98593783, 48.929010, 0.073362235),
        ("AD", -6.6248145, 1.21146529, 16.799452, 8.6807008e-05),
    ],
)
def test_group_differences_are_r_s(group, difference, error, degrees, q):
    """lm(words ~ group + age + sex + education), sandwich, clubSandwich and p.adjust. AD's HC3 is smaller."""
    found = differences(TABLE)[group]
    assert (found.low, found.high) == pytest.approx(stats.t.interval(0.95, degrees, difference, error))
    assert (found.difference, found.effect_size) == pytest.approx((difference, difference / 3.6838651))
    assert found.q == pytest.approx(q)


def test_the_controls_age_slope_is_r_s():
    found = trait_effects(as_visits(TABLE))[0]
    assert (found.trait, found.slope, found.low, found.high) == pytest.approx(
        ("age", -0.34636693, -0.53416344, -0.15857042)
    )


def test_a_group_of_under_five_is_not_shown():
    assert set(differences(TABLE[TABLE.person < 84])) == {"MCI"}
    assert set(by_group(slopes(as_visits(TABLE[TABLE.person < 84]).with_measures(["words"])))) == {
        "NC",
        "MCI",
    }


def test_a_rare_category_of_the_controls_is_not_shown():
    table = TABLE.assign(sex=TABLE.sex.mask(TABLE.person < 3, "other"))
    assert {found.trait for found in trait_effects(as_visits(table))} == {"age", "education", "sex: male"}


def test_people_of_unknown_age_are_left_out_and_not_filled_in():
    gaps = TABLE.person % 4 == 0
    assert differences(TABLE.assign(age=TABLE.age.mask(gaps))) == differences(TABLE[~gaps])


def test_a_trait_that_one_side_lacks_is_not_adjusted_for():
    lacking = TABLE.assign(education=TABLE.education.where(TABLE.group != "NC"))
    assert differences(lacking) == differences(TABLE.drop(columns="education"))


def test_a_language_s_own_level_is_no_group_difference():
    thai = (TABLE.person % 5 == 0) == (TABLE.group == "NC")
    table = TABLE.assign(form=np.where(thai, "th", "en"))
    moved = differences(table.assign(words=table.words + 50 * thai))
    assert moved["MCI"].difference == pytest.approx(differences(table)["MCI"].difference)


def test_a_group_that_a_language_fixes_is_not_compared():
    assert set(differences(TABLE.assign(form=np.where(TABLE.group == "AD", "th", "en")))) == {"MCI"}


def test_a_site_s_own_level_is_no_group_difference():
    north = (TABLE.person % 5 == 0) == (TABLE.group == "NC")
    table = TABLE.assign(site=np.where(north, "north", "south"))
    moved = differences(table.assign(words=table.words + 50 * north))
    assert moved["MCI"].difference == pytest.approx(differences(table)["MCI"].difference)


def test_a_site_that_is_even_between_the_groups_changes_nothing():
    assert differences(TABLE.assign(site=np.where(TABLE.person % 2, "north", "south"))) == differences(TABLE)


def test_someone_alone_in_a_category_changes_nothing():
    alone = differences(TABLE.assign(sex=TABLE.sex.mask(TABLE.person == 0, "other")))["MCI"]
    assert alone.p == pytest.approx(differences(TABLE[TABLE.person > 0])["MCI"].p)


def test_a_small_group_without_a_rare_slip_is_no_discovery():
    """Eight people in a row without it happen by chance in 17% of studies."""
    table = visit_table(0, {"NC": 200, "MCI": 8}, visits=1)[["person", "group", "years"]]
    slips = 1.0 * ((table.person % 5 == 0) & (table.group == "NC"))
    assert differences(table.assign(slips=slips), "slips")["MCI"].p > 0.1


def test_measures_that_cannot_vary_get_no_row():
    visits = as_visits(TABLE)
    flat = replace(visits, measures=pd.DataFrame({"same": [3.3] * len(TABLE), "unknown": np.nan}))
    assert [test(flat) for test in (group_differences, trait_effects, reliability, slopes)] == [[]] * 4


def test_reliability_is_r_s():
    """psych::ICC's ICC2, and a paired t.test."""
    found = reliability(as_visits(TABLE))[0]
    assert (found.people, found.icc, found.low, found.high) == pytest.approx(
        (90, 0.9070247, 0.8615593, 0.9379712)
    )
    practice = found.practice_effect, found.practice_low, found.practice_high
    assert practice == pytest.approx((-0.426983333, -0.893053392, 0.039086726))


def test_those_whose_diagnosis_changed_do_not_count_toward_reliability():
    converted = TABLE.assign(group=TABLE.group.mask((TABLE.person < 20) & (TABLE.years > 0), "MCI"))
    assert reliability(as_visits(converted)) == reliability(as_visits(TABLE[TABLE.person >= 20]))


def test_visits_that_agree_exactly_have_an_icc_of_one():
    assert icc(np.arange(9.0), np.arange(9.0)) == (1, 1, 1)


@pytest.mark.parametrize(
    ("measure", "visits", "in_r", "within"),
    [
        ("words", 3, (-1.06353451, 0.22812520, -1.1981168, 0.291367892), 1e-5),
        ("words", 2, (-1.0604288, 0.38908583, -1.4226182, 0.49421144), 1e-4),
        ("pause", 3, (0.16035072, 0.110231943, 0.0201028534, 0.140258986), 1e-3),
    ],
)
def test_slopes_are_r_s(measure, visits, in_r, within):
    """lme4's group * years + age + sex + education + (years | person), or (1 | person) for two visits.

    People do not differ in `pause`, so its fit lies on a boundary.
    """
    found = by_group(slopes(as_visits(TABLE[TABLE.years < visits - 0.5]).with_measures([measure])), measure)
    t = stats.t.ppf(0.975, sum(slope.people for slope in found.values()) - 3)
    estimates = found["MCI"].per_year, found["MCI"].against_controls
    assert [n for e in estimates for n in (e.value, (e.high - e.value) / t)] == pytest.approx(
        in_r, abs=within
    )


def test_a_site_s_drift_is_not_taken_for_the_patients_decline():
    """Nobody declines, but one site's measure falls by 2 a year, and it has most of the patients."""
    table = TABLE[TABLE.group != "AD"].assign(
        site=lambda t: np.where((t.person % 5 > 0) == (t.group == "MCI"), "b", "a")
    )
    noise = np.random.default_rng(0).normal(size=len(table))
    table = table.assign(words=noise - 2 * table.years * (table.site == "b"))
    unaware, found = (by_group(slopes(as_visits(t)))["MCI"] for t in (table.drop(columns="site"), table))
    assert unaware.against_controls.high < 0
    assert found.against_controls.low < 0 < found.against_controls.high
    assert found.per_year.low < -2 * 0.8 < found.per_year.high


def test_a_group_with_a_site_of_its_own_has_a_slope_but_no_difference():
    found = by_group(slopes(as_visits(TABLE.assign(site=np.where(TABLE.group == "AD", "b", "a")))))
    assert found["AD"].against_controls is None
    assert found["AD"].per_year.high < 0
    assert found["MCI"].against_controls.high < 0


def test_a_move_to_another_site_is_not_taken_for_decline():
    moved = (TABLE.years > 0) & (TABLE.person % 2 == 0)
    table = TABLE.assign(site=np.where(moved, "b", "a"), words=TABLE.words - 6 * moved)
    found = by_group(slopes(as_visits(table)))["NC"].per_year
    assert found.low < 0.3 < found.high


@pytest.mark.parametrize("visits", [2, 3])
def test_a_measure_that_stays_with_the_person_has_no_slope(visits):
    table = TABLE[TABLE.years < visits - 0.5]
    table = table.assign(words=table.groupby("person").words.transform("first"))
    assert slopes(as_visits(table).with_measures(["words"])) == []


def test_there_are_no_slopes_without_dates():
    assert slopes(as_visits(TABLE.assign(years=np.nan))) == []


def test_the_hazard_ratio_is_r_s():
    """survival::coxph(Surv(years, converted) ~ score + age)."""
    found = hazard(follow_up(0), "age")
    in_r = 51, 3.12601787, 2.20532869, 4.4310799
    assert (found.events, found.hazard_ratio, found.low, found.high) == pytest.approx(in_r, rel=1e-5)


def test_the_hazard_ratio_is_r_s_where_no_man_converted():
    table = follow_up(0).assign(sex=lambda t: np.where(t.converted | (t.index % 3 > 0), "female", "male"))
    found = hazard(table, "age", "sex")
    assert (found.hazard_ratio, found.low, found.high) == pytest.approx(
        (2.7185388, 1.939412, 3.8106669), rel=1e-4
    )


@pytest.mark.parametrize(("events", "is_fitted"), [(9, False), (10, True)])
def test_a_hazard_ratio_takes_ten_conversions(events, is_fitted):
    table = follow_up(0).assign(converted=lambda t: t.converted & (t.converted.cumsum() <= events))
    assert bool(hazard(table, "age")) == is_fitted


def test_the_gain_in_auc_is_r_s():
    """pROC's paired roc.test, whose error is then widened as for every cross-validated score."""
    first = TABLE.query("years == 0 and group != 'AD'")
    found = auc_difference(
        1 * (first.group == "MCI").values, -first.words.values[None], first.age.values[None]
    )
    error = (found["gain_high"] - found["gain"]) / (1.959964 * 1.41)
    assert (found["gain"], found["gain"] / error) == pytest.approx((0.023666667, 0.31828141))


def gain_over(moca, scores):
    return added_value(
        LABELS, scores[None], FOLDS, pd.DataFrame({"moca": moca}), pd.DataFrame(index=range(100))
    )


def test_a_score_adds_to_the_moca_only_if_it_knows_more():
    noise = np.random.default_rng(0).normal(size=(2, 100))
    moca = noise[0] - LABELS
    assert gain_over(moca, noise[1] - moca).gain_low < 0 < gain_over(moca, noise[1] + 2 * LABELS).gain_low


def test_a_missing_moca_does_not_flatter_the_score():
    moca = np.random.default_rng(0).normal(size=100) - 2 * LABELS
    found = gain_over(np.where(np.arange(100) < 60, np.nan, moca), -moca)
    assert (found.participants, found.gain) == pytest.approx((40, 0), abs=0.01)


def test_no_gain_is_counted_from_below_chance():
    moca = 1.0 * (FOLDS[0] == 0) * LABELS + (FOLDS[0] == 1) * (1 - LABELS)
    found = gain_over(moca, np.zeros(100))
    assert (found.auc_without, found.gain <= 0) == (0.5, True)


def test_the_people_needed_are_the_fewest_that_give_the_width():
    """By Hanley and McNeil's formula, an AUC of 0.8 with 300 a group has an SE of 0.018: 0.1 when widened."""
    assert (needed := people_needed(0.8, 0.5, 0.1)) == pytest.approx(600, abs=10)
    assert np.ptp(auc_interval(0.8, needed // 2 - 1, needed // 2 - 1)) > 0.1
    assert people_needed(0.8, 0.1, 0.1) > 2 * needed
