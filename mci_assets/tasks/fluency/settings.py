"""The `fluency` section of params.yaml. Imports nothing heavy, since every command loads it."""

from typing import Any, Literal

from pydantic import Field

from mci_assets.core.settings import HubName, LocalPath, ModelName, Settings
from mci_assets.task.declaration import TaskSettings

BlendRule = Literal["spoken", "spelling"]


class WordSettings(Settings):
    thai_clusters: BlendRule = "spoken"
    """`spoken` files a Thai word by how it sounds. `spelling`, the paper's rule, takes กรรม for a blend."""
    average_over: Literal["pairs", "words"] = "pairs"
    """What a list's summed similarities are divided by. The paper's `words` lowers them in short lists."""
    sentence_model: ModelName = HubName("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
    """A BERT sentence model, from the hub or a folder, for semantic similarity. Weak for Thai words."""
    word_vectors: LocalPath | None = None
    """A word2vec file (text, or binary if named .bin) to use in its place, such as PyThaiNLP's thai2fit."""


class ModelSettings(Settings):
    inner_folds: int = Field(3, ge=2, le=10)
    """Folds of the training participants, on which each model chooses how many features to keep."""
    svm_c: float = Field(1.0, ge=0.01, le=100)
    """The support vector machine's penalty on errors."""
    trees: int = Field(100, ge=1, le=5000)
    """Trees in the random forest, and rounds of XGBoost."""
    grid: bool = True
    """Whether to cross-validate every model at every number of features too, as the paper does."""


class FluencySettings(TaskSettings):
    primary: Literal["families", "svm", "random_forest", "xgboost"] = "families"
    """The model that gets the verdict and is saved. `families` reads the counts, the order and the timing."""
    task_length_s: float = Field(60.0, ge=10, le=3600)
    """How long participants were given. MoCA's point is defined for 60 s alone."""
    silence_detector: Literal["silero", "pydub"] = "silero"
    """What tells speech from silence. `pydub` is the paper's: it takes any noise for speech."""
    use_thai_drafts: bool = False
    """Whether recognised Thai words feed the word features before a person has confirmed them."""
    words: WordSettings = WordSettings()
    models: ModelSettings = ModelSettings()


PAPER: dict[str, Any] = {
    "primary": "svm",
    "silence_detector": "pydub",
    "words": {"thai_clusters": "spelling", "average_over": "words"},
}
