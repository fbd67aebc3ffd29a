"""The same recording listed more than once. Under two ids it would sit on both sides of a split."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from mci_assets.core.errors import Unusable
from mci_assets.core.recording import Recording
from mci_assets.core.text import code_page_of
from mci_assets.store.digests import Digests
from mci_assets.study.findings import Findings
from mci_assets.study.tables.recordings import files_of
from mci_assets.study.tables.sheets import TABLE_SUFFIXES
from mci_assets.task.registry import declaration_of

# Failed recordings are often just a header, and short word lists may agree: neither is then a copy.
SMALLEST_COPY_BYTES = 1024
FEWEST_COPIED_WORDS = 10

Use = tuple[str, Recording, Path]


def find_copies(
    recordings: Mapping[str, Recording], sizes: Mapping[Path, int], digests: Digests, findings: Findings
) -> None:
    """Hash only files that share their size, so that checking a new study reads next to nothing."""
    files_of_size = Counter(sizes.values())
    uses: dict[object, list[Use]] = defaultdict(list)
    for place, r in recordings.items():
        for file in filter(None, (r.file, r.transcript)):
            if file in sizes:
                content = digests.of_file(file) if files_of_size[sizes[file]] > 1 else file
                uses[content, _who(r)].append((place, r, file))
    reported = set()
    for same in uses.values():
        for (place, r, file), (other_place, other, other_file) in _overlapping(same):
            is_main = file == files_of(r)[0]
            # Many recordings with one transcript are a passage that everyone reads.
            if place in reported or (not is_main and len(same) > 2):
                continue
            if not ((is_main and file == other_file) or _is_distinctive(file, sizes[file], r)):
                continue
            if r.participant != other.participant:
                reported.add(place)
                is_table = file == other_file and file.suffix.lower() in TABLE_SUFFIXES
                findings.shared_media.append(
                    f"{place}: {r.participant} has the same {'recording' if is_main else 'transcript'} as "
                    f"{other.participant} ({other_place}). Correct the id or the file."
                    + (" A table of several people needs `mci import`." if is_table else "")
                )
            elif is_main and (r.task, r.theme) == (other.task, other.theme):
                findings.copies.append(f"{place}: it repeats the recording of {other_place}. Keep one.")


def _is_distinctive(file: Path, size: int, recording: Recording) -> bool:
    """Tell whether a file holds too much to equal another by chance."""
    if size >= SMALLEST_COPY_BYTES or file != recording.transcript:
        return size >= SMALLEST_COPY_BYTES
    from mci_assets.audio.formats.files import read_document

    try:
        lines = read_document(file, code_page_of(recording.language), recording.speaker).lines
    except Unusable:
        return False
    own = [line for line in lines if line.speaker == recording.speaker] or lines
    pieces = (piece for line in own for piece in re.split(r"[\s,;、，；]+", line.speech))
    return sum(any(map(str.isalpha, piece)) for piece in pieces) >= FEWEST_COPIED_WORDS


def _who(recording: Recording) -> tuple[object, ...]:
    """Give the cells that pick one person out of a file."""
    task = declaration_of(recording.task)
    picked = [cell for name, cell in recording.columns.items() if task.columns[name].picks_person]
    by_sound = (recording.speaker, recording.track)
    return tuple(filter(None, [*(by_sound if task.media == "sound" else ()), *picked]))


def _overlapping(same: list[Use]) -> Iterator[tuple[Use, Use]]:
    """Pair each part with the earlier one that reaches furthest, if that covers most of it."""
    first, *later = sorted(same, key=lambda use: (use[1].start_s or 0, -_end_s(use)))
    for use in later:
        start_s = use[1].start_s or 0
        shorter_s = min(_end_s(use) - start_s, _end_s(first) - (first[1].start_s or 0))
        if _end_s(first) - start_s >= shorter_s / 2:
            yield use, first
        first = max(first, use, key=_end_s)


def _end_s(use: Use) -> float:
    return use[1].end_s or math.inf
