"""Measuring one recording with the changes on the page, saved or not. The next run reuses the work."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter

from mci_assets.core.pages import cell
from mci_assets.core.review_view import Listing, View
from mci_assets.review.cached_study import CachedStudy
from mci_assets.review.media import length_s
from mci_assets.store.digests import Digests
from mci_assets.store.locking import review_lock
from mci_assets.store.runner import IdleRunner, Runner
from mci_assets.store.steps import Call, Exclusion
from mci_assets.study.corrections.from_review import Changes
from mci_assets.study.inputs import Entry
from mci_assets.study.store_use import StoreUse
from mci_assets.study.tables.recordings import files_of
from mci_assets.task.base import Measures, warnings_of
from mci_assets.task.registry import declaration_of

LONGEST_UNASKED_S = 600
VIEW = TypeAdapter(View)


class Draft(BaseModel):
    changes: Changes
    asked: bool = False
    """Whether the person has asked for work that may take long."""
    in_full: bool = False


class SparingRunner(IdleRunner):
    """Computes only the slight steps."""

    spared = False

    def _fill(self, asset: str, missing: Mapping[Path, Call[Any]], batch_size: int) -> None:
        is_costly = any(call.step.in_workers for call in missing.values())
        self.spared |= is_costly
        (IdleRunner if is_costly else Runner)._fill(self, asset, missing, batch_size)


def measure_draft(cached: CachedStudy, recording_id: str, draft: Draft) -> dict[str, Any]:
    study = cached.study
    with review_lock(study.private, "measuring"):
        entry, contents = cached.entry(recording_id).corrected(draft.changes), cached.contents()
        recording, last_run = entry.recording, contents.last_runs.get(recording_id)
        if not all(file.is_file() for file in files_of(recording)):
            return _described(entry, Exclusion("a file of this recording is missing"), View())
        # The hashes are read anew each time, so that no path is written back after a withdrawal.
        digests = Digests(study.private)
        runner = (Runner if draft.asked or not _may_take_long(entry) else SparingRunner)(
            study.private, 1, digests
        )
        runner.note_use = StoreUse.of(study, [recording], digests).add
        task = contents.inputs.params.task(recording.task, [recording], runner, study.prompts)
        outcome, view = replace(task, from_run=last_run.settled if last_run else {}).review_view(
            draft.in_full
        )
    if recording.whole and None in (recording.start_s, recording.end_s):  # Those would be the visit's scores.
        return _described(entry, Measures(features={}), replace(view, words=None, listings=(), extras=None))
    if isinstance(runner, SparingRunner) and runner.spared:
        return _described(entry, Measures(features={}), view) | {"unmeasured": True}
    return _described(entry, outcome, view)


def _may_take_long(entry: Entry) -> bool:
    recording = entry.recording
    if not (recording.file and declaration_of(recording.task).media):
        return False
    part_s = (recording.end_s or length_s(recording.file) or 0) - (recording.start_s or 0)
    return bool(entry.left_out) or part_s > LONGEST_UNASKED_S


def _shown(value: float | None) -> str:
    return cell(value).removesuffix(".00")


def _described(entry: Entry, outcome: Measures | Exclusion, view: View) -> dict[str, Any]:
    features = outcome.features if isinstance(outcome, Measures) else {}
    notes = [n for n in outcome.notes if n not in outcome.warnings] if isinstance(outcome, Measures) else []
    meanings = declaration_of(entry.recording.task).meanings
    rows = [(name, _shown(value), meanings.get(name, "")) for name, value in features.items()]
    listings = [*view.listings, Listing("All measures", ["Measure", "Value", "Meaning"], rows)]
    described: dict[str, Any] = VIEW.dump_python(view, mode="json")
    return described | {
        "headline": [
            {"label": label, "value": _shown(features[name])}
            for name, label in view.headline.items()
            if features.get(name) is not None
        ],
        "listings": [vars(listing) for listing in listings if listing.rows],
        "warnings": warnings_of(outcome) if features or isinstance(outcome, Exclusion) else [],
        "notes": notes,
        "left_out": entry.left_out,
    }
