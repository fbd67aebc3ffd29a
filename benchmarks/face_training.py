"""Training beside a plain eager loop over the same models.

The plain loops use torch's own layers and Adam's defaults, and start with their data already in memory.
Run it with OMP_NUM_THREADS=1.
"""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import torch
from torch import nn
from torch.nn import functional

from benchmarks.timing import print_table, timed
from mci_assets.evaluation.learner import Fitting
from mci_assets.tasks.face.measures.crops import Crops
from mci_assets.tasks.face.measures.extraction import extract_crops
from mci_assets.tasks.face.measures.source import Source
from mci_assets.tasks.face.models.classifier import VideoClassifier, VideoSequences
from mci_assets.tasks.face.models.latents import fit_autoencoder, load_half, to_tensor
from mci_assets.tasks.face.models.stored import DECODER, ENCODER, save_latents
from mci_assets.tasks.face.models.transformer import PositionEmbedding
from mci_assets.tasks.face.settings import AutoencoderSettings, CropSettings, TransformerSettings
from samples import DATA

SEEDS = range(5)


class PlainTransformer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.token = nn.Parameter(torch.zeros(1, 1, 128))
        self.frame = nn.Parameter(0.1 * torch.randn(16, 128))
        self.sequence, self.segment = (
            nn.Embedding.from_pretrained(
                PositionEmbedding(count, slice(first, None, 2)).vectors, freeze=False
            )
            for first, count in enumerate((100, 1))
        )
        self.layers = nn.Sequential(
            *(nn.TransformerEncoderLayer(128, 2, 256, 0.2, batch_first=True) for _ in range(4))
        )
        self.head = nn.Sequential(
            nn.Linear(128, 64), nn.ReLU(), nn.Dropout(0.2), nn.Linear(64, 32), nn.ReLU(), nn.Linear(32, 1)
        )

    def forward(self, latents: torch.Tensor, sequence: torch.Tensor, segment: torch.Tensor) -> torch.Tensor:
        tokens = torch.cat([self.token.expand(len(latents), -1, -1), latents], dim=1) + self.frame
        tokens = tokens + (self.sequence(sequence) + self.segment(segment))[:, None]
        return self.head(self.layers(tokens)[:, 0])[:, 0]


def plain_autoencoder() -> nn.Module:
    steps = [
        [nn.Conv2d(3, 48, 8, 8)],
        [nn.Conv2d(48, 96, 2, 2)],
        [nn.Flatten(), nn.Linear(3456, 128), nn.Linear(128, 3456)],
        [nn.Unflatten(1, (96, 6, 6)), nn.ConvTranspose2d(96, 48, 2, 2)],
    ]
    return nn.Sequential(
        *(layer for step in steps for layer in [*step, nn.LeakyReLU(0.2)]), nn.ConvTranspose2d(48, 3, 8, 8)
    )


def plain_loop(
    network: nn.Module, loss: Callable[[torch.Tensor], torch.Tensor], count: int, epochs: int, rate: float
) -> None:
    optimizer = torch.optim.Adam(network.parameters(), rate)
    for _ in range(epochs):
        for batch in torch.randperm(count).split(32):
            optimizer.zero_grad()
            loss(batch).backward()
            optimizer.step()
    network.eval()


def compare_autoencoders(folder: Path, seed: int, epochs: int = 20) -> list[float]:
    """Train on seven public clips, and hold out an eighth that shows one of their people again."""
    videos = []
    for clip in sorted((DATA / "video/grid").glob("*.mpg")):
        videos.append(folder / clip.stem)
        videos[-1].mkdir()
        extract_crops(Source(clip), CropSettings(), videos[-1])
    *training, held_out = (to_tensor(Crops(video).images(range(30)), "cpu").contiguous() for video in videos)
    faces, plain = torch.cat(training), plain_autoencoder()
    theirs = timed(
        lambda: plain_loop(
            plain, lambda b: functional.mse_loss(plain(faces[b]), faces[b]), len(faces), epochs, 1e-3
        )
    )
    ours = timed(
        lambda: fit_autoencoder(videos[:-1], AutoencoderSettings(epochs=epochs), Fitting(seed), folder)
    )
    fitted = nn.Sequential(load_half(folder / ENCODER, "cpu"), load_half(folder / DECODER, "cpu"))
    losses = [functional.mse_loss(network(held_out), held_out).item() for network in (fitted, plain)]
    rates = [round(epochs * len(faces) / each.cpu_s) for each in (ours, theirs)]
    return [*rates, theirs.cpu_s / ours.cpu_s, *losses]


def compare_transformers(folder: Path, seed: int, epochs: int = 4) -> list[float]:
    """Learn from random latents in which a label sets the size of a slow wave."""
    random, labels, settings = np.random.default_rng(0), np.arange(16) % 2, TransformerSettings(epochs=epochs)
    folders = [folder / str(number) for number in range(16)]
    for video, label in zip(folders, labels, strict=True):
        video.mkdir()
        wave = (0.5 + 0.15 * label) * np.sin(np.arange(1500) / 2)[:, None]
        save_latents(
            (wave + 0.8 * random.normal(size=(1500, 128))).astype(np.float32), np.arange(1500), video
        )

    def tensors(rows: range) -> list[torch.Tensor]:
        parts = [
            (*VideoSequences(folders[r], settings).read(np.arange(100)), np.full(100, labels[r], "f4"))
            for r in rows
        ]
        return [torch.from_numpy(np.concatenate(column)) for column in zip(*parts, strict=True)]

    def loss(network: nn.Module, table: list[torch.Tensor], batch: torch.Tensor | slice) -> torch.Tensor:
        *given, truth = (column[batch] for column in table)
        return functional.binary_cross_entropy_with_logits(network(*given), truth)

    training, held_out, plain = tensors(range(12)), tensors(range(12, 16)), PlainTransformer()
    theirs = timed(
        lambda: plain_loop(plain, lambda b: loss(plain, training, b), 1200, epochs, settings.learning_rate)
    )
    ours = timed(
        lambda: VideoClassifier.fit(
            pd.DataFrame({"latents": folders[:12]}), labels[:12], settings, Fitting(seed)
        )
    )
    with torch.no_grad():
        losses = [loss(network, held_out, slice(None)).item() for network in (ours.value.network, plain)]
    rates = [round(epochs * 1200 / each.cpu_s) for each in (ours, theirs)]
    return [*rates, theirs.cpu_s / ours.cpu_s, *losses]


def median_of_seeds(compare: Callable[[Path, int], list[float]]) -> list[float]:
    rows = []
    for seed in SEEDS:
        torch.manual_seed(seed)
        with TemporaryDirectory() as scratch:
            rows.append(compare(Path(scratch), seed))
    ours, plain, *others = np.median(rows, axis=0).tolist()
    return [round(ours), round(plain), *others]


def main() -> None:
    warm = nn.Linear(1, 1)  # The first optimizer imports much of torch.
    plain_loop(warm, lambda batch: warm(torch.ones(1)).sum(), 1, 1, 1e-3)
    models = {"Autoencoder (faces)": compare_autoencoders, "Transformer (sequences)": compare_transformers}
    rows = ([name, *median_of_seeds(compare)] for name, compare in models.items())
    print_table(["Model", "Ours, per CPU s", "Plain", "Ratio", "Held-out loss, ours", "Plain"], rows)


if __name__ == "__main__":
    main()
