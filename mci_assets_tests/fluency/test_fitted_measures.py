import numpy as np
import pandas as pd
import pytest

from mci_assets.evaluation.cohort import Cohort
from mci_assets.store.runner import Runner
from mci_assets.study.params import Params
from mci_assets.tasks.fluency.dictionary import PAPER_FEATURES


@pytest.mark.parametrize(("recorded", "is_fitted"), [(3, False), (12, True)])
def test_silences_of_a_few_recordings_among_typed_lists_are_not_fitted(tmp_path, recorded, is_fitted):
    inputs = pd.DataFrame(np.nan, range(60), list(PAPER_FEATURES)).assign(word_count=9.0, switching=4.0)
    inputs.loc[: recorded - 1, "total_silence_s"] = 30.0
    cohort = Cohort.of([f"P{n}" for n in range(60)], [n % 2 for n in range(60)])
    models = Params().task("fluency", [], Runner(tmp_path, 1), None).model_set(inputs, cohort).models
    assert ("total_silence_s" in models["svm"].columns) == is_fitted
    assert ("timing" in [family.name for family in models["families"].families]) == is_fitted
