"""The paper's ablations. Each changes one setting of the transformer, and keeps the latents."""

from collections.abc import Mapping
from dataclasses import dataclass

from mci_assets.tasks.face.settings import TransformerSettings

PRIMARY = "transformer"


@dataclass(frozen=True)
class Ablation:
    table: int
    title: str
    setting: str
    choices: Mapping[str, object]
    """Each value, under its heading."""

    def variants(self, base: TransformerSettings) -> dict[str, tuple[str, TransformerSettings]]:
        """Give each heading's model name and settings. One of them may be the primary model."""
        return {
            heading: (
                PRIMARY if getattr(base, self.setting) == value else f"{self.setting}_{value}".lower(),
                base.model_copy(update={self.setting: value}),
            )
            for heading, value in self.choices.items()
        }


ABLATIONS = (
    Ablation(4, "Positions", "positions", {name: name for name in ("none", "sequence", "segment", "both")}),
    Ablation(6, "Sequence length", "sequence_frames", {f"{count} frames": count for count in (15, 20, 25)}),
    Ablation(7, "Overlap", "overlap", {f"{share:.0%}": share for share in (0.0, 0.2, 0.4)}),
    Ablation(8, "Loss", "weighted_loss", {"weighted": True, "plain": False}),
)
