"""How Zoom names its files, on a computer and in its cloud."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

LOCAL_FOLDER = re.compile(r"(\d{4}-\d\d-\d\d) (\d\d)\.(\d\d)\.(\d\d)(.*)")
CLOUD_FILE = re.compile(r"(.*)GMT(\d{4})(\d\d)(\d\d)-(\d{6})(.*)")
TRACKS = "Audio Record"
# From best to worst: the speaker view, that beside a shared screen, the gallery, and that beside a screen.
VIEWS = ("_avo", "", "_gvo", "_gallery")
VIEW = re.compile(r"(_avo|_gvo|_gallery|_as)?_\d+x\d+")
SHORTEST_NUMBER = 4


@dataclass(frozen=True)
class Meeting:
    day: str
    time: str
    label: str
    """How a message names it."""
    topics: Sequence[str]
    """Where an id may stand, the likeliest first."""
    folder: Path
    files: list[Path]
    is_cloud: bool = False


def find_meetings(source: Path, files: Iterable[Path]) -> list[Meeting]:
    """A local recording is a dated folder. A cloud recording is the files named with one time."""
    meetings: dict[tuple[Path, str], Meeting] = {}
    for file in files:
        folder = file.parent.parent if file.parent.name == TRACKS else file.parent
        if local := LOCAL_FOLDER.fullmatch(folder.name):
            day, *clock, topic = local.groups()
            key, meeting = "", Meeting(day, "".join(clock), folder.name, [topic], folder, [])
        elif cloud := CLOUD_FILE.fullmatch(file.stem):
            before, *date, time, after = cloud.groups()
            own = VIEW.sub(
                "",
                re.sub(
                    r"Recording|newChat|_separate\d+|\.(transcript|cc|cutfile).*|\(\d+\)", "", before + after
                ),
            )
            above = [each.name for each in file.parents if each.is_relative_to(source) or each == folder]
            key = f"GMT{''.join(date)}-{time}"
            meeting = Meeting("-".join(date), time, key, [own.strip(" _-"), *above], folder, [], True)
        else:
            continue
        meetings.setdefault((folder, key), meeting).files.append(file)
    return list(meetings.values())


def parts_of(meeting: Meeting, suffix: str) -> list[Path]:
    """Give a file for each stretch of recording. The cloud holds each stretch in several views."""
    stretches = defaultdict(list)
    for file in meeting.files:
        if file.parent == meeting.folder and file.suffix.lower() == suffix:
            cloud = CLOUD_FILE.fullmatch(file.stem)
            # A shared screen has no faces, and the cloud's separate tracks do not say whose they are.
            if not cloud or (_view(file) in VIEWS and "_separate" not in file.name):
                stretches[cloud[5] if cloud else file.name].append(file)
    return [min(views, key=_rank) for views in stretches.values()]


def track_names(meeting: Meeting) -> dict[Path, tuple[str, bool]]:
    """Give each track's speaker as Zoom writes it, and whether digits of Zoom's own may still end it.

    A track is `audio`, the name without spaces, the track's number, and the meeting's own number.
    """
    tracks = [f for f in meeting.files if f.parent != meeting.folder and f.suffix.lower() == ".m4a"]
    stems = [file.stem.removeprefix("audio") for file in tracks]
    mixes = [f.stem[5:] for f in meeting.files if re.fullmatch(r"(audio|video)\d+", f.stem)]
    common = os.path.commonprefix([stem[::-1] for stem in stems])[::-1] if stems[1:] else ""  # noqa: RUF071
    numbers = [n for n in (*mixes, re.split(r"\D", common)[-1]) if len(n) >= SHORTEST_NUMBER]
    bare = [next((s.removesuffix(n) for n in numbers if s.endswith(n)), None) for s in stems]
    numbered = all(name[-1:].isdigit() for name in bare if name)
    names = {}
    for track, stem, name in zip(tracks, stems, bare, strict=True):
        if older := re.fullmatch(r"_only(?:_\d{5,}(?:_\d(?=_))?|_\d(?=_))?_?(.*)", stem):
            names[track] = older[1], False
        else:
            names[track] = (stem, True) if name is None else (name[:-1] if numbered else name, False)
    return names


def _view(file: Path) -> str:
    view = VIEW.search(file.name)
    return (view[1] or "") if view else ""


def _rank(file: Path) -> tuple[object, ...]:
    """An untrimmed file matches the others in time. Only a transcript is sure to name speakers."""
    return VIEWS.index(_view(file)), "cutfile" in file.name, ".transcript" not in file.name, len(file.name)
