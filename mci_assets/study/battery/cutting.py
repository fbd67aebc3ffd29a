"""Transcribing a study's batteries and cutting them, through the store."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name

from pydantic import BaseModel

from mci_assets.audio.battery.cues import Answers, Cues, any_of, count_phrases
from mci_assets.audio.battery.cutting import cut, who_answers
from mci_assets.audio.battery.part import Part
from mci_assets.audio.battery.transcription import BatteryTranscriber, TranscribedBattery
from mci_assets.core.hardware import Hardware
from mci_assets.store.fingerprints import fingerprint
from mci_assets.store.runner import Runner
from mci_assets.store.steps import Exclusion, Step
from mci_assets.study.battery.parts import Batteries, Cut
from mci_assets.study.battery.settings import BatteryTest
from mci_assets.task.registry import declaration_of

TRANSCRIPTS, PARTS = "battery/transcripts", "battery/parts"


def cues_of(
    test: BatteryTest, language: str | None, settings: BaseModel, prompts: Path, code_page: str | None
) -> Cues:
    """Add the study's own cues to the task's. One of its phrases both sets the test and names it."""
    function = declaration_of(test.task).battery_cues
    cues = Cues()
    if function:
        cues = resolve_name(function)(test.prompt, language, settings, prompts, code_page)
    own = any_of(test.cues)
    listed = count_phrases(any_of([answer]) for answer in test.answers) if test.answers else None
    counts = list(filter(None, (cues.count, listed)))

    def count(said: str) -> Answers:
        return max((each(said) for each in counts), key=lambda answers: answers.fitting)

    return replace(
        cues, asks=f"{cues.asks}|{own}", names=f"{cues.names}|{own}", count=count if counts else None
    )


def find_parts(
    visit: TranscribedBattery,
    tests: Sequence[tuple[BatteryTest, BaseModel]],
    prompts: Path,
    code_page: str | None,
    cue_code: str,
) -> tuple[int | None, list[Part]]:
    """Give the participant's voice and the parts.

    `cue_code` is the hash of the tasks' cues, which the store cannot reach from here.
    """
    cues = [cues_of(test, visit.language, settings, prompts, code_page) for test, settings in tests]
    parts = cut(visit.lines, visit.participant, visit.end_s, cues)
    if visit.open_voices and (voice := who_answers(visit.lines, parts, cues) or "") in visit.open_voices:
        return int(voice), cut(visit.lines, voice, visit.end_s, cues)
    return visit.voice, [replace(part, doubt=visit.doubt or part.doubt) for part in parts]


FIND_PARTS = Step("battery_parts", find_parts, in_workers=False)


def cut_batteries(batteries: Batteries, battery_ids: Collection[str], runner: Runner) -> dict[str, Cut]:
    """All are transcribed together, since a voice that recurs with other people is an examiner's."""
    params, sources = batteries.params, {name: batteries.source(name) for name in battery_ids}
    visits = transcriber_of(batteries, sources, runner).transcribe_everyone()
    tests, code = batteries.tests, fingerprint(*batteries.cue_functions).with_libraries
    prompts, code_page = batteries.study.prompts, params.audio.code_page
    found = runner.map(PARTS, (FIND_PARTS(one, tests, prompts, code_page, code) for one in visits))
    cuts = {}
    for (name, source), stored in zip(sources.items(), found, strict=True):
        voice, parts = (
            (None, [Part(doubt=stored.reason)] * len(tests))
            if isinstance(stored, Exclusion)
            else stored.value
        )
        by_key = {test.key: part for test, part in zip(params.battery, parts, strict=True)}
        cuts[name] = Cut(source=source, voice=voice, parts=by_key)
    return cuts


def transcriber_of(batteries: Batteries, battery_ids: Collection[str], runner: Runner) -> BatteryTranscriber:
    params, recordings = batteries.params, [batteries.recordings[name] for name in battery_ids]
    return BatteryTranscriber(recordings, params.audio, runner, Hardware(params.compute.device), TRANSCRIPTS)
