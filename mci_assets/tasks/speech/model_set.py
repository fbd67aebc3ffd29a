"""Which speech models a theme can support, and why not the others."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mci_assets.core.arrays import Bools
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.families import Family
from mci_assets.evaluation.folds import Split, fewest_trained
from mci_assets.evaluation.learner import OUTCOME, Learner, Target
from mci_assets.evaluation.outcomes import FEWEST_TO_FIT
from mci_assets.evaluation.settings import TOO_LARGE
from mci_assets.task.base import ModelSet
from mci_assets.tasks.speech.columns import (
    CORE_WORDS,
    LANGUAGE,
    MEAN_STATES,
    WHISPER_STATES,
    has_sound,
    has_words,
)
from mci_assets.tasks.speech.dictionary import (
    ACOUSTIC_MEASURES,
    FREQUENCY_MEASURES,
    RESPONSE_MEASURES,
    TIMING_MEASURES,
    VOICE_MEASURES,
    WORD_MEASURES,
)
from mci_assets.tasks.speech.models.families import SpeechFamilyLearner
from mci_assets.tasks.speech.models.learner import NetworkLearner
from mci_assets.tasks.speech.models.linear import SpeechLinearLearner
from mci_assets.tasks.speech.models.spec import PARTS
from mci_assets.tasks.speech.models.text_features import FEWEST_PEOPLE
from mci_assets.tasks.speech.settings import SpeechSettings

RATES = ("speech_rate_words_per_min", "articulation_rate_words_per_min")
CONTENT = (CORE_WORDS, "content_unit_share", "content_units_per_100_words")


def choose_models(
    inputs: pd.DataFrame,
    cohort: Cohort,
    splits: Sequence[Split],
    settings: SpeechSettings,
    every_network: bool = True,
) -> ModelSet:
    """Leave a model out unless most recordings, and enough people in each of these splits, can feed it."""
    words, sound = has_words(inputs), has_sound(inputs)
    no_words = _shortage(words, "words", cohort, splits) or _too_many_languages(words, cohort, splits)
    no_sound = _shortage(sound, "sound", cohort, splits)
    chosen = settings.primary if _most(words) or settings.primary == "families" else "audio"
    no_use = None if every_network else TOO_LARGE
    if settings.primary not in PARTS and cohort.has_too_few:
        no_use = "there are too few people to judge it"

    models: dict[str, Learner] = {}
    unfitted: dict[str, str] = {}
    targets: dict[Target, str] = {"diagnosis": "", OUTCOME: "_mmse"}
    for target, suffix in targets.items():
        by_family = SpeechFamilyLearner(families=_families(inputs), centre_by=LANGUAGE, target=target)
        candidates: dict[str, tuple[Learner, Bools, str | None]] = {
            "families": (by_family, words | sound, None),
            "linear": (_linear(inputs, target, settings), words | sound, None),
        }
        for network, parts in PARTS.items():
            columns = tuple(ACOUSTIC_MEASURES) if parts.voice else ()
            candidates[network] = (
                NetworkLearner(network=network, settings=settings.networks, columns=columns, target=target),
                words if parts.text else sound,
                (no_words if parts.text else None)
                or (no_sound if parts.voice else None)
                or (None if network == chosen else no_use),
            )
        for name, (learner, fed, reason) in candidates.items():
            if reason := reason or (_too_few_scores(fed, cohort, splits) if target == OUTCOME else None):
                unfitted[name + suffix] = reason
            else:
                models[name + suffix] = learner

    return ModelSet(primary=chosen if chosen in models else "families", models=models, unfitted=unfitted)


def _families(inputs: pd.DataFrame) -> tuple[Family, ...]:
    """Use what most recordings have. Whisper's states hear the room, so they only ever join the words."""
    words, sound = _most(has_words(inputs)), _most(has_sound(inputs))
    families = []
    if sound:
        timing = (*TIMING_MEASURES, *RESPONSE_MEASURES, *(RATES if words else ()))
        families += [Family(name="timing", columns=timing), Family(name="voice", columns=(*VOICE_MEASURES,))]
    if words or not sound:
        wording = tuple(name for name in (*WORD_MEASURES, *FREQUENCY_MEASURES) if name not in RATES)
        families.append(Family(name="words", columns=wording))
    if words:
        families.append(Family(name="content", columns=CONTENT, worse_if_low=CONTENT))
        families += _vectors("text_embedding", inputs, list(MEAN_STATES.values()))
    if words and _most(inputs[WHISPER_STATES].notna().to_numpy()):
        families += _vectors("sound_embedding", inputs, [WHISPER_STATES])
    return tuple(families)


def _vectors(name: str, inputs: pd.DataFrame, columns: Sequence[str]) -> list[Family]:
    widths = {column: len(known.iloc[0]) for column in columns if len(known := inputs[column].dropna())}
    return [Family(name=name, columns=tuple(widths), width=max(widths.values()))] if widths else []


def _linear(inputs: pd.DataFrame, target: Target, settings: SpeechSettings) -> Learner:
    """Use what most recordings have. A measure that few have would mostly say which those are."""
    words, sound = _most(has_words(inputs)), _most(has_sound(inputs))
    columns = [*(ACOUSTIC_MEASURES if sound else ()), *(WORD_MEASURES if words or not sound else ())]
    states = inputs[WHISPER_STATES]
    return SpeechLinearLearner(
        columns=tuple(columns),
        whisper_width=len(states.dropna().iloc[0]) if words and _most(states.notna().to_numpy()) else 0,
        penalty=settings.linear.mmse_penalty if target == OUTCOME else settings.linear.penalty,
        target=target,
    )


def _most(rows: Bools) -> bool:
    return bool(rows.any() and 2 * rows.sum() >= len(rows))


def _shortage(rows: Bools, what: str, cohort: Cohort, splits: Sequence[Split]) -> str | None:
    if not rows.any():
        return f"no recording has {what}"
    if not _most(rows):
        return f"only {rows.sum()} of {len(rows)} recordings have {what}; give those a theme of their own"
    if not all(cohort[split.train[rows[split.train]]].class_sizes.all() for split in splits):
        return f"too few people in one class have {what}"
    return None


def _too_many_languages(words: Bools, cohort: Cohort, splits: Sequence[Split]) -> str | None:
    for split in splits:
        trained = cohort[split.train[words[split.train]]]
        speakers = [len(set(trained.people[trained.languages == name])) for name in set(trained.languages)]
        if max(speakers) < FEWEST_PEOPLE:
            return f"a training fold has under {FEWEST_PEOPLE} people who speak the same language"
    return None


def _too_few_scores(fed: Bools, cohort: Cohort, splits: Sequence[Split]) -> str | None:
    scored = fed & ~np.isnan(cohort.outcome)
    if not scored.any():
        return "nobody has an MMSE score"
    if fewest_trained(cohort, splits, scored) < FEWEST_TO_FIT:
        return f"a training fold has under {FEWEST_TO_FIT} people with an MMSE score"
    return None
