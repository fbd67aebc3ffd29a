"""What the speech networks share: their targets, early stopping by participant, and their files."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from numpy.typing import ArrayLike
from safetensors.torch import load_file, save_file
from torch.nn import functional

from mci_assets.core.arrays import Ints
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.folds import split_by_participant
from mci_assets.evaluation.learner import OUTCOME, Fitting, Model, Prediction, Target
from mci_assets.evaluation.training import train
from mci_assets.tasks.speech.models.spec import NetworkSpec

WEIGHTS = "network.safetensors"
BATCH_SIZE = 16
WEIGHT_DECAY = 0.01
HELD_OUT_ONE_IN = 5
# Where classes separate, the loss would creep down for ever and nothing would stop early.
GOOD_ENOUGH_LOSS = 0.05


class NetworkModel(Model):
    """A fitted network. A recording that lacks its input gets even odds, or the mean outcome."""

    def __init__(self, spec: NetworkSpec, network: torch.nn.Module) -> None:
        self.spec = spec
        self.network = network.eval()
        # The mean and SD of the outcome. Standard units let one learning rate serve both targets.
        network.register_buffer("units", torch.tensor([0.0, 1.0], dtype=torch.float64))

    @abstractmethod
    def examples(self, inputs: pd.DataFrame) -> Sequence[Any]:
        """Give the network's input for each row, or None where the row lacks it."""

    def predict(self, inputs: pd.DataFrame) -> Prediction:
        offset, scale = self.network.get_buffer("units").tolist()
        scores = [0.0 if e is None else float(self.output(e)[0]) for e in self.examples(inputs)]
        return Prediction(offset + scale * np.array(scores))

    def output(self, example: object) -> torch.Tensor:
        """Give the score and hidden layer of one recording. In a batch, others would affect its rounding."""
        with torch.no_grad():
            outputs: torch.Tensor = self.network([example])
        return outputs[0]

    def save(self, folder: Path) -> None:
        save_file(self.network.state_dict(), folder / WEIGHTS)

    def load_weights(self, folder: Path) -> None:
        self.network.load_state_dict(load_file(folder / WEIGHTS))

    def tensor(self, values: ArrayLike) -> torch.Tensor:
        return torch.tensor(values, dtype=torch.float32, device=self.network.get_buffer("units").device)

    def prepare(self, cohort: Cohort, fitting: Fitting) -> None:
        """Set the units of the target, and move to the device. Examples are made after this."""
        if self.spec.target == OUTCOME:
            scores = cohort.mean_per_person(cohort.outcome)
            self.network.get_buffer("units").copy_(torch.tensor([scores.mean(), scores.std() or 1.0]))
        self.network.to(fitting.hardware.torch_device())

    def train_on(self, examples: Sequence[Any], cohort: Cohort, fitting: Fitting, rate: float) -> None:
        usable = np.flatnonzero([example is not None for example in examples])
        if not len(usable):
            return
        settings, is_outcome = self.spec.settings, self.spec.target == OUTCOME
        offset, scale = self.network.get_buffer("units").tolist()
        targets = self.tensor((cohort.outcome - offset) / scale if is_outcome else cohort.labels)
        criterion = functional.mse_loss if is_outcome else functional.binary_cross_entropy_with_logits

        training, held_out = (usable[rows] for rows in _hold_out(cohort[usable], self.spec.target, fitting))
        weights = torch.zeros_like(targets)
        for rows in filter(len, (training, held_out)):
            weight = cohort[rows].person_weights() if is_outcome else cohort[rows].balanced_weights()
            weights[rows] = self.tensor(weight / weight.mean())

        def summed_loss(rows: Ints) -> torch.Tensor:
            scores = self.network([examples[row] for row in rows])[:, 0]
            return criterion(scores, targets[rows], reduction="none") @ weights[rows]

        def batch_losses(generator: np.random.Generator) -> Iterator[torch.Tensor]:
            return (summed_loss(rows) / len(rows) for rows in _batches(generator.permutation(training)))

        def validation_loss() -> float:
            return max(
                sum(float(summed_loss(rows)) for rows in _batches(held_out)) / len(held_out), GOOD_ENOUGH_LOSS
            )

        rate *= settings.mmse_rate_factor if is_outcome else 1
        optimizer = torch.optim.AdamW(self.network.parameters(), rate, weight_decay=WEIGHT_DECAY, fused=True)
        # With nobody to hold out, the fit lasts as long as early stopping would have waited.
        epochs = settings.epochs if len(held_out) else min(settings.epochs, settings.patience)
        stopping = validation_loss if len(held_out) else None
        self.history = train(
            self.network, optimizer, batch_losses, fitting, epochs, stopping, settings.patience
        )


def _hold_out(cohort: Cohort, target: Target, fitting: Fitting) -> tuple[Ints, Ints]:
    """Set whole people aside for early stopping, evenly by diagnosis or by half of the outcome's range."""
    if target == OUTCOME:
        ranks = cohort.mean_per_person(cohort.outcome).argsort(kind="stable").argsort()
        cohort = replace(cohort, labels=(2 * ranks // len(ranks))[cohort.person_of_row])
    splits = [] if fitting.epochs else split_by_participant(cohort, HELD_OUT_ONE_IN, fitting.seed)
    everyone = np.arange(len(cohort))
    return (splits[0].train, splits[0].test) if splits else (everyone, everyone[:0])


def _batches(rows: Ints) -> list[Ints]:
    """Split evenly, since a last batch of one would jolt the weights."""
    return np.array_split(rows, -(-len(rows) // BATCH_SIZE))
