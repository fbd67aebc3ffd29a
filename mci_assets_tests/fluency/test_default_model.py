import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import load_file

from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.learner import Fitting
from mci_assets.task.declaration import Measured
from mci_assets.tasks.fluency.measures.scoring import score_words
from mci_assets.tasks.fluency.models import family_learner
from mci_assets.tasks.fluency.totals import letter_totals

WORDS = [
    f"f{start}{end}" for start in ("la", "ra", "i", "o", "u") for end in ("t", "g", "n", "ck", "sh", "p")
]


def inputs(lists):
    return pd.DataFrame([score_words(list(words), "F").features for words in lists], dtype=float)


def fitted(seed, people=20):
    """People with MCI say fewer words. Some controls repeat one, so the data alone would reward repeats."""
    random, labels = np.random.default_rng(seed), np.arange(people) % 2
    lists = [random.permutation(WORDS)[: random.integers(12, 20) - 6 * label].tolist() for label in labels]
    table = inputs(words if label else [*words, words[0]] for words, label in zip(lists, labels, strict=True))
    learner = family_learner(set(table.columns[table.notna().any()]))
    return learner.fit(table, Cohort.of(range(people), labels), Fitting(seed))


@pytest.mark.parametrize("seed", range(5))
def test_risk_never_rises_with_a_further_word_and_never_falls_with_a_repeat(seed):
    model, words = fitted(seed), np.random.default_rng(seed).permutation(WORDS).tolist()
    scores = model.predict(inputs(words[:count] for count in range(1, 31))).scores
    assert (np.diff(scores) <= 0).all()
    perseverating = model.predict(inputs([words[:4] * 4])).scores[0]
    assert perseverating >= scores[3] > scores[15]


def test_the_saved_model_holds_no_row_for_any_person(tmp_path):
    shapes = []
    for people in (14, 22):
        fitted(0, people).save(tmp_path)
        (file,) = tmp_path.glob("*.safetensors")
        shapes.append({name: array.shape for name, array in load_file(file).items()})
    assert shapes[0] == shapes[1]
    assert sum(file.stat().st_size for file in tmp_path.iterdir()) < 1000


def test_a_visits_total_sums_each_letter_once_and_leaves_categories_out():
    visit = [
        Measured(prompt, {"word_count": n}) for prompt, n in (("F", 9), ("a", 7), ("animals", 20), ("f", 3))
    ]
    totals = letter_totals(visit)
    assert (totals["letters"], totals["letters_word_count"]) == ("AF", 16)
    assert letter_totals([*visit, Measured("S", {})])["letters_word_count"] is None
    assert letter_totals(visit[:1]) == {}
