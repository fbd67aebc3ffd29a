"""How well the participant's speech is found on one track: `python -m benchmarks.speakers [tuning]`.

The voices are real and the interviews spliced. A script stands in for the recogniser's text.
"""

import sys
from collections.abc import Sequence
from dataclasses import replace

from benchmarks.timing import print_table, timed
from mci_assets.audio.attribution import Conversation, find_participants
from mci_assets.audio.clip import Clip
from mci_assets.audio.decode import RATE, Samples, decode
from mci_assets.audio.formats.files import read_turns
from mci_assets.audio.spans import intersect, merge, total_s
from mci_assets.audio.voices import by_overlap
from samples import DATA
from samples.interview_studies import Half, Scripted, studies
from samples.interviews import by_speaker, in_turn, utterances
from samples.scoring import frames_right, voices_of

Study = Sequence[tuple[Scripted, Conversation]]


def meetings() -> None:
    rows = []
    for name, turns in read_turns(DATA / "speech/en/ami/debug.development.rttm", "cp1252").items():
        voices = voices_of(decode(Clip(DATA / f"speech/en/ami/{name}.wav")))
        right, frames = frames_right(voices, turns)
        rows.append((name, len(voices), frames, 100 * right / frames))
    print_table(["AMI", "Voices", "Single-speaker frames", "Right (%)"], rows)


def interviews(half: Half) -> None:
    rows = []
    for language in ("en", "zh"):
        heard = [[(made, _heard(made)) for made in study] for study in studies(language, half, 30)]
        alone = [[pair] for study in heard for pair in study]
        wordless = [[(made, replace(one, lines=[])) for made, one in study] for study in heard]
        for name, groups in {"in a study": heard, "alone": alone, "in a study, no text": wordless}.items():
            rows.append((f"{language}, {name}", *_score(groups)))
    columns = ["Interviews", "Count", "Settled", "Wrong person", "Patient's speech kept (%)"]
    print_table([*columns, "Kept speech another's (%)", "Kept under 95%", "Over 3% another's"], rows)


def monologues(groups: dict[str, list[Samples]]) -> None:
    rows = []
    for name, sounds in groups.items():
        run = timed(lambda sounds=sounds: [voices_of(sound) for sound in sounds])
        heard = [Conversation("", voices, []) for voices in run.value if voices]
        split = [found for one, found in zip(heard, find_participants(heard), strict=True) if one.voices[1:]]
        used = sum(isinstance(found, int) for found in split)
        rows.append(
            (name, len(sounds), used, len(split) - used, run.cpu_s / (sum(map(len, sounds)) / RATE / 60))
        )
    print_table(["One speaker", "Count", "Split, part lost", "Split, excluded", "CPU s a minute"], rows)


def _heard(made: Scripted) -> Conversation:
    voices = voices_of(made.samples)
    return Conversation(made.patient, voices, by_overlap(made.turns, voices))


def _score(groups: Sequence[Study]) -> tuple[float, ...]:
    """Compare, in seconds of detected speech, what was kept with what the patient said."""
    settled = []
    for study in groups:
        for (made, one), found in zip(study, find_participants([one for _, one in study]), strict=True):
            if isinstance(found, int):
                kept, turns = one.voices[found].speech, made.turns_of("P")
                said = intersect(merge(span for voice in one.voices for span in voice.speech), turns)
                foreign = intersect(kept, merge(made.turns_of("E") + made.turns_of("R")))
                settled.append([total_s(spans) for spans in (intersect(kept, turns), said, foreign)])
    own_s, said_s, foreign_s = (sum(row[column] for row in settled) for column in range(3))
    return (
        sum(map(len, groups)),
        len(settled),
        sum(foreign >= own for own, _, foreign in settled),
        100 * own_s / said_s,
        100 * foreign_s / (own_s + foreign_s),
        sum(own < 0.95 * said for own, said, _ in settled),
        sum(foreign > 0.03 * (own + foreign) for own, _, foreign in settled),
    )


def main() -> None:
    meetings()
    if "tuning" in sys.argv:
        interviews("tuning")
        return
    interviews("test")
    read = {"LibriSpeech": utterances("en", "librispeech"), "AISHELL": utterances("zh", "aishell")}
    groups = {name: [in_turn(own)[0] for own in by_speaker(all_).values()] for name, all_ in read.items()}
    groups["Spontaneous"] = [u.sound() for u in utterances("en", "mfa") if u.file.suffix == ".wav"]
    files = sorted((DATA / "cohort/librispeech_sex/audio").iterdir())
    groups["Single utterances"] = [decode(Clip(f)) for f in [*files, *(u.file for u in read["LibriSpeech"])]]
    monologues(groups)


if __name__ == "__main__":
    main()
