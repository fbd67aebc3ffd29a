"""Zoom's local recordings. Topics, track names and captions hold people's names, and none is copied."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from mci_assets.audio.formats.files import read_turns
from mci_assets.audio.roles import OTHER, PARTICIPANT
from mci_assets.audio.transcript import Line
from mci_assets.core.errors import InputError, Unusable
from mci_assets.study.folder import safe_name
from mci_assets.study.importers.source import Cells, Found, Request
from mci_assets.study.patterns import matcher
from mci_assets.study.sheets import clean
from mci_assets.task.registry import declaration_of, declarations

SESSION = re.compile(r"(\d{4}-\d\d-\d\d) (\d\d)\.(\d\d)\.(\d\d)(.*)")
TRACKS = "Audio Record"
ID_LIKE = re.compile(r"[A-Za-z]{1,5}[-_]?\d{2,6}|0\d{2,5}")
COUNTED = re.compile(r"(?i)(visit|session|interview|week|day|month|year|part|wave|room)[ #_-]*\d{1,2}\b")
DEVICE = re.compile(r"ipad|iphone|android|galaxy|user|guest")

Parts = list[dict[str, tuple[str, Path | str]]]
"""For each stretch of recording, by file column: the ending of its name in data/, and its content."""


@dataclass(frozen=True)
class Session:
    participant: str
    day: str
    name: str
    """Its path in data/, less the ending."""
    label: str
    videos: list[Path]
    sounds: list[Path]
    tracks: dict[Path, str]
    """Each with its speaker's name."""
    captions: Path | None
    turns: list[Line]

    @property
    def speakers(self) -> set[str]:
        return {*self.tracks.values(), *(line.speaker for line in self.turns if line.speaker)}


def read_zoom(request: Request) -> Found:
    found, folders = Found(), defaultdict(list)
    for file in request.files:
        folder = file.parent.parent if file.parent.name == TRACKS else file.parent
        if SESSION.fullmatch(folder.name):
            folders[folder].append(file)
    if not folders:
        raise InputError("The source has no Zoom folders, named like `2024-03-01 10.15.00 Topic`.")
    sessions = [s for folder, files in folders.items() if (s := _session(request, folder, files, found))]
    staff = _staff(sessions) | set(map(_squashed, request.interviewers))
    for session in sessions:
        cells = {**request.fixed, "participant": session.participant, "recorded_on": session.day}
        for task in request.tasks or [name for name, task in declarations().items() if task.in_meetings]:
            videos: Parts = [{"file": (".mp4", video)} for video in session.videos]
            parts, more = (
                (videos, {}) if declaration_of(task).media == "video" else _sound(session, staff, found)
            )
            for number, files in enumerate(parts, 1):
                name = session.name + (f"-{number}" if number > 1 else "")
                named = {column: (name + ending, content) for column, (ending, content) in files.items()}
                found.add_recording(name, cells | more | {"task": task}, named)
    return found


def _session(request: Request, folder: Path, files: list[Path], found: Found) -> Session | None:
    day, hour, minute, second, topic = SESSION.findall(folder.name)[0]
    people = _ids_in(clean(topic), request)
    if len(people) != 1:
        problem = "names several participants" if people else "has no id from participants.csv"
        found.passed_over.update(dict.fromkeys(files, f"the topic {problem}; see --pattern"))
        return None
    found.passed_over.update({f: "Zoom has not converted it yet" for f in files if f.suffix == ".zoom"})
    own = [file for file in files if file.parent == folder]
    captions, turns = next((file for file in own if file.suffix.lower() == ".vtt"), None), []
    try:
        turns = read_turns(captions, request.code_page)[""] if captions else []
    except Unusable as unusable:
        found.notes.append(f"{folder.name}: the captions are not used: {unusable}.")
    (person,) = people
    return Session(
        person,
        day,
        f"zoom/{safe_name(person)}/{day}_{hour}{minute}{second}",
        folder.name,
        [file for file in own if file.suffix.lower() == ".mp4"],
        [file for file in own if file.suffix.lower() == ".m4a"],
        {f: _track_speaker(f, person) for f in files if f not in own and f.suffix.lower() == ".m4a"},
        captions,
        turns,
    )


def _ids_in(topic: str, request: Request) -> set[str]:
    """Find whole ids. A small number could count anything, so it needs a pattern."""
    if request.pattern:
        match = matcher(request.pattern).fullmatch(topic)
        written = [match["participant"]] if match else []
        return {p for w in written if (p := request.id_of(w)) and (request.people or re.search(r"\d", p))}
    words = re.findall(r"[^\W_]+|[\W_]", COUNTED.sub(" ", topic))
    runs = {"".join(words[i : i + n]) for i in range(len(words)) for n in (1, 3, 5)}
    runs = {run for run in runs if run == topic or not re.fullmatch(r"\d\d?", run)}
    people = {p for run in runs if (request.people or ID_LIKE.fullmatch(run)) and (p := request.id_of(run))}
    return {person for person in people if not any(person in other for other in people - {person})}


def _squashed(name: str) -> str:
    return re.sub(r"[\W_]", "", clean(name).casefold())


def _track_speaker(track: Path, person: str) -> str:
    """Zoom writes `audio`, the speaker's name without spaces, and digits of its own."""
    name = _squashed(track.stem).removeprefix("audio")
    is_theirs = name.startswith(_squashed(person)) or (not person.isdigit() and _squashed(person) in name)
    return person if is_theirs else re.sub(r"^only|\d", "", name)


def _staff(sessions: Iterable[Session]) -> set[str]:
    """Whoever speaks with several participants is an interviewer."""
    met = defaultdict(set)
    for session in sessions:
        for speaker in session.speakers:
            met[_squashed(speaker)].add(session.participant)
    return {name for name, people in met.items() if len(people) > 1 and not DEVICE.search(name)}


def _participant_among(speakers: Collection[str], person: str, staff: set[str]) -> str | None:
    by_id = [s for s in speakers if re.search(rf"(?i)(?<![^\W_]){re.escape(person)}(?![^\W_])", s)]
    guests = [speaker for speaker in speakers if _squashed(speaker) not in staff]
    candidates = by_id or (guests if len(guests) < len(speakers) else [])
    return candidates[0] if len(candidates) == 1 else None


def _sound(session: Session, staff: set[str], found: Found) -> tuple[Parts, Cells]:
    """Take the participant's own track, or else the mix, with the captions' turns if they say who is who."""
    mixes = session.sounds or session.videos
    parts: Parts = [{"file": (mix.suffix.lower(), mix)} for mix in mixes]
    if len(mixes) > 1:
        return parts, {}
    if speaker := _participant_among(list(session.tracks.values()), session.participant, staff):
        (track,) = (track for track, name in session.tracks.items() if name == speaker)
        return [{"file": ("-own.m4a", track)}], {"speaker": "only", "turns": ""}
    speakers = {line.speaker for line in session.turns if line.speaker}
    if parts and session.captions and (speaker := _participant_among(speakers, session.participant, staff)):
        found.read.add(session.captions)
        return [parts[0] | {"turns": (".rttm", _as_rttm(session.turns, speaker))}], {"speaker": PARTICIPANT}
    if session.speakers:
        found.notes.append(
            f"{session.label}: nothing says which speaker is the participant, so the voices will be told "
            "apart automatically. Name the staff with --interviewer to use Zoom's own tracks or captions."
        )
    return parts, {}


def _as_rttm(turns: Iterable[Line], participant: str) -> str:
    return "".join(
        f"SPEAKER session 1 {line.start_s:.3f} {(line.end_s or 0) - (line.start_s or 0):.3f} <NA> <NA> "
        f"{PARTICIPANT if line.speaker == participant else OTHER} <NA> <NA>\n"
        for line in turns
    )
