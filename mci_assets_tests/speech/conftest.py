import numpy as np
import pandas as pd
import pytest

from mci_assets.evaluation.cohort import Cohort
from mci_assets.tasks.speech.dictionary import MEASURES
from mci_assets.tasks.speech.measures.bert import write_states

VOCABULARY = np.random.default_rng(0).normal(size=(60, 24)).astype(np.float32)
PICTURE, OTHER_WORDS, HEDGES = np.arange(20), np.arange(20, 55), np.arange(55, 60)


@pytest.fixture(scope="session")
def make_theme(tmp_path_factory):
    """Make learners' inputs with a small stand-in for BERT's states, and an effect in one place."""

    def make(effect=None, people=24, supplied_reference=False):
        folder, random = tmp_path_factory.mktemp("theme"), np.random.default_rng(1)
        write_states(VOCABULARY[PICTURE], folder / "reference")
        labels = np.arange(people) % 2
        languages = np.where(np.arange(people) % 4 < 2, "en", "zh")
        said = []
        for row, label in enumerate(labels):
            named = random.permutation(PICTURE)[: 8 if label and effect == "coverage" else 17]
            rest = random.choice(HEDGES if label and effect == "wording" else OTHER_WORDS, 7)
            said.append(random.permutation([*np.resize(named, 17), *rest]))
            write_states(VOCABULARY[said[-1]], folder / str(row))
        inputs = pd.DataFrame(random.normal(size=(people, len(MEASURES))), columns=list(MEASURES))
        if effect == "voice":
            inputs[["jitter_percent", "shimmer_percent", "hnr_db", "gne_ratio"]] += 3 * labels[:, None]
        others = {
            "language": languages,
            "prompt": "picture",
            "text_states": [folder / str(row) for row in range(people)],
            "reference_states": folder / "reference" if supplied_reference else None,
            "whisper_encoder_states": random.normal(size=(people, 6)).tolist(),
            "stems": [" ".join(f"word{number}" for number in words) for words in said],
            "bert_english": [VOCABULARY[words].mean(axis=0) for words in said],
            "bert_chinese": None,
            "bert_other": None,
        }
        mmse = 28.5 - 5 * labels + random.uniform(-1, 1, people)
        inputs = pd.concat([inputs, pd.DataFrame(others, dtype=object)], axis=1)
        return inputs, Cohort.of(np.arange(people), labels, languages, mmse)

    return make
