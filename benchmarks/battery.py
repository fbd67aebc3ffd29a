"""How well a battery is cut, on synthetic visits, and what that costs.

python -m benchmarks.battery              from the scripts' own words and times
python -m benchmarks.battery FOLDER       the English visits, spoken by Piper (needs espeak-ng) and recognised
python -m benchmarks.battery FOLDER cost  three of them, against plain transcription

Both files of visits have shaped the method, so a change needs new ones to show how well it works.
Each visit is heard alone, with no other recording to show which voice is the examiner's.
"""

import json
import random
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.timing import print_table, timed
from mci_assets.audio.battery.part import Part
from mci_assets.audio.decode import RATE
from mci_assets.audio.phrase_bank import Phrase, assemble, write_audio
from mci_assets.audio.transcription import Transcriber
from mci_assets.core.hardware import Hardware
from mci_assets.core.recording import Recording
from mci_assets.store.digests import Digests
from mci_assets.store.runner import Runner
from mci_assets.study.battery.cutting import cut_batteries
from mci_assets.study.battery.parts import Batteries
from mci_assets.study.folder import Study
from mci_assets.study.params import Params
from samples.scripts import NAMES, Visit, lay_out

TEST_S, LONG_TEST_S, NEAR_S = 20, 60, 1.5
WOMAN, MAN, OTHER_WOMAN = "en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high"
# The examiner, the participant and the relative.
CASTS = ((WOMAN, MAN, OTHER_WOMAN), (MAN, WOMAN, OTHER_WOMAN), (WOMAN, OTHER_WOMAN, MAN))
PROMPTS = {"en": ("cookie", "F", "animals"), "zh": ("cookie", "animals"), "th": ("cookie", "ก", "animals")}
ANSWERS = {
    "en cookie": "A boy is up on a stool.|He is stealing cookies.|His sister wants one too.|"
    "The stool is tipping over.|"
    "The mother is drying a plate.|The sink is overflowing.|There is water on the floor.",
    "en F": "fire|family|flower|finger|forest|football|feather|funny|fast|farmer|frozen|fifty|fork|fresh",
    "en animals": "elephant|tiger|rabbit|horse|giraffe|monkey|donkey|zebra|dolphin|squirrel|chicken|"
    "camel|fox",
    "zh cookie": "男孩站在凳子上。|他在偷饼干。|妹妹伸手要。|凳子快倒了。|妈妈在擦盘子。|水池的水满出来了。",
    "zh animals": "老虎|狮子|大象|兔子|熊猫|猴子|马|牛|鸭子|长颈鹿",
    "th cookie": "เด็กผู้ชายยืนบนเก้าอี้|กำลังหยิบขนม|น้องสาวยื่นมือขอ|เก้าอี้จะล้ม|แม่เช็ดจานอยู่|น้ำล้นอ่างแล้ว",
    "th ก": "กบ|กล้วย|แก้ว|เกลือ|กางเกง|กระเป๋า|กิน|เก้าอี้|กุ้ง|ไก่",
    "th animals": "ช้าง|ม้า|วัว|ควาย|เสือ|ลิง|แมว|งู|เป็ด|กระต่าย",
}


@dataclass(frozen=True)
class Case:
    params: Params
    recording: Recording
    starts_s: dict[str, float]
    end_s: float
    described_s: float | None = None


def scripts(name: str = "battery_visits.txt") -> Iterator[tuple[str, str]]:
    """Give each visit's language and script, with answers drawn for `@PROMPT` and `@poor PROMPT`."""
    text, draw = Path(__file__).with_name(name).read_text("utf-8"), random.Random(0)
    for language, script in re.findall(r"^# (\w+)\n([^#]+)", text, re.MULTILINE):

        def answers(match: re.Match[str], language: str = language) -> str:
            pool, is_list = ANSWERS[f"{language} {match[2]}"].split("|"), match[2] != "cookie"
            said = draw.sample(pool, 2 if match[1] else 7 if is_list else 4)
            return f"P* {', '.join(said)}" if is_list else "\n".join(f"P: {one}" for one in said)

        yield language, re.sub(r"@(poor )?(.+)", answers, script)


def case_of(
    language: str, starts_s: dict[str, float], end_s: float, test_s: float = TEST_S, **files: Path
) -> Case:
    tests = [{"task": "speech" if p == "cookie" else "fluency", "prompt": p} for p in PROMPTS[language]]
    params = Params.model_validate({"battery": tests, "fluency": {"task_length_s": test_s}})
    return Case(params, Recording(task="battery", language=language, **files), starts_s, end_s)


def typed(folder: Path, name: str, test_s: float) -> Iterator[Case]:
    for number, (language, script) in enumerate(scripts(name)):
        visit = lay_out(script, test_s)
        (file := folder / f"{test_s}-{number}.vtt").write_text(visit.as_captions(), "utf-8")
        case = case_of(language, visit.starts_s, visit.end_s, test_s, transcript=file)
        yield replace(case, described_s=visit.described_s)


def spoken(folder: Path) -> Iterator[Case]:
    for number, (language, script) in enumerate(scripts()):
        file, truth = folder / f"{number}.flac", folder / f"{number}.json"
        if language == "en":
            if not truth.exists():
                visit = speak_visit(script, number, file)
                truth.write_text(json.dumps([visit.starts_s, visit.end_s]))
            yield case_of(language, *json.loads(truth.read_bytes()), file=file)


def speak_visit(script: str, number: int, file: Path) -> Visit:
    voices = dict(zip(NAMES.values(), CASTS[number % len(CASTS)], strict=True))
    visit = lay_out(script, TEST_S, lambda role, text: len(_said(voices[NAMES[role]], text)) / RATE)
    sounds = [(line.start_s, _said(voices[line.speaker], line.text)) for line in visit.lines]
    write_audio(file, assemble(sounds, visit.end_s, np.random.default_rng(number)))
    return visit


@cache
def _said(voice: str, text: str) -> np.ndarray:
    from scripts.make_phrase_bank import speak

    return speak(Phrase(f"piper:{voice}", text if text[-1] in ".?" else f"{text}."))


def batteries_of(case: Case, folder: Path) -> Batteries:
    return Batteries(Study(folder), case.params, Digests(folder), {"visit": case.recording})


def score(cases: Sequence[Case], folder: Path) -> None:
    counts, errors_s, runner = Counter[str](), [], Runner(folder, 1)
    for number, case in enumerate(cases):
        parts = cut_batteries(batteries_of(case, folder), ["visit"], runner)["visit"].parts
        for test in case.params.battery:
            part, true_s = parts[test.key], case.starts_s.get(test.prompt)
            counts["tests given" if true_s else "tests skipped"] += 1
            counts[outcome := _outcome(part, test.prompt, case)] += 1
            errors_s += [abs(part.start_s - true_s)] if true_s and not part.doubt else []
            if outcome not in ("scored, start within 1.5 s", "skipped, and not scored"):
                print(f"Visit {number}, {test.prompt} at {true_s}: {part}", file=sys.stderr)
    print_table(
        ["Synthetic visits", len(cases)], [*sorted(counts.items()), ("median error (s)", np.median(errors_s))]
    )


def _outcome(part: Part, prompt: str, case: Case) -> str:
    if prompt not in (starts_s := case.starts_s):
        return "skipped, and not scored" if part.doubt else "SCORED AS ANOTHER TEST"
    is_near = part.start_s is not None and abs(part.start_s - starts_s[prompt]) <= NEAR_S
    if part.doubt:
        return f"left for review, {'start within 1.5 s' if is_near else 'start wrong or missing'}"
    first_s, last_s = min(part.start_s - NEAR_S, starts_s[prompt]), max(part.end_s, starts_s[prompt])
    holds_another = any(first_s < at_s < last_s for other, at_s in starts_s.items() if other != prompt)
    if holds_another or part.end_s < starts_s[prompt]:
        return "SCORED AS ANOTHER TEST"
    end_s = case.described_s if prompt == "cookie" else starts_s[prompt] + case.params.fluency.task_length_s
    if is_near and case.params.fluency.task_length_s == LONG_TEST_S and abs(part.end_s - end_s) > NEAR_S:
        return "scored, end further off"
    return "scored, start within 1.5 s" if is_near else "scored, start further off"


def cost(cases: Sequence[Case]) -> None:
    """Each side has an empty store. The first visit only loads the models."""

    def plain(case: Case, folder: Path) -> None:
        recording = replace(case.recording, task="speech")
        Transcriber([recording], case.params.audio, Runner(folder, 1), Hardware("cpu"), "plain").transcribe()

    def as_battery(case: Case, folder: Path) -> None:
        batteries, runner = batteries_of(case, folder), Runner(folder, 1)
        batteries.save(cut_batteries(batteries, ["visit"], runner))
        for part, doubt in batteries_of(case, folder).parts("visit", case.recording).values():
            assert not doubt
            case.params.task(part.task, [part], Runner(folder, 1)).transcripts()

    def cpu_s(work, case: Case) -> float:
        with tempfile.TemporaryDirectory() as folder:
            return timed(lambda: work(case, Path(folder))).cpu_s

    cpu_s(as_battery, cases[0])
    rows = [(case.end_s, cpu_s(plain, case), cpu_s(as_battery, case)) for case in cases[1:]]
    print_table(["Visit (s)", "Plain (CPU s)", "Battery (CPU s)", "Ratio"], [(*r, r[2] / r[1]) for r in rows])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        (kept := Path(sys.argv[1] if sys.argv[1:] else scratch)).mkdir(parents=True, exist_ok=True)
        if sys.argv[2:]:
            visits = list(spoken(kept))
            cost([visits[n] for n in (23, 0, 1, 17)])
        elif sys.argv[1:]:
            score(list(spoken(kept)), kept)
        else:
            score(list(typed(kept, "battery_visits.txt", TEST_S)), kept)
            score(list(typed(kept, "battery_long_visits.txt", LONG_TEST_S)), kept)
