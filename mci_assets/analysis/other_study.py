"""Scoring a saved model on a study that it was not trained on."""

from pathlib import Path
from typing import Any

from mci_assets.analysis.held_out import HeldOut, apply_model
from mci_assets.analysis.moca_point import without_own_point
from mci_assets.analysis.open_study import OpenStudy
from mci_assets.analysis.sample import Sample
from mci_assets.analysis.saved_model import SavedModel
from mci_assets.core.errors import InputError
from mci_assets.store.locking import exclusive
from mci_assets.store.runner import Runner
from mci_assets.store.steps import Exclusion
from mci_assets.study.folder import Study
from mci_assets.study.inputs import Theme

SEEN = "the model was trained on this participant id or this file"


def score_study(
    study: Study, model_folder: Path, theme: str | None = None, unproven: bool = False
) -> dict[str, Any]:
    model, opened = SavedModel(model_folder), OpenStudy(study)
    themes = opened.themes(model.card.task, theme)
    if len(themes) > 1:
        raise InputError(f"Choose a theme with --theme: {', '.join(theme.name for theme in themes)}.")
    with exclusive(study.private):
        opened.cut_batteries(themes)
        held_out = _score_theme(opened, opened.themes(model.card.task, theme)[0], model, unproven)
    declined = [
        {"file": study.name_of(entry.recording.file or entry.recording.transcript), "reason": reason}
        for entry, reason in held_out.declined.items()
    ]
    return {
        "metrics": held_out.metrics,
        "people": held_out.tested + held_out.undiagnosed,
        "declined": declined,
    }


def _score_theme(opened: OpenStudy, theme: Theme, model: SavedModel, unproven: bool) -> HeldOut:
    """Measure with the model's own settings. People it was trained on would flatter it."""
    runner = Runner(opened.study.private, opened.inputs.params.compute, opened.digests)
    declined = {e: why for e in theme.entries if (why := e.left_out or (e.ignored and e.unlabelled))}
    declined |= {
        e: SEEN for e in theme.entries if e not in declined and model.was_trained_on(e.recording, runner)
    }
    entries = [entry for entry in theme.entries if entry not in declined]
    task = model.task_for([entry.recording for entry in entries], runner)
    measured = list(zip(entries, model.measure(task), strict=True))
    declined |= {entry: result.reason for entry, result in measured if isinstance(result, Exclusion)}
    labels = opened.inputs.params.labels
    sample = Sample.of((without_own_point(*pair, labels), pair[1]) for pair in measured)
    diagnosed, others = sample.where(lambda e: not e.unlabelled), sample.where(lambda e: bool(e.unlabelled))
    held_out = apply_model(model, task, diagnosed, others, opened.inputs, unproven=unproven)
    held_out.declined.update(declined)
    return held_out
