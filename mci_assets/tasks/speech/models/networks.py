"""The paper's networks. Four of its six models are the text network, given different descriptions."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from mci_assets.tasks.speech.settings import NetworkSettings

DROPOUT = 0.2
ENCODER_LAYERS = 2
TEXT_HEAD_WIDTH = 256
AUDIO_HEAD_WIDTH = 64
FUSION_HEAD_WIDTH = 128
SIMILARITY_WEIGHT = 0.5
# Attention stays within windows of this many steps, so its cost is linear in the length of speech.
WINDOW_STEPS = 512


@dataclass(frozen=True)
class Description:
    """What the text networks read of one recording. A part that a model does not use is None."""

    tower: int
    """Which language's weights apply."""
    steps: Tensor | None
    coverage: Tensor | None


class Head(nn.Module):
    """Gives each row's score, then its hidden layer. A missing input's output is all zeros."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.hidden = nn.Sequential(
            nn.Linear(inputs, width), nn.LayerNorm(width), nn.ReLU(), nn.Dropout(DROPOUT)
        )
        self.score = nn.Linear(width, 1)
        # From zero, a fit that stops early gives small scores and not random ones.
        nn.init.zeros_(self.score.weight)
        nn.init.zeros_(self.score.bias)

    def forward(self, inputs: Tensor) -> Tensor:
        hidden = self.hidden(inputs)
        return torch.cat([self.score(hidden), hidden], dim=1)


class TextEncoder(nn.Module):
    """Transformer layers over frozen BERT states, then the mean over real steps."""

    def __init__(self, states_width: int, sizes: NetworkSettings) -> None:
        super().__init__()
        self.project = nn.Identity() if states_width == sizes.width else nn.Linear(states_width, sizes.width)
        self.layers = nn.ModuleList(self._layer(sizes) for _ in range(ENCODER_LAYERS))

    def forward(self, texts: Sequence[Tensor]) -> Tensor:
        lengths = [len(text) for text in texts]
        projected = self.project(torch.cat(list(texts))).split(lengths)
        windows = [window for text in projected for window in text.split(WINDOW_STEPS)]
        states = pad_sequence(windows, batch_first=True)
        window_lengths = torch.tensor([len(window) for window in windows], device=states.device)
        padding = torch.arange(states.shape[1], device=states.device) >= window_lengths[:, None]
        for layer in self.layers:
            states = layer(states, src_key_padding_mask=padding)
        return torch.stack([text.mean(dim=0) for text in states[~padding].split(lengths)])

    @staticmethod
    def _layer(sizes: NetworkSettings) -> nn.TransformerEncoderLayer:
        layer = nn.TransformerEncoderLayer(
            sizes.width, sizes.heads, sizes.feed_forward_width, batch_first=True
        )
        layer.self_attn.dropout = 0.0  # With it, the CPU cannot use fused attention.
        return layer


class TextTower(nn.Module):
    """One language's encoder and head."""

    def __init__(self, states_width: int | None, sizes: NetworkSettings) -> None:
        super().__init__()
        self.encoder = None if states_width is None else TextEncoder(states_width, sizes)
        self.head = Head(sizes.width, TEXT_HEAD_WIDTH)

    def forward(self, descriptions: Sequence[Description]) -> Tensor:
        coverage = [d.coverage for d in descriptions if d.coverage is not None]
        if self.encoder is None:
            summary = torch.stack(coverage)
        else:
            summary = self.encoder([d.steps for d in descriptions])
            if coverage:
                summary = summary + SIMILARITY_WEIGHT * torch.stack(coverage)
        outputs: Tensor = self.head(summary)
        return outputs


class TextNetwork(nn.Module):
    """A tower per language. `states_widths` gives BERT's width for each, or None to read coverage alone."""

    def __init__(self, states_widths: Sequence[int | None], sizes: NetworkSettings) -> None:
        super().__init__()
        self.towers = nn.ModuleList(TextTower(width, sizes) for width in states_widths)

    def forward(self, descriptions: Sequence[Description | None]) -> Tensor:
        outputs = next(self.parameters(), torch.empty(0)).new_zeros(len(descriptions), 1 + TEXT_HEAD_WIDTH)
        for number, tower in enumerate(self.towers):
            if own := {row: d for row, d in enumerate(descriptions) if d and d.tower == number}:
                outputs[list(own)] = tower(list(own.values()))
        return outputs


class AudioNetwork(nn.Module):
    """One head for every language."""

    def __init__(self, measures: int) -> None:
        super().__init__()
        self.head = Head(measures, AUDIO_HEAD_WIDTH)

    def forward(self, voices: Sequence[Tensor | None]) -> Tensor:
        outputs = next(self.parameters()).new_zeros(len(voices), 1 + AUDIO_HEAD_WIDTH)
        if present := {row: voice for row, voice in enumerate(voices) if voice is not None}:
            outputs[list(present)] = self.head(torch.stack(list(present.values())))
        return outputs


class FusionNetwork(nn.Module):
    """A head over the text and audio networks' hidden layers, which corrects the mean of their scores."""

    def __init__(self) -> None:
        super().__init__()
        self.head = Head(TEXT_HEAD_WIDTH + AUDIO_HEAD_WIDTH, FUSION_HEAD_WIDTH)

    def forward(self, outputs: Sequence[tuple[Tensor, Tensor]]) -> Tensor:
        text, audio = (torch.stack(side) for side in zip(*outputs, strict=True))
        correction: Tensor = self.head(torch.cat([text[:, 1:], audio[:, 1:]], dim=1))[:, :1]
        return (text[:, :1] + audio[:, :1]) / 2 + correction
