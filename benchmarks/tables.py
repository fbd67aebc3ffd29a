"""The input checks: how their time grows, what they refuse under a memory cap, and a fuzzing of the readers.

python -m benchmarks.tables scaling | limits | formats | fuzz [SECONDS]
"""

import io
import json
import random
import resource
import subprocess
import sys
import time
import traceback
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from benchmarks.timing import print_table, timed
from mci_assets.core.errors import InputError
from mci_assets.study.check.summary import check_study
from mci_assets.study.folder import Study
from mci_assets.study.importers.plan import carry_out, plan_import
from samples import DATA, layouts
from samples.layouts import noise, small_study, workbook, write

MEMORY_CAP_BYTES = 2_000_000_000
SPLINTERS = [*(bytes([byte]) for byte in b"\"',;:|\t\r\n\0{}[]*&!-./\\9\xff"), b"1e999", b"nan", b"9" * 400]
SPLINTERS += [text.encode() for text in ("\ufeff", "๙", "²", "{participant}", "../", "!!set ", "2567")]


def mci(*arguments: object, capped: bool = False) -> tuple[dict, float, float]:
    """Give a command's answer, its wall time and its CPU time."""

    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP_BYTES, MEMORY_CAP_BYTES))

    command = [sys.executable, "-m", "mci_assets", *map(str, arguments), "--json"]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = timed(lambda: subprocess.run(command, capture_output=True, preexec_fn=cap if capped else None))
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.value.returncode not in (0, 2):
        raise RuntimeError(done.value.stderr.decode())
    return json.loads(done.value.stdout), done.wall_s, sum(after[:2]) - sum(before[:2])


def cohort(root: Path, size: int) -> Path:
    """A row and a WAV file for each person, all of one size, so that every one must be hashed."""
    people = "participant,diagnosis,age,assessed_on\n"
    people += "".join(f"P{n},{'MCI' if n % 2 else 'NC'},70,2024-01-{n % 28 + 1:02}\n" for n in range(size))
    recordings = "file,participant,task,language,recorded_on\n"
    recordings += "".join(f"a/{n}.wav,P{n},speech,en,2024-02-{n % 28 + 1:02}\n" for n in range(size))
    return small_study(root, people, recordings, files={f"a/{n}.wav": noise(n) for n in range(size)})


def scaling(scratch: Path) -> None:
    rows = []
    for size in (1000, 2000, 10_000):
        root = cohort(scratch / str(size), size)
        time.sleep(2)  # The hash of a file younger than this is not remembered.
        rows.append(
            [size, *(t for name in ("check", "check", "status") for t in mci(name, "--study", root)[1:])]
        )
    commands = ("First check", "Check again", "Status")
    print_table(["Rows", *(f"{name}, {clock} s" for name in commands for clock in ("wall", "CPU"))], rows)


def padded_workbook(megabytes: int, filler: bytes, stated_bytes: int | None = None) -> bytes:
    """Swell the sheet's own XML, and perhaps understate its size."""
    sheet, content = "xl/worksheets/sheet1.xml", io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(workbook(Sheet=[["participant"]]))) as plain,
        zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as swollen,
    ):
        for name in set(plain.namelist()) - {sheet}:
            swollen.writestr(name, plain.read(name))
        head, tail = plain.read(sheet).split(b"</sheetData>")
        with swollen.open(sheet, "w", force_zip64=True) as part:
            part.write(head)
            for _ in range(megabytes):
                part.write(filler * (10**6 // len(filler)))
            part.write(b"</sheetData>" + tail)
        swollen.getinfo(sheet).file_size = stated_bytes or swollen.getinfo(sheet).file_size
    return content.getvalue()


def oversized() -> Iterator[tuple[str, str, str | bytes]]:
    def sparse(corner: str) -> bytes:
        return workbook(lambda page: page.__setitem__(corner, "x"), Sheet=[["participant"]])

    yield "200,001 rows", "participants.csv", "participant,diagnosis\n" + "P1,NC\n" * 200_001
    yield "A table of 101 MB", "participants.csv", "participant\n" + "x" * 101_000_000
    yield "One line of 99 MB", "participants.csv", "participant" + "," * 99_000_000
    yield "99 million empty lines", "participants.csv", "participant" + "\n" * 99_000_000
    yield "A workbook with a cell at XFD1048576", "participants.xlsx", sparse("XFD1048576")
    yield "A workbook with a cell at OJ200000", "participants.xlsx", sparse("OJ200000")
    yield "A workbook that unpacks to 2.5 GB", "participants.xlsx", padded_workbook(2500, b" ")
    yield "The same, stating 1 kB", "participants.xlsx", padded_workbook(2500, b" ", 1000)
    aliases = "".join(f"k{n}: &k{n} [{', '.join([f'*k{n - 1}'] * 9)}]\n" for n in range(1, 12))
    yield "YAML aliases for 9^11 values", "../params.yaml", "k0: &k0 x\n" + aliases
    yield "A transcript of 21 MB", "x.txt", "word " * 4_200_000
    yield "Sound of 6 hours and a minute", "x.wav", noise(0, 6 * 3600 + 60, rate=1000)
    yield (
        "A picture of 16,000 x 9,000",
        "x.png",
        cv2.imencode(".png", np.zeros((9000, 16_000), np.uint8))[1].tobytes(),
    )


def limits(scratch: Path) -> None:
    rows = []
    for number, (case, name, content) in enumerate(oversized()):
        files = {"participants.csv": None} if "participants" in name else {}
        if name.startswith("x"):
            files = {
                "recordings.csv": f"file,participant,task\n{name},P1,{'face' if 'png' in name else 'speech'}"
            }
        root = small_study(scratch / str(number), files=files)
        answer, _, cpu_s = mci("check", "--study", write(root / "data", {name: content}).parent, capped=True)
        rows.append([case, cpu_s, [*answer["problems"], *answer["warnings"]][0]])
    print_table(["Input", "CPU s", "Answer"], rows)


def formats(scratch: Path) -> None:
    """List each public sample in a study, as the column that its kind belongs in."""
    (scratch / "data").mkdir()
    (scratch / "data" / "formats").symlink_to(DATA / "formats")
    files = [f for f in sorted((DATA / "formats").rglob("*.*")) if f.parent.name != "redcap"]
    columns = {".rttm": "a.txt,,{}", ".xml": ",{},"}
    recordings = "participant,task,file,transcript,turns\n" + "".join(
        f"P1,speech,{columns.get(f.suffix, '{},,').format(f.relative_to(DATA).as_posix())}\n" for f in files
    )
    warnings = mci("check", "--study", small_study(scratch, recordings=recordings))[0]["warnings"]
    refused = [line.split(" will be excluded: ") for line in warnings if "will be excluded" in line]
    print_table(["File", "Cause"], refused)
    print(f"{len(files) - len(refused)} of {len(files)} load.")


def damaged(content: bytes, draw: random.Random) -> bytes:
    if content.startswith(b"PK") and draw.random() < 0.8:
        with (
            zipfile.ZipFile(io.BytesIO(content)) as plain,
            zipfile.ZipFile(packed := io.BytesIO(), "w") as new,
        ):
            chosen = draw.choice([name for name in plain.namelist() if "theme" not in name])
            for name in plain.namelist():
                new.writestr(name, damaged(plain.read(name), draw) if name == chosen else plain.read(name))
        return packed.getvalue()
    for _ in range(draw.randint(1, 4)):
        at, other = (draw.randrange(len(content) + 1) for _ in range(2))
        inserted = draw.choice([draw.choice(SPLINTERS), content[other : other + 20], draw.randbytes(1), b""])
        content = content[:at] + inserted + content[at + draw.choice([0, 0, 1, 5, 40]) :]
    return content


def fuzz_targets(scratch: Path) -> Iterator[tuple[str, Path, Callable[[], object]]]:
    people = "participant,diagnosis,mmse,sex,assessed_on,split\n"
    people += "P1,MCI,24,F,14/3/2567,test\nP2,NC,29,M,1 Mar 24 9:30,\n"
    recordings = (
        "file,participant,task,theme,language,prompt,region,recorded_on,start_s,end_s,quality,exclude,turns\n"
        "a.txt,P1,fluency,f,en,F,0 0 1 1,2024-03-01,1:30,200,good,no,\nx.wav,P2,speech,,,,,45365,,,,,t.rttm\n"
    )
    params = "preset: paper\nlabels: {positive: [MCI], below: 25}\n"
    params += "tables:\n  columns: {sex: sex}\naudio: {code_page: cp874}\n"
    params += "fluency: {words: {word_vectors: data/a.txt, sentence_model: a/b}}\n"
    params += "files:\n- {pattern: 'p/{participant}_*.txt', task: speech, transcript: 'p/{stem}.txt'}\n"
    turns = "SPEAKER x 1 0.0 1.0 <NA> <NA> a <NA> <NA>\n"
    root = small_study(
        scratch / "csv", people, recordings, params, {"x.wav": noise(1), "t.rttm": turns, "p/P1_a.txt": "a"}
    )
    for name in ("params.yaml", "data/participants.csv", "data/recordings.csv", "data/t.rttm", "data/x.wav"):
        yield Path(name).name, root / name, lambda: check_study(Study(root))
    sheet = workbook(Sheet=[line.split(",") for line in people.splitlines()])
    book = small_study(scratch / "book", None, files={"participants.xlsx": sheet})
    yield "participants.xlsx", book / "data/participants.xlsx", lambda: check_study(Study(book))
    for sample in ("chat/gra.cha", "textgrid/mary.TextGrid", "vtt/teams_style.vtt", "srt/sample.srt"):
        name = Path(sample).name
        listed = f"file,participant,task\n{name},P1,speech\n"
        study = small_study(
            scratch / name, recordings=listed, files={name: (DATA / "formats" / sample).read_bytes()}
        )
        yield name, study / "data" / name, lambda study=study: check_study(Study(study))

    def importing(kind: str, source: Path) -> Callable[[], object]:
        return lambda: carry_out(plan_import(Study(small_study(scratch / f"{kind}-study")), kind, source))

    export = layouts.redcap(scratch / "redcap")
    for file in sorted(export.parent.iterdir()):
        yield file.name, file, importing("redcap", export)
    corpus = layouts.adress(scratch / "adress", 2)
    yield "cc_meta_data.txt", corpus / "train/cc_meta_data.txt", importing("adress", corpus)
    session = write(scratch / "zoom/2024-03-01 10.00.00 P1", {"a.m4a": "", "c.vtt": layouts.captions("P1")})
    yield "Zoom's captions", session / "c.vtt", importing("zoom", session.parent)


def fuzz(scratch: Path, seconds: str = "180") -> None:
    draw, targets, rows = random.Random(0), list(fuzz_targets(scratch)), []
    for name, file, read in targets:
        read()
        original, crashes, cases = file.read_bytes(), 0, 0
        until = time.monotonic() + float(seconds) / len(targets)
        while time.monotonic() < until:
            file.write_bytes(damaged(original, draw))
            cases += 1
            try:
                read()
            except InputError:
                pass
            except Exception:  # noqa: BLE001  Counting these is the point.
                crashes += 1
                print(traceback.format_exc(-4), file.read_bytes()[:600], file=sys.stderr)
        file.write_bytes(original)
        rows.append([name, cases, crashes])
    print_table(["File", "Cases", "Tracebacks"], [*rows, ["All", *(sum(r[i] for r in rows) for i in (1, 2))]])


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        {f.__name__: f for f in (scaling, limits, formats, fuzz)}[sys.argv[1]](Path(folder), *sys.argv[2:])
