"""Visits written as scripts, and laid out in time. A line is `E: words`, and `+4` is a silence in seconds.

E is the examiner, P the participant and R a relative. In `P* a, b, c` each item is said on its own.
`[F` marks where the test F starts, and `]` waits until its time is up. `|` marks where a description ends.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from mci_assets.audio.battery.cues import count_words
from mci_assets.audio.transcript import Line
from mci_assets.core.csv_files import write_records
from mci_assets.core.files import write_text
from samples.studies import change_params, person_id, rows, word_list

NAMES = {"E": "Examiner", "P": "Participant", "R": "Spouse"}
GAP_S, ITEM_GAP_S = 0.7, 1.3
ANIMALS = ("dog", "cat", "horse", "lion", "zebra", "whale")


@dataclass
class Visit:
    lines: list[Line] = field(default_factory=list)
    starts_s: dict[str, float] = field(default_factory=dict)
    """By prompt: when its instruction ends."""
    end_s: float = 0.0
    described_s: float | None = None
    """When the description ends, if that is marked."""

    def as_captions(self) -> str:
        def clock(time_s: float) -> str:
            return f"00:{int(time_s // 60):02}:{time_s % 60:06.3f}"

        cues = (f"{clock(x.start_s)} --> {clock(x.end_s)}\n<v {x.speaker}>{x.text}\n" for x in self.lines)
        return "WEBVTT\n\n" + "\n".join(cues)


def usual_length_s(speaker: str, text: str) -> float:
    return 0.2 + 0.3 * count_words(text)


def lay_out(script: str, test_s: float, length_s: Callable[[str, str], float] = usual_length_s) -> Visit:
    visit, started_s = Visit(end_s=0.5), 0.0
    for step in filter(None, map(str.strip, script.splitlines())):
        if step[0] == "+":
            visit.end_s += float(step)
        elif step[0] == "[":
            started_s = visit.starts_s[step[1:]] = visit.lines[-1].end_s
        elif step == "|":
            visit.described_s = visit.lines[-1].end_s
        elif step == "]":
            visit.end_s = max(visit.end_s, started_s + test_s)
        else:
            is_list = step[1] == "*"
            for text in map(str.strip, step[2:].split(",") if is_list else [step[2:]]):
                end_s = round(visit.end_s + length_s(step[0], text), 3)
                visit.lines.append(Line(text, round(visit.end_s, 3), end_s, NAMES[step[0]]))
                visit.end_s = end_s + (ITEM_GAP_S if is_list else GAP_S)
    return visit


def fluency_visit(number: int, skips_animals: bool = False) -> Visit:
    """A visit with the letter F and animals. Odd numbers have them the other way round, and name fewer."""
    letter = f"""
        E: Tell me as many words as you can that begin with F. Go.
        [F
        P* {", ".join(word_list(number).split())}
        ]
        E: Stop."""
    animals = f"""
        E: Name as many animals as you can, such as a goat. Go.
        [animals
        P* {", ".join(ANIMALS[: 4 if number % 2 else 6])}
        ]
        E: Stop."""
    tests = [letter] if skips_animals else [animals, letter] if number % 2 else [letter, animals]
    return lay_out(f"+{number}\nE: Good morning.\nP: Good morning.\n" + "".join(tests), 60)


def add_battery(root: Path, number: int, visit: Visit) -> None:
    """Give a person who is in the study already a typed battery."""
    name = f"visits/{person_id(number)}.vtt"
    write_text(root / "data" / name, visit.as_captions())
    row = {"participant": person_id(number), "task": "battery", "language": "en", "transcript": name}
    listed = [one for one in rows(root / "data/recordings.csv") if one["transcript"] != name]
    write_records(
        root / "data/recordings.csv", [*listed, dict.fromkeys(listed[0] if listed else (), "") | row]
    )
    change_params(root, battery=[{"task": "fluency", "prompt": prompt} for prompt in ("F", "animals")])
