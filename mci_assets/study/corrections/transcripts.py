"""Corrected transcripts and word lists, found in data/corrections by their recording's path."""

import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from mci_assets.audio.formats.document import TRANSCRIPT_SUFFIXES
from mci_assets.core.recording import Recording
from mci_assets.study.corrections.from_review import NAME
from mci_assets.study.folder import Study
from mci_assets.study.tables.recordings import files_of
from mci_assets.task.registry import declaration_of

LEFT_BY_PROGRAMS = re.compile(r"thumbs\.db|desktop\.ini|~\$.*|.*~|readme(\.md)?", re.IGNORECASE)


def find_corrections(
    study: Study, recordings: Mapping[str, Recording], problems: list[str]
) -> dict[str, Path]:
    """Give the correction of each row that has one. One that would go unused is a problem."""
    found = [
        file
        for file in sorted(study.corrections.rglob("[!.]*"))
        if not (NAME.fullmatch(file.name) or LEFT_BY_PROGRAMS.fullmatch(file.name) or file.is_dir())
    ]
    if not found:
        return {}
    named_in_table = {file for recording in recordings.values() for file in files_of(recording)}
    users: dict[Path, dict[str, Recording]] = defaultdict(dict)
    for place, recording in recordings.items():
        if declaration_of(recording.task).media == "sound":
            users[files_of(recording)[0]][place] = recording
    corrections: dict[str, Path] = {}
    for correction in found:
        if correction in named_in_table:
            continue
        name = f"data/{study.name_of(correction)}"
        rows = users[study.data / correction.relative_to(study.corrections).with_suffix("")]
        if correction.suffix.lower() not in TRANSCRIPT_SUFFIXES:
            problems.append(
                f"{name} is no kind of transcript, so it corrects nothing. Save it as text under its "
                "recording's whole path, as in data/corrections/audio/p1.wav.txt, or remove it."
            )
        elif not rows:
            problems.append(
                f"{name} corrects no recording of speech. Name it by the recording's whole path, "
                "as in data/corrections/audio/p1.wav.txt, or remove it."
            )
        elif len({(r.participant, r.start_s, r.end_s) for r in rows.values()}) > 1:
            problems.append(
                f"{name} fits rows that use different parts of the file ({'; '.join(list(rows)[:2])}). "
                "Put its path in the `transcript` of the right row, or correct each part in `mci review`."
            )
        elif rival := corrections.get(next(iter(rows))):
            problems.append(f"{name} and {rival.name} correct the same recording. Keep one.")
        else:
            corrections |= dict.fromkeys(rows, correction)
    return corrections
