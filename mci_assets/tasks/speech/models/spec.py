"""What each of the paper's six networks reads, and its settings."""

from dataclasses import dataclass

from mci_assets.evaluation.learner import Learner
from mci_assets.tasks.speech.settings import NetworkName, NetworkSettings


@dataclass(frozen=True)
class Parts:
    """What a model reads."""

    words: bool = False
    """The participant's token states, through the transformer."""
    summed_reference: bool = False
    coverage: bool = False
    voice: bool = False

    @property
    def reference(self) -> bool:
        return self.summed_reference or self.coverage

    @property
    def text(self) -> bool:
        return self.words or self.coverage


PARTS: dict[NetworkName, Parts] = {
    "text": Parts(words=True),
    "audio": Parts(voice=True),
    "similarity": Parts(coverage=True),
    "combination": Parts(words=True, summed_reference=True),
    "combined_similarity": Parts(words=True, coverage=True),
    "multimodal": Parts(words=True, coverage=True, voice=True),
}


@dataclass(frozen=True, kw_only=True)
class NetworkSpec(Learner):
    """The fields of `NetworkLearner`, which are all that its models need of it."""

    network: NetworkName
    settings: NetworkSettings = NetworkSettings()  # noqa: RUF009  Settings are frozen.
    columns: tuple[str, ...] = ()
    """The measures that the audio head reads."""

    @property
    def parts(self) -> Parts:
        return PARTS[self.network]
