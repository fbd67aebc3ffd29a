"""How well the participant's speech is found on one track: `python -m benchmarks.speakers`."""

from itertools import permutations

import numpy as np

from benchmarks.timing import print_table, timed
from mci_assets.audio.activity import silero_voice
from mci_assets.audio.clip import Clip
from mci_assets.audio.decode import RATE, Samples, decode
from mci_assets.audio.formats.files import read_turns
from mci_assets.audio.settings import ActivitySettings
from mci_assets.audio.spans import Span, intersect, subtract, total_s
from mci_assets.audio.transcript import Voices
from samples import DATA
from samples.interviews import by_speaker, in_turn, interview, utterances
from samples.scoring import frames_right, voices_of


def meetings() -> None:
    rows = []
    for name, turns in read_turns(DATA / "speech/en/ami/debug.development.rttm", "cp1252").items():
        voices = voices_of(decode(Clip(DATA / f"speech/en/ami/{name}.wav")))
        right, frames = frames_right(voices, turns)
        rows.append((name, frames, 100 * right / frames, len(voices.warnings)))
    frames = sum(row[1] for row in rows)
    rows.append(("both", frames, sum(row[1] * row[2] for row in rows) / frames, ""))
    print_table(["AMI", "Single-speaker frames", "Right (%)", "Warnings"], rows)


def interviews(corpora: dict[str, dict[str, list[Samples]]]) -> None:
    rows = []
    for corpus, speakers in corpora.items():
        chosen, kept, leaked, missed, unflagged = 0, [], [], 0, 0
        pairs = list(permutations(speakers, 2))[::2]
        for answerer, asker in pairs:
            made = interview(speakers[answerer], speakers[asker], questions=3, question_s=3)
            voices = voices_of(made.samples)
            own, wrong = (
                total_s(intersect(voices.participant, s)) for s in (made.participant, made.interviewer)
            )
            chosen += own > wrong
            kept.append(_share_kept(voices, made.samples, made.participant))
            leaked.append(wrong / (own + wrong))
            missed += voices.basis == "one voice"
            unflagged += leaked[-1] > 0.05 and not voices.warnings
        rows.append(
            (corpus, len(pairs), chosen, 100 * np.mean(kept), 100 * np.mean(leaked), missed, unflagged)
        )
    columns = [
        "Interviews",
        "Count",
        "Participant chosen",
        "Their speech kept (%)",
        "Kept speech not theirs (%)",
    ]
    print_table([*columns, "Taken for one voice", "Over 5% wrong, with no warning"], rows)


def monologues(groups: dict[str, list[Samples]]) -> None:
    rows = []
    for name, sounds in groups.items():
        run = timed(lambda sounds=sounds: [voices_of(sound) for sound in sounds])
        lost = [
            1 - _share_kept(v, s, [Span(0, v.duration_s)]) for v, s in zip(run.value, sounds, strict=True)
        ]
        minutes = sum(map(len, sounds)) / RATE / 60
        warned = sum(bool(voices.warnings) for voices in run.value)
        rows.append(
            (
                name,
                len(sounds),
                sum(s > 0.02 for s in lost),
                100 * np.mean(lost),
                warned,
                run.cpu_s / minutes,
            )
        )
    print_table(
        ["One speaker", "Count", "Lost over 2%", "Mean loss (%)", "With a warning", "CPU s a minute"], rows
    )


def _share_kept(voices: Voices, samples: Samples, turns: list[Span]) -> float:
    speech = intersect(silero_voice(samples, ActivitySettings()), turns)
    return 1 - total_s(subtract(speech, voices.participant)) / total_s(speech)


def main() -> None:
    mandarin = by_speaker(utterances("zh", "aishell"))
    corpora = {
        "LibriSpeech": by_speaker(utterances("en", "librispeech")),
        "AISHELL": {name: sounds for name, sounds in mandarin.items() if len(sounds) > 2},
    }
    meetings()
    interviews(corpora)
    groups = {
        name: [in_turn(sounds)[0] for sounds in speakers.values()] for name, speakers in corpora.items()
    }
    groups["Spontaneous"] = [u.sound() for u in utterances("en", "mfa") if u.file.suffix == ".wav"]
    groups["Single utterances"] = [
        decode(Clip(f)) for f in sorted((DATA / "cohort/librispeech_sex/audio").iterdir())
    ]
    monologues(groups)


if __name__ == "__main__":
    main()
