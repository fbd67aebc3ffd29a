"""The recipe for the sequence transformer. It loads torch only when it fits or loads a model."""

from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.learner import Fitting, Learner, Model
from mci_assets.tasks.face.settings import TransformerSettings


@dataclass(frozen=True, kw_only=True)
class TransformerLearner(Learner):
    """Takes a column `latents`, with each video's folder of them."""

    id = "TransformerLearner"

    settings: TransformerSettings = field(default_factory=TransformerSettings)

    @property
    def model_bytes(self) -> int:
        """Weights with their gradients and Adam's moments, and what the backward pass keeps of each token."""
        width = self.settings.feed_forward_width
        tokens = self.settings.batch_size * (self.settings.sequence_frames + 1)
        return 16 * (300_000 + 1030 * width) + tokens * (20_000 + 40 * width)

    def fit(self, inputs: pd.DataFrame, cohort: Cohort, fitting: Fitting) -> Model:
        from mci_assets.tasks.face.models.classifier import VideoClassifier

        return VideoClassifier.fit(inputs, cohort.labels, self.settings, fitting, cohort.visit_shares())

    def load(self, folder: Path) -> Model:
        from mci_assets.tasks.face.models.classifier import VideoClassifier

        return VideoClassifier.load(folder, self.settings)
