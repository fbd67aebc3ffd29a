"""The `face` section of params.yaml. Imports nothing heavy, since every command loads it."""

from typing import Any, Literal

from pydantic import Field

from mci_assets.core.settings import LocalPath, Settings
from mci_assets.task.declaration import TaskSettings

Grade = Literal["very good", "good", "ok", "poor", "very poor"]
Architecture = Literal["small", "resnet50"]
Positions = Literal["none", "sequence", "segment", "both"]


class CropSettings(Settings):
    detector: Literal["yunet", "yunet-onnx", "retina-face"] = "yunet"
    """The face detector. `yunet` needs no download on x86-64 Linux; `yunet-onnx` is the same network."""
    detector_file: LocalPath | None = None
    """Weights to use in place of a download: YuNet as ONNX, or retinaface.pth."""
    reader: Literal["rapidocr", "easyocr"] = "rapidocr"
    """What reads the name tag."""
    reader_folder: LocalPath | None = None
    """A folder that holds easyocr's weights, in place of a download."""


class AutoencoderSettings(Settings):
    architecture: Architecture = "small"
    """`resnet50` is the paper's network, and wants a GPU."""
    epochs: int = Field(12, ge=1)
    """Passes over the frames."""
    frames_per_video: int | None = Field(100, ge=1)
    """Frames drawn afresh from each video in each epoch; null takes them all."""
    batch_size: int = Field(32, ge=2)
    """Frames per step."""
    learning_rate: float = Field(1e-3, gt=0)
    """Adam's step size."""
    frozen: LocalPath | None = None
    """The model folder of another study, with other people, whose encoder is used with no training."""


class TransformerSettings(Settings):
    positions: Positions = "both"
    """Which places in the video the model is told, besides each frame's place in its sequence."""
    sequence_frames: int = Field(15, ge=2, le=100)
    """Frames in a sequence, at 10 a second. Shorter segments are dropped."""
    overlap: float = Field(0.0, ge=0, le=0.9)
    """The share of a sequence that the next one repeats."""
    weighted_loss: bool = True
    """Weigh sequences so that both classes count alike."""
    centre_videos: bool = True
    """Take each video's mean from its latents, so that the model sees movement and not looks or lighting."""
    feed_forward_width: int = Field(256, ge=1)
    """Hidden units in each layer's feed-forward part."""
    epochs: int = Field(40, ge=1)
    """Passes over the sequences."""
    sequences_per_video: int | None = Field(100, ge=1)
    """Sequences drawn afresh from each video in each epoch; null takes them all."""
    batch_size: int = Field(32, ge=2)
    """Sequences per step."""
    learning_rate: float = Field(3e-4, gt=0)
    """Adam's step size."""


class FaceSettings(TaskSettings):
    lowest_grade: Grade = "good"
    """Videos graded below this are excluded. The `quality` column overrules the automatic grade."""
    ablations: bool = False
    """Also vary positions, sequence length, overlap and loss: the paper's tables 4, 6, 7 and 8."""
    crops: CropSettings = CropSettings()
    autoencoder: AutoencoderSettings = AutoencoderSettings()
    transformer: TransformerSettings = TransformerSettings()


PAPER: dict[str, Any] = {
    "crops": {"detector": "retina-face", "reader": "easyocr"},
    "autoencoder": {"architecture": "resnet50", "epochs": 32, "frames_per_video": None},
    "transformer": {
        "centre_videos": False,
        "feed_forward_width": 2048,
        "sequences_per_video": None,
        "learning_rate": 1e-4,
    },
}
