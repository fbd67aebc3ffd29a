"""Voice measures from Praat called directly, as a reference for ours."""

import numpy as np
import parselmouth
from parselmouth.praat import call

from mci_assets.audio.activity import runs
from mci_assets.audio.decode import RATE, Samples
from mci_assets.audio.spans import Span
from mci_assets.tasks.speech.measures.glottal_noise import SHORTEST_PIECE_S


def voiced_runs(pitch: parselmouth.Pitch) -> list[Span]:
    found = runs(pitch.selected_array["frequency"] > 0, pitch.time_step)
    opening_s = pitch.xs()[0] - pitch.time_step / 2
    return [Span(opening_s + start, opening_s + end) for start, end in found]


def direct_praat(samples: Samples) -> dict[str, float]:
    """Measure the whole sound by Praat's standard settings, and GNE on every voiced run."""
    sound = parselmouth.Sound(samples.astype(np.float64), RATE)
    pitch = sound.to_pitch()
    times = pitch.xs()[pitch.selected_array["frequency"] > 0]
    pulses = call([sound, pitch], "To PointProcess (cc)")
    report = call([sound, pitch, pulses], "Voice report", 0, 0, 75, 600, 1.3, 1.6, 0.03, 0.45)
    formant, intensity, mfcc = sound.to_formant_burg(), sound.to_intensity(), sound.to_mfcc()
    frames = np.clip(np.searchsorted(mfcc.xs(), times), 0, mfcc.n_frames - 1)
    # Praat takes some hissed consonants for a very high pitch.
    lower = sound.to_pitch(pitch_ceiling=2.2 * call(pitch, "Get quantile", 0, 0, 0.5, "Hertz"))
    low, high = (call(lower, "Get quantile", 0, 0, share, "semitones re 1 Hz") for share in (0.25, 0.75))
    voiced = [run for run in voiced_runs(pitch) if run.length_s >= SHORTEST_PIECE_S]
    return {
        "f0_median_hz": call(lower, "Get quantile", 0, 0, 0.5, "Hertz"),
        "f0_iqr_semitones": high - low,
        "intensity_sd_db": np.nanstd([intensity.get_value(time) for time in times]),
        **{
            f"f{n}_mean_hz": np.nanmean([formant.get_value_at_time(n, t) for t in times]) for n in range(1, 5)
        },
        "hnr_db": float(report.split("harmonics-to-noise ratio:")[1].split()[0]),
        "jitter_percent": 100 * call(pulses, "Get jitter (local)", 0, 0, 0.0001, 0.02, 1.3),
        "shimmer_percent": 100 * call([sound, pulses], "Get shimmer (local)", 0, 0, 0.0001, 0.02, 1.3, 1.6),
        "mfcc_1_mean": mfcc.to_array()[1, frames].mean(),
        "gne_ratio": np.mean([sound.extract_part(*run).to_harmonicity_gne().values.max() for run in voiced]),
    }
