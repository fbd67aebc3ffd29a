"""Two autoencoders of 96 x 96 faces: the paper's ResNet-50 with its mirror, and a small one for a CPU."""

from collections import OrderedDict

import torch
from torch import nn

from mci_assets.tasks.face.settings import Architecture

LATENT_SIZE = 128
# Each stage's width, blocks and stride (He et al., 2016).
RESNET50_STAGES = ((64, 3, 1), (128, 4, 2), (256, 6, 2), (512, 3, 2))


def build_encoder(architecture: Architecture) -> nn.Module:
    if architecture == "resnet50":
        from torchvision.models import resnet50

        network: nn.Module = resnet50(num_classes=LATENT_SIZE, zero_init_residual=True)
        return network
    return nn.Sequential(
        PatchConvolution(3, 48, 8),
        nn.LeakyReLU(0.2),
        PatchConvolution(48, 96, 2),
        nn.LeakyReLU(0.2),
        nn.Flatten(),
        nn.Linear(96 * 6 * 6, LATENT_SIZE),
    )


def build_decoder(architecture: Architecture) -> nn.Module:
    if architecture == "resnet50":
        return _mirrored_resnet50()
    return nn.Sequential(
        nn.Linear(LATENT_SIZE, 96 * 6 * 6),
        nn.LeakyReLU(0.2),
        nn.Unflatten(1, (96, 6, 6)),
        PatchDeconvolution(96, 48, 2),
        nn.LeakyReLU(0.2),
        PatchDeconvolution(48, 3, 8),
    )


def build_autoencoder(architecture: Architecture) -> nn.Sequential:
    return nn.Sequential(
        OrderedDict(encoder=build_encoder(architecture), decoder=build_decoder(architecture))
    )


class PatchConvolution(nn.Module):
    """A convolution whose stride is its size, as one matrix product: on a CPU that is much faster."""

    def __init__(self, inputs: int, outputs: int, size: int) -> None:
        super().__init__()
        self.size = size
        self.linear = nn.Linear(size * size * inputs, outputs)

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        count, _, height, width = maps.shape
        rows = maps.permute(0, 2, 3, 1).reshape(count, height // self.size, self.size, width // self.size, -1)
        mapped: torch.Tensor = self.linear(rows.transpose(2, 3).flatten(3))
        return mapped.permute(0, 3, 1, 2)


class PatchDeconvolution(nn.Module):
    """The transpose of `PatchConvolution`: each place becomes a patch."""

    def __init__(self, inputs: int, outputs: int, size: int) -> None:
        super().__init__()
        self.size = size
        self.linear = nn.Linear(inputs, size * size * outputs)
        # Start as torch's transposed convolution does. Unequal biases would print a grid on every face.
        bound = (size * size * outputs) ** -0.5
        nn.init.uniform_(self.linear.weight, -bound, bound)
        nn.init.zeros_(self.linear.bias)

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        count, _, height, width = maps.shape
        patches: torch.Tensor = self.linear(maps.permute(0, 2, 3, 1).contiguous()).unflatten(
            3, (self.size, -1)
        )
        return (
            patches.transpose(2, 3)
            .reshape(count, height * self.size, width * self.size, -1)
            .permute(0, 3, 1, 2)
        )


class MirroredBottleneck(nn.Module):
    """ResNet's bottleneck, enlarging where the original shrinks."""

    def __init__(self, width: int, outputs: int, stride: int) -> None:
        super().__init__()
        self.body = nn.Sequential(
            *_enlarging(4 * width, width, 1, 1),
            nn.ReLU(inplace=True),
            *_enlarging(width, width, 3, stride),
            nn.ReLU(inplace=True),
            *_enlarging(width, outputs, 1, 1),
        )
        self.shortcut: nn.Module = nn.Identity()
        if outputs != 4 * width:
            self.shortcut = nn.Sequential(
                *_enlarging(4 * width, outputs, 1, 1), nn.Upsample(scale_factor=stride)
            )

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        return torch.relu(self.body(maps) + self.shortcut(maps))


def _mirrored_resnet50() -> nn.Sequential:
    stages = [
        nn.Sequential(
            *(MirroredBottleneck(width, 4 * width, 1) for _ in range(blocks - 1)),
            MirroredBottleneck(width, width if stride == 1 else 2 * width, stride),
        )
        for width, blocks, stride in reversed(RESNET50_STAGES)
    ]
    return nn.Sequential(
        nn.Linear(LATENT_SIZE, 2048 * 3 * 3),
        nn.Unflatten(1, (2048, 3, 3)),
        *stages,
        nn.Upsample(scale_factor=2),
        nn.ConvTranspose2d(64, 3, 7, stride=2, padding=3, output_padding=1),
    )


def _enlarging(inputs: int, outputs: int, kernel: int, stride: int) -> tuple[nn.Module, nn.Module]:
    convolution = nn.ConvTranspose2d(inputs, outputs, kernel, stride, kernel // 2, stride - 1, bias=False)
    return convolution, nn.BatchNorm2d(outputs)
