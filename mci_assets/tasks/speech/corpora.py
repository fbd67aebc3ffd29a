"""DementiaBank's challenge corpora: TAUKADIAL, ADReSS and ADReSSo. Their file names hold no names."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from mci_assets.core.errors import InputError
from mci_assets.study.importers.source import Cells, Found, Offer, Request, by_role
from mci_assets.study.tables.participants import DEMOGRAPHICS, SCORES
from mci_assets.study.tables.sheets import filled

PERSON_COLUMNS = ("participant", "diagnosis", *SCORES, *DEMOGRAPHICS)
COOKIE_THEFT = {"task": "speech", "theme": "cookie-theft", "language": "en", "prompt": "cookie-theft"}
ADRESSO_ID = r"adrs(?:o|dt)\d+"
CONTROL, DEMENTIA = "control", "AD"
# Folders, table names and labels of the two ADReSS corpora.
DIAGNOSES = dict.fromkeys(["cc", "cn", "0", "control"], CONTROL) | dict.fromkeys(
    ["cd", "ad", "1", "probablead"], DEMENTIA
)

Facts = dict[str, Cells]


def read_taukadial(request: Request) -> Found:
    found, facts = Found(settings={"audio": {"languages": ["en", "zh"]}}), Facts()
    tables = ("groundtruth.csv", "meta_test.csv", "testgroundtruth.csv")
    for table in (file for file in request.files if file.name.lower() in tables):
        for place, name, cells in _rows(request, table, {"participant": "tkdname"}, found):
            split = "test" if "test" in table.name.lower() else "train"
            _learn(facts, re.sub(r"-\d$", "", name), cells | {"split": split}, place)
    for name, files in _recordings(request, r"taukdial-\d+-\d").items():
        person, picture = name.rsplit("-", 1)
        _learn(facts, person, _split(request, files[0]), request.name_of(files[0]))
        cells = {"participant": person, "task": "speech", "theme": "pictures", "prompt": picture}
        _add(found, "taukadial", name, cells | dict(request.fixed), by_role(files))
    return _with_people(found, facts, "train/taukdial-001-1.wav")


def read_adress(request: Request) -> Found:
    found, facts = Found(settings={"labels": {"positive": [DEMENTIA]}}), Facts()
    for table in (file for file in request.files if "meta_data" in file.name.lower()):
        named = {"diagnosis": group} if (group := DIAGNOSES.get(table.name[:2].lower())) else {}
        for place, name, cells in _rows(request, table, {"diagnosis": "label"}, found):
            _learn(facts, name, _one_spelling(cells) | named, place)
    for person, files in _recordings(request, r"S\d+").items():
        _learn_from_folders(request, facts, person, files)
        chosen = by_role(files)
        cells = (
            COOKIE_THEFT | {"participant": person} | ({"speaker": "PAR"} if "transcript" in chosen else {})
        )
        _add(found, "adress", person, cells | dict(request.fixed), chosen)
    return _with_people(found, facts, "train/transcription/cc/S001.cha")


def read_adresso(request: Request) -> Found:
    found, facts = Found(settings={"labels": {"positive": [DEMENTIA]}}), Facts()
    recordings = _recordings(request, ADRESSO_ID)
    for table in filter(_lists_adresso, request.files):
        for place, name, cells in _rows(request, table, {"participant": "adressfname"}, found):
            if re.fullmatch(ADRESSO_ID, name):
                split = {"split": "test"} if name.startswith("adrsdt") else {}
                _learn(facts, name, _one_spelling(cells) | split, place)
    for person, files in recordings.items():
        _learn_from_folders(request, facts, person, files)
        turns = [file for file in files if file.suffix.lower() == ".csv"]
        if chosen := by_role([file for file in files if file not in turns]):
            chosen |= {"turns": turns[0]} if turns else {}
            cells = COOKIE_THEFT | {"participant": person} | ({"speaker": "PAR"} if turns else {})
            _add(found, "adresso", person, cells | dict(request.fixed), chosen)
    return _with_people(found, facts, "train/audio/ad/adrso024.wav")


def _lists_adresso(file: Path) -> bool:
    """The test set's labels came later, as `ID,Dx` and `ID,MMSE`. Its table of `ID,Prediction` holds none."""
    if file.suffix.lower() not in (".csv", ".tsv", ".txt"):
        return False
    with file.open("rb") as content:
        start = content.read(2000).replace(b"\0", b"").decode("latin_1")
    heading = r"(?im)adressfname|^(?=.*(?<![a-z])id\b).*(?<![a-z])(dx|diagnosis|mmse)\b"
    return (
        bool(re.search(heading, start) and re.search(ADRESSO_ID, start)) and "readme" not in file.name.lower()
    )


def _rows(request: Request, table: Path, renamed: Cells, found: Found) -> Iterator[tuple[str, str, Cells]]:
    """Give each row's place, its recording's name without a suffix, and its other cells."""
    found.read.add(table)
    for row in request.sheet(table, PERSON_COLUMNS, renamed).rows:
        cells = filled(row.cells)
        if name := cells.pop("participant", None):
            yield row.place, name.partition(".")[0], cells


def _recordings(request: Request, name: str) -> dict[str, list[Path]]:
    grouped = defaultdict(list)
    for file in request.files:
        if re.fullmatch(name, file.stem) and by_role([file]):
            grouped[file.stem].append(file)
    return dict(sorted(grouped.items()))


def _one_spelling(cells: Cells) -> Cells:
    written = cells.get("diagnosis")
    return cells | ({"diagnosis": DIAGNOSES.get(written.lower(), written)} if written else {})


def _split(request: Request, file: Path) -> Cells:
    """The nearest folder that says so decides, the source's own name included."""
    for folder in reversed([request.source.name, *Path(request.name_of(file)).parts[:-1]]):
        if said := re.fullmatch(r"(?:.*-)?(train|test)(?:-dist)?", folder.lower()):
            return {"split": said[1]}
    return {}


def _learn_from_folders(request: Request, facts: Facts, person: str, files: list[Path]) -> None:
    for file in files:
        named = {"diagnosis": group} if (group := DIAGNOSES.get(file.parent.name.lower())) else {}
        _learn(facts, person, named | _split(request, file), request.name_of(file))


def _learn(facts: Facts, person: str, cells: Cells, place: str) -> None:
    known = facts.setdefault(person, {})
    for column in ("diagnosis", "split"):
        if column in cells and known.get(column, cells[column]) != cells[column]:
            raise InputError(
                f"{place}: the {column} of {person} is {cells[column]} here and {known[column]} elsewhere "
                "in the source. Correct one."
            )
    facts[person] = cells | known


def _add(found: Found, corpus: str, name: str, cells: Cells, files: dict[str, Path]) -> None:
    found.add_recording(
        f"{corpus}/{name}", cells, {column: (f"{corpus}/{file.name}", file) for column, file in files.items()}
    )


def _with_people(found: Found, facts: Facts, example: str) -> Found:
    if not facts:
        raise InputError(f"The source has no recordings or tables of this layout, such as {example}.")
    found.participants.extend(
        Offer((person,), {"participant": person} | cells) for person, cells in sorted(facts.items())
    )
    return found
