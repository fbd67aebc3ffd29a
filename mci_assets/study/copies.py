"""The same recording listed more than once. Under two ids it would sit on both sides of a split."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from mci_assets.core.recording import Recording
from mci_assets.store.digests import Digests
from mci_assets.study.findings import Findings
from mci_assets.study.recordings import files_of
from mci_assets.task.registry import declaration_of

# Failed recordings are often just a header, and short word lists may agree: neither is then a copy.
SMALLEST_COPY_BYTES = 1024

Listing = tuple[str, Recording]


def find_copies(
    recordings: Mapping[str, Recording], sizes: Mapping[Path, int], digests: Digests, findings: Findings
) -> None:
    """Hash only files that share their size, so that checking a new study reads next to nothing."""
    files_of_size = Counter(sizes.values())
    uses: dict[object, list[Listing]] = defaultdict(list)
    for place, r in recordings.items():
        if (file := files_of(r)[0]) in sizes:
            may_be_copy = sizes[file] >= SMALLEST_COPY_BYTES and files_of_size[sizes[file]] > 1
            uses[digests.of_file(file) if may_be_copy else file, _who(r)].append((place, r))
    for listings in uses.values():
        for (place, r), (other_place, other) in _overlapping(listings):
            if r.participant != other.participant:
                findings.shared_media.append(
                    f"{place}: {r.participant} has the same recording as {other.participant} "
                    f"({other_place}). Correct the id or the file."
                )
            elif (r.task, r.theme) == (other.task, other.theme):
                findings.copies.append(f"{place}: it repeats the recording of {other_place}. Keep one.")


def _who(recording: Recording) -> tuple[object, ...]:
    """Give the cells that pick one person out of a file."""
    task = declaration_of(recording.task)
    picked = [cell for name, cell in recording.columns.items() if task.columns[name].picks_person]
    return tuple(filter(None, [task.media == "sound" and recording.speaker, *picked]))


def _overlapping(listings: list[Listing]) -> Iterator[tuple[Listing, Listing]]:
    """Pair each part with the earlier one that reaches furthest, if that covers most of it."""
    first, *later = sorted(listings, key=lambda listing: (listing[1].start_s or 0, -_end_s(listing)))
    for listing in later:
        start_s = listing[1].start_s or 0
        shorter_s = min(_end_s(listing) - start_s, _end_s(first) - (first[1].start_s or 0))
        if _end_s(first) - start_s >= shorter_s / 2:
            yield listing, first
        first = max(first, listing, key=_end_s)


def _end_s(listing: Listing) -> float:
    return listing[1].end_s or math.inf
