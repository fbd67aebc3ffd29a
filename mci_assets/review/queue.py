"""The list of every recording, with the doubtful ones first. It shows no diagnosis, score or folder."""

from typing import Any

from mci_assets.core.errors import InputError
from mci_assets.review.cached_study import CachedStudy, LastRun
from mci_assets.study.battery.parts import NOT_CUT
from mci_assets.study.corrections.from_review import Correction
from mci_assets.study.inputs import EXCLUDED_IN_REVIEW, REPLACED, Entry
from mci_assets.study.listing import EXCLUDED_IN_TABLE, REMOVED
from mci_assets.study.tables.recordings import files_of
from mci_assets.task.registry import declaration_of

STATES = ("doubtful", "to check", "checked")
DECIDED = (EXCLUDED_IN_REVIEW, EXCLUDED_IN_TABLE, REMOVED)


def queue_rows(cached: CachedStudy) -> list[dict[str, Any]]:
    contents = cached.contents()
    rows = []
    for recording_id, entry in contents.inputs.uncorrected.items():
        try:
            state = _state(entry, cached.correction(recording_id), contents.last_runs.get(recording_id))
        except (InputError, ValueError) as error:
            state = {"state": "doubtful", "reasons": [str(error)]}
        rows.append(naming(entry) | state)
    # By person, never in the table's order, which often has the patients first.
    return sorted(
        rows, key=lambda row: (STATES.index(row["state"]), row["participant"], row["visit"], row["test"])
    )


def naming(entry: Entry) -> dict[str, Any]:
    """A file's folder is left out, since corpora sort their files by diagnosis."""
    recording = entry.recording
    subject = recording.prompt or (recording.theme if recording.theme != "all" else None)
    return {
        "id": entry.recording_id,
        "participant": recording.participant,
        "visit": entry.visit,
        "test": ": ".join(filter(None, [declaration_of(recording.task).title, subject])),
        "file": files_of(recording)[0].name,
    }


def warnings_of_absence(left_out: str | None) -> list[str]:
    return [f"Excluded: {left_out}"] if left_out else []


def _state(entry: Entry, correction: Correction | None, last_run: LastRun | None) -> dict[str, Any]:
    is_outdated = correction and correction.is_outdated(entry.recording)
    left_out = entry.corrected(correction).left_out if correction else entry.left_out
    saved = correction.saves[-1] if correction and correction.saves else None
    seen = correction.warnings_seen if correction else []
    if left_out == NOT_CUT:
        return {"state": "to check", "reasons": [], "measured": False, "by": None}
    if is_outdated:
        return {
            "state": "doubtful",
            "reasons": [REPLACED.partition(";")[0].capitalize()],
            "measured": True,
            "by": None,
        }
    if left_out:
        reasons = warnings_of_absence(left_out)
        warnings = [] if left_out in DECIDED else reasons
    else:
        is_run_newer = last_run and not (saved and saved.at.timestamp() > last_run.at)
        warnings = reasons = last_run.warnings if last_run and is_run_newer else seen
    is_checked = bool(correction and correction.checked) and set(warnings) <= {*seen}
    return {
        "state": "checked" if is_checked else "doubtful" if warnings else "to check",
        "reasons": reasons,
        "measured": bool(last_run or left_out),
        "by": saved and saved.by,
    }
