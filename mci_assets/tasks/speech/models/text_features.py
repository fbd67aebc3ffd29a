"""The text networks' inputs for one language: scaled BERT states, and coverage of a reference."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mci_assets.core.arrays import Floats
from mci_assets.evaluation.scaling import Scaler
from mci_assets.tasks.speech.measures.bert import States, read_states
from mci_assets.tasks.speech.models.references import Consensus, measure_coverage, thin

FEWEST_PEOPLE = 3
"""Fewer cannot make a reference, nor train a language's weights."""


@dataclass(frozen=True, eq=False)
class Text:
    """A training recording's words."""

    states: States
    prompt: str
    supplied_reference: Path | None
    person: int
    is_control: bool


@dataclass(frozen=True, eq=False)
class TextFeatures:
    """A text, ready for a network. Without references, the last two are None."""

    states: States
    reference: States | None
    coverage: Floats | None


@dataclass(frozen=True, eq=False)
class TextFeaturizer:
    """The scale of a language's BERT states, and each prompt's reference and coverage scaler."""

    mean: States
    sd: States
    references: Mapping[str, States]
    scalers: Mapping[str, Scaler]

    @classmethod
    def fit(cls, texts: Sequence[Text], parts: int | None) -> tuple["TextFeaturizer", list[TextFeatures]]:
        """Fit on training texts and transform them. `parts` is the length of coverage, or None for none."""
        tokens = sum(len(text.states) for text in texts)
        mean = np.sum([text.states.sum(axis=0) for text in texts], axis=0) / np.float32(tokens)
        squares = np.sum([np.square(text.states - mean).sum(axis=0) for text in texts], axis=0)
        sd = np.sqrt(squares / np.float32(tokens)) + np.float32(1e-3)
        if parts is None:
            featurizer = cls(mean, sd, {}, {})
            return featurizer, [featurizer.transform(text.states, text.prompt) for text in texts]

        sources = _find_references(texts)
        references = {p: s.states() if isinstance(s, Consensus) else s for p, s in sources.items()}
        prompts = [_choose_prompt(text.states, text.prompt, references) for text in texts]
        own = [
            source.states(without=text.person) if isinstance(source := sources[prompt], Consensus) else source
            for text, prompt in zip(texts, prompts, strict=True)
        ]
        coverage = np.array([measure_coverage(t.states, r, parts) for t, r in zip(texts, own, strict=True)])
        scalers = {
            prompt: Scaler.fit(coverage[np.array(prompts) == prompt]) for prompt in sorted(set(prompts))
        }
        featurizer = cls(mean, sd, {prompt: references[prompt] for prompt in scalers}, scalers)
        return featurizer, [
            TextFeatures(
                featurizer._scale(text.states), featurizer._scale(reference), scalers[prompt](covered)
            )
            for text, prompt, reference, covered in zip(texts, prompts, own, coverage, strict=True)
        ]

    def transform(self, states: States, prompt: str) -> TextFeatures:
        if not self.references:
            return TextFeatures(self._scale(states), None, None)
        prompt = _choose_prompt(states, prompt, self.references)
        reference, scaler = self.references[prompt], self.scalers[prompt]
        coverage = scaler(measure_coverage(states, reference, len(scaler.mean)))
        return TextFeatures(self._scale(states), self._scale(reference), coverage)

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        arrays: dict[str, NDArray[Any]] = {"mean": self.mean, "sd": self.sd}
        for prompt, scaler in self.scalers.items():
            arrays[f"reference/{prompt}"] = self.references[prompt]
            arrays[f"scaler/{prompt}"] = np.stack([scaler.median, scaler.mean, scaler.inverse_sd])
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "TextFeaturizer":
        prompts = sorted(name.removeprefix("scaler/") for name in arrays if name.startswith("scaler/"))
        references = {prompt: arrays[f"reference/{prompt}"] for prompt in prompts}
        return cls(
            arrays["mean"], arrays["sd"], references, {p: Scaler(*arrays[f"scaler/{p}"]) for p in prompts}
        )

    def _scale(self, states: States) -> States:
        return (states - self.mean) / self.sd


def _find_references(texts: Sequence[Text]) -> dict[str, States | Consensus]:
    """Use each prompt's supplied description, or else its controls'. With neither, pool the prompts."""
    found: dict[str, States | Consensus] = {}
    for prompt in sorted({text.prompt for text in texts}):
        group = [text for text in texts if text.prompt == prompt]
        if supplied := group[0].supplied_reference:
            found[prompt] = thin(read_states(supplied))
        elif controls := _enough_controls(group):
            found[prompt] = _consensus(controls)
    return found or {"": _consensus(_enough_controls(texts) or texts)}


def _enough_controls(texts: Sequence[Text]) -> list[Text]:
    controls = [text for text in texts if text.is_control]
    return controls if len({text.person for text in controls}) >= FEWEST_PEOPLE else []


def _consensus(texts: Sequence[Text]) -> Consensus:
    return Consensus.of([text.states for text in texts], np.array([text.person for text in texts]))


def _choose_prompt(states: States, prompt: str, references: Mapping[str, States]) -> str:
    """Where a prompt has no reference, take the picture that the words cover best."""
    if prompt in references:
        return prompt
    return max(references, key=lambda known: float(measure_coverage(states, references[known], 1)[0]))
