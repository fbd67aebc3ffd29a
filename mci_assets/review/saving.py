"""Saving a recording's corrections, without overwriting anybody else's."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field

from mci_assets.core.files import content_hash
from mci_assets.core.recording import Recording
from mci_assets.review.cached_study import CachedStudy
from mci_assets.review.queue import warnings_of_absence
from mci_assets.store.locking import review_lock
from mci_assets.study.corrections.from_review import (
    SHARED_CELLS,
    Changes,
    Correction,
    Save,
    correction_file,
    media_mark,
    write_correction,
)
from mci_assets.study.inputs import Entry
from mci_assets.study.tables.recordings import files_of


class Submission(BaseModel):
    changes: Changes
    version: str
    """Of the file that the page began from."""
    by: str = Field(pattern=r"\S", max_length=100)
    checked: bool = True
    warnings_seen: list[str] = []


class SavedMeanwhile(Exception):
    """The file is no longer the one that the page began from."""


def saved_state(cached: CachedStudy, recording_id: str) -> dict[str, Any]:
    # The version is read first, so that a save in between is refused and not overwritten.
    version, correction = _version(cached, recording_id), cached.correction(recording_id)
    return {
        "version": version,
        "changes": (correction.changes if correction else Changes()).model_dump(mode="json"),
        "checked": bool(correction and correction.checked),
        "saves": [save.model_dump(mode="json") for save in correction.saves] if correction else [],
    }


def save(cached: CachedStudy, recording_id: str, submitted: Submission) -> dict[str, Any]:
    with review_lock(cached.study.private, "saving"):
        entry = cached.entry(recording_id)
        if _version(cached, recording_id) != submitted.version:
            raise SavedMeanwhile
        earlier, recording = cached.correction(recording_id), entry.recording
        now = Save(by=submitted.by.strip(), at=datetime.now().astimezone())
        correction = Correction(
            **dict(_real_changes(entry, submitted.changes)),
            participant=recording.participant,
            task=recording.task,
            file=cached.study.name_of(files_of(recording)[0]),
            prompt=recording.prompt,
            media_mark=media_mark(recording),
            checked=submitted.checked,
            warnings_seen=warnings_of_absence(entry.corrected(submitted.changes).left_out)
            or submitted.warnings_seen,
            saves=[*(earlier.saves if earlier else []), now],
        )
        write_correction(cached.study, recording_id, correction)
        return saved_state(cached, recording_id)


def cells_of(recording: Recording) -> dict[str, str]:
    """Write the cells that can be corrected as recordings.csv would hold them."""
    values = {name: getattr(recording, name) for name in SHARED_CELLS} | dict(recording.columns)
    return {
        name: " ".join(map(str, value)) if isinstance(value, tuple) else str(value)
        for name, value in values.items()
        if value is not None
    }


def _real_changes(entry: Entry, changes: Changes) -> Changes:
    """Drop whatever leaves the recording as it is, so that saving it unchanged makes nothing stale."""
    before, after = cells_of(entry.recording), cells_of(changes.applied_to(entry.recording))
    cells = {name: cell for name, cell in changes.cells.items() if before.get(name) != after.get(name)}
    if entry.doubt and changes.exclude is False:  # It is these edges that were approved, not a later cut's.
        cells |= {name: after[name] for name in ("start_s", "end_s") if name in after}
    return Changes(
        exclude=None if changes.exclude is bool(entry.left_out) else changes.exclude,
        cells=cells,
        words=tuple(edit for edit in changes.words if edit.text != edit.was or (edit.text and edit.ruling)),
        turns=changes.turns,
        confirmed=changes.confirmed,
    )


def _version(cached: CachedStudy, recording_id: str) -> str:
    try:
        return content_hash(correction_file(cached.study, recording_id))
    except FileNotFoundError:
        return ""
