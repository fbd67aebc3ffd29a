"""Voice measures beside Praat called directly: their cost against OpenDBM's settings, and their agreement.

    python -m benchmarks.voice

OpenDBM itself no longer installs, so its Praat calls are repeated here, without its pandas and file overhead.
"""

import numpy as np
import parselmouth
from parselmouth.praat import call

from benchmarks.timing import print_table, timed
from mci_assets.audio.activity import silero_voice
from mci_assets.audio.clip import Clip
from mci_assets.audio.decode import RATE, Samples, cut, decode
from mci_assets.audio.settings import ActivitySettings
from mci_assets.audio.spans import Span
from mci_assets.tasks.speech.measures.voice import PERIOD_LIMITS, measure_voice
from mci_assets.tasks.speech.settings import VoiceSettings
from samples import DATA
from samples.praat import direct_praat, voiced_runs


def as_opendbm(samples: Samples) -> None:
    """Make OpenDBM's calls: 1 ms steps, pitch afresh for each measure, and Praat once per voiced run."""
    sound = parselmouth.Sound(samples.astype(np.float64), RATE)
    sound.to_intensity(time_step=0.001)
    sound.to_harmonicity_ac(time_step=0.001)
    sound.to_mfcc(time_step=0.001, number_of_coefficients=12)
    formant = sound.to_formant_burg(time_step=0.001)
    for time_s in np.arange(0.001, sound.duration - 0.02, 0.001):
        for number in range(1, 5):
            formant.get_value_at_time(number, time_s)
    sound.to_pitch()
    sound.to_pitch(time_step=0.001)
    for measure in ("gne", "jitter", "shimmer"):
        for run in voiced_runs(sound.to_pitch(time_step=0.001)):
            # OpenDBM gives a run no sampling rate, so Praat takes it for 44.1 kHz. That makes it cheaper.
            piece = parselmouth.Sound(cut(samples, run).astype(np.float64))
            try:
                if measure == "gne":
                    piece.to_harmonicity_gne()
                    continue
                pulses = call(piece, "To PointProcess (periodic, cc)", 80, 500)
            except parselmouth.PraatError:
                continue  # Too short, and OpenDBM skips it too.
            if measure == "jitter":
                call(pulses, "Get jitter (local)", 0, 0, *PERIOD_LIMITS)
            else:
                call([piece, pulses], "Get shimmer (local)", 0, 0, *PERIOD_LIMITS, 1.6)


def ours(samples: Samples, speech: list[Span]) -> dict[str, float | None]:
    return measure_voice(samples, speech, [], VoiceSettings()).measures


def main() -> None:
    readers = sorted({file.name.split("-")[0] for file in (DATA / "speech/en/librispeech").rglob("*.flac")})
    minutes = [
        np.concatenate(
            [decode(Clip(f)) for f in sorted((DATA / "speech/en/librispeech").rglob(f"{r}-*.flac"))]
        )
        for r in readers
    ]
    spontaneous = [decode(Clip(file)) for file in sorted((DATA / "speech/en/mfa").glob("*.wav"))]
    vowels = [decode(Clip(file)) for file in sorted((DATA / "cohort/uams_pd/audio").glob("*.wav"))[::10]]

    minute = np.concatenate(spontaneous[:1] + minutes)[: 60 * RATE]
    speech = silero_voice(minute, ActivitySettings())
    own_s = timed(lambda: ours(minute, speech)).cpu_s
    peer_s = timed(lambda: as_opendbm(minute)).cpu_s
    print_table(["CPU s per minute, ours", "OpenDBM's settings", "Ratio"], [[own_s, peer_s, peer_s / own_s]])

    pairs = [
        (ours(samples, silero_voice(samples, ActivitySettings())), direct_praat(samples))
        for samples in minutes + spontaneous + vowels
    ]
    print(f"\n{len(pairs)} recordings")
    rows = []
    for name in pairs[0][1]:
        own, direct = np.array([[mine[name], theirs[name]] for mine, theirs in pairs]).T
        differences = 100 * np.abs(own / direct - 1)
        rows.append([name, np.median(differences), differences.max(), np.corrcoef(own, direct)[0, 1]])
    print_table(["Measure", "Median difference (%)", "Largest (%)", "Correlation"], rows)


if __name__ == "__main__":
    main()
