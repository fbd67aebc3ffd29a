"""One person against the controls. R's values are from lm, predict and pt on `visit_table(0)`."""

import numpy as np
import pytest

from mci_assets.analysis.saved_norms import NORMS, read_norms, write_norms
from mci_assets.core.errors import InputError, Unusable
from mci_assets.evaluation.statistics.norms import fit_norms
from samples.visit_cohorts import as_visits, visit_table

PERSON = {"age": 80, "sex": "male", "education": 10}
TABLE = visit_table(0)


def norms_of(table):
    return fit_norms(as_visits(table))[""]


@pytest.mark.parametrize(
    ("measure", "value", "in_r"),
    [("words", 12, (17.1037346, -1.5149917, 6.8308189)), ("pause", 3, (0.9626522, 2.1690972, 98.236007))],
)
def test_a_percentile_is_r_s_and_a_skewed_measure_is_placed_by_its_logarithm(measure, value, in_r):
    found = norms_of(TABLE).standing({measure: value}, PERSON)[measure]
    assert (found.expected, found.t, found.percentile) == pytest.approx(in_r)


def test_reliable_change_is_r_s():
    found = norms_of(TABLE).change({"words": 20}, {"words": 14})["words"]
    assert (found.expected, found.index, found.p) == pytest.approx((0.33439792, -3.15026052, 0.0028359192))
    assert found.is_reliable


def test_five_in_a_hundred_new_controls_are_under_the_fifth_percentile():
    low = []
    for seed in range(40):
        table = visit_table(seed, {"NC": 50}, visits=1)
        norms = norms_of(table[:30])
        for row in table[30:].to_dict("records"):
            if norms.ranges["age"][0] <= row["age"] <= norms.ranges["age"][1]:
                low.append(norms.standing(row, row)["words"].percentile < 5)
    assert 0.03 < np.mean(low) < 0.075


@pytest.mark.parametrize(
    ("change", "reason"),
    [({"age": None}, "need the person's age"), ({"age": 40}, "from 55 to 90"), ({"sex": "other"}, "under 5")],
)
def test_someone_unlike_every_control_is_not_placed(change, reason):
    with pytest.raises(Unusable, match=reason):
        norms_of(TABLE).standing({"words": 12}, PERSON | change)


def test_each_language_has_its_own_norms_or_none():
    table = TABLE.assign(form=np.select([TABLE.person < 9, TABLE.person < 25], ["th", "zh"], "en"))
    assert {form: n.controls for form, n in fit_norms(as_visits(table)).items()} == {"en": 25, "zh": 16}


def test_a_rare_category_gets_no_coefficient_of_its_own():
    norms = norms_of(TABLE.assign(sex=TABLE.sex.mask(TABLE.person < 2, "other")))
    assert (norms.controls, norms.levels) == (48, {"sex": ["female", "male"]})


def test_a_count_that_is_mostly_zero_has_no_percentile():
    assert "slips" not in norms_of(TABLE.assign(slips=1.0 * (TABLE.person % 5 == 0))).measures


def test_controls_without_any_trait_are_still_a_norm():
    norms = norms_of(TABLE.assign(age=None, sex=None, education=None))
    mean = TABLE.query("group == 'NC' and years == 0").words.mean()
    assert norms.standing({"words": mean}, {})["words"].percentile == pytest.approx(50)


def test_saved_norms_come_back_whole_or_are_refused(tmp_path):
    assert read_norms(tmp_path) == {}
    write_norms(norms := fit_norms(as_visits(TABLE)), tmp_path)
    assert read_norms(tmp_path) == norms
    (tmp_path / NORMS).write_text("{")
    with pytest.raises(InputError, match="damaged"):
        read_norms(tmp_path)
