"""The fluency task's stored steps."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mci_assets.audio.clip import Clip
from mci_assets.audio.settings import ActivitySettings
from mci_assets.audio.spans import intersect, merge, subtract
from mci_assets.audio.transcript import Voices
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.selection import Ranking
from mci_assets.store.steps import Step
from mci_assets.task.tables_and_figures import TableOrFigure
from mci_assets.tasks.fluency.measures.trial import score_trial
from mci_assets.tasks.fluency.tables_and_figures import chi_square_ranking, distribution_figure


def find_voice_with_pydub(clip: Clip, voices: Voices, settings: ActivitySettings) -> Voices:
    """Time the participant's speech anew. Within other people's turns, only their known overlaps count."""
    from mci_assets.audio.activity import pydub_voice
    from mci_assets.audio.decode import decode

    sound = pydub_voice(decode(clip), settings)
    spans = merge([*subtract(sound, voices.others), *intersect(sound, voices.participant)])
    return replace(voices, participant=spans)


def draw_features(
    features: pd.DataFrame, cohort: Cohort, class_names: tuple[str, str]
) -> list[TableOrFigure]:
    ranking = Ranking.fit(features.to_numpy(), cohort)
    scores = {
        features.columns[c]: float(ranking.scores[c]) for c in ranking.order if np.isfinite(ranking.scores[c])
    }
    return [*chi_square_ranking(scores), distribution_figure(features, cohort, class_names)]


# One process scores every list, so that the sentence model loads once and meets each word once.
SCORE = Step("fluency_trial", score_trial, in_workers=False)
PYDUB = Step("fluency_pydub", find_voice_with_pydub)
DESCRIBE = Step("fluency_distributions", draw_features)
