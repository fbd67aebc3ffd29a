"""Voice measures from Praat, over the participant's voiced frames. None depends on the recording's gain."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import parselmouth
from parselmouth.praat import call
from scipy.fft import irfft, next_fast_len, rfft, rfftfreq

from mci_assets.audio.decode import RATE, Samples, cut
from mci_assets.audio.spans import Span, intersect, merge, subtract, total_s
from mci_assets.core.arrays import Bools, Floats
from mci_assets.tasks.speech.dictionary import FORMANTS, MFCCS, VOICE_MEASURES
from mci_assets.tasks.speech.measures.acoustics import Acoustics
from mci_assets.tasks.speech.measures.glottal_noise import sample_gne
from mci_assets.tasks.speech.measures.pitch_range import LOWEST_HZ, PitchRange, fit_range
from mci_assets.tasks.speech.measures.resampling import sound_at_rate
from mci_assets.tasks.speech.settings import VoiceSettings

PITCH_STEP_S = 0.01
# Only the means and SDs of formants and MFCCs are kept, and those do not need every frame. Nor
# does the first search, for the range of the pitch.
SPECTRUM_STEP_S = 0.02
RANGE_STEP_S = 0.04
CHUNK = 30 * RATE
BLOCK = RATE // 20
PRAAT_SILENCE_THRESHOLD = 0.03
# Praat's own limits on a period (shortest, longest, largest ratio of neighbours) and on amplitude ratios.
PERIOD_LIMITS = (0.0001, 0.02, 1.3)
AMPLITUDE_RATIO = 1.6
SHORTEST_VOICE_S = 0.5
# Hum is periodic too, but it sits on a harmonic of the mains and is steadier than any breath.
MAINS_HZ = (50, 60)
STEADIEST_VOICE_DB = 0.2
NOTCH_QUALITY = 10
TENTH = RATE // 10
# Less than this may be only the loud onset of a held vowel, which says nothing of the voice's usual level.
SHORTEST_SPEECH_S = 3.0
# Half or more of speech is voiced. Where pitch is found in under this share, those frames are chance ones.
LEAST_VOICED_SHARE = 0.2
FROM_PITCH = ("f0_median_hz", "f0_iqr_semitones", "hnr_db", "jitter_percent", "shimmer_percent")


def measure_voice(
    samples: Samples, speech: Sequence[Span], others: Sequence[Span], settings: VoiceSettings
) -> Acoustics:
    """Measure the voice in `speech`, and whatever is voiced and as loud outside the `others`' turns.

    A voice detector misses held vowels, so Praat's voicing has a say; faint hum between words has none.
    """
    peaks = _block_peaks(samples)
    block_times = (np.arange(len(peaks)) + 0.5) * BLOCK / RATE
    foreign = subtract(others, speech)
    peaks[_within(block_times, foreign)] = 0
    if not peaks.any():
        return Acoustics([], dict.fromkeys(VOICE_MEASURES))
    # Praat calls a frame silent against the loudest sample, which must not be a slammed door.
    loudest = min(peaks.max(), 2 * np.quantile(peaks[peaks > 0], 0.99))
    usual = np.median(peaks[_within(block_times, speech)]) if total_s(speech) > SHORTEST_SPEECH_S else 0
    loud = block_times[peaks >= usual / 3]
    audible = merge([*speech, *((time - BLOCK / RATE / 2, time + BLOCK / RATE / 2) for time in loud)], 0.001)

    parts: dict[str, list[Floats]] = defaultdict(list)
    own = np.array(subtract(audible, foreign))
    pitch_range = _fit_pitch(_chunks(samples, foreign, float(loudest)), own, peaks, settings)
    for sound in _chunks(samples, foreign, float(loudest)):
        for name, values in _track(sound, own, pitch_range, settings).items():
            parts[name].append(values)
    tracks = {name: np.concatenate(values) for name, values in parts.items()}
    spans = _frame_spans(tracks.get("time", np.empty(0)))
    if total_s(intersect(spans, speech)) < SHORTEST_VOICE_S and not _is_held_vowel(samples, spans, tracks):
        return Acoustics([], dict.fromkeys(VOICE_MEASURES))
    measures = _summarise(tracks) | {
        "gne_ratio": sample_gne(samples, spans, tracks["time"], tracks["strength"])
    }
    if not pitch_range.is_trusted or len(tracks["f0"]) * PITCH_STEP_S < LEAST_VOICED_SHARE * total_s(speech):
        measures |= dict.fromkeys(FROM_PITCH)
    return Acoustics(spans, {name: measures[name] for name in VOICE_MEASURES})


def _block_peaks(samples: Samples) -> Floats:
    blocks = samples[: len(samples) // BLOCK * BLOCK].reshape(-1, BLOCK)
    middle = blocks.mean(axis=1)
    peaks: Floats = np.maximum(blocks.max(axis=1) - middle, middle - blocks.min(axis=1)).astype(np.float64)
    return peaks


def _within(times: Floats, spans: Sequence[Span] | Floats) -> Bools:
    inside: Bools = np.searchsorted(np.ravel(spans), times, side="right") % 2 == 1
    return inside


def _frame_spans(times: Floats) -> list[Span]:
    breaks = np.diff(times, prepend=-np.inf, append=np.inf) > 1.5 * PITCH_STEP_S
    starts, ends = times[breaks[:-1]] - PITCH_STEP_S / 2, times[breaks[1:]] + PITCH_STEP_S / 2
    return merge(zip(starts, ends, strict=True))


def _chunks(samples: Samples, foreign: Sequence[Span], loudest: float) -> Iterator[Any]:
    """Give Praat a bounded piece at a time, scaled to a peak of 1 and with other people muted."""
    start = 0
    for piece in np.array_split(samples, -(-len(samples) // CHUNK)):
        scaled, start_s = np.clip((piece - piece.mean()) / loudest, -1, 1), start / RATE
        for span in intersect(foreign, [Span(start_s, start_s + len(piece) / RATE)]):
            cut(scaled, Span(span.start_s - start_s, span.end_s - start_s))[:] = 0
        start += len(piece)
        if len(piece) > 2 * BLOCK and np.abs(scaled).max() > PRAAT_SILENCE_THRESHOLD:
            yield parselmouth.Sound(scaled.astype(np.float64), RATE, start_s)


def _without_hum(sound: Any) -> Any:
    """Notch out the mains, with no change of phase. A voice keeps its harmonics."""
    length = next_fast_len(sound.n_samples + RATE // 2, real=True)
    spectrum, hertz = rfft(sound.values[0], length), rfftfreq(length, 1 / RATE)
    for mains_hz in MAINS_HZ:
        distance = (hertz**2 - mains_hz**2) ** 2
        spectrum *= distance / (distance + (hertz * mains_hz / NOTCH_QUALITY) ** 2)
    return parselmouth.Sound(irfft(spectrum, length)[: sound.n_samples], RATE, sound.xmin)


def _pitch(sound: Any, step_s: float, floor_hz: float, ceiling_hz: float) -> Any:
    if floor_hz <= 1.1 * max(MAINS_HZ):  # A search this low would follow the hum.
        sound = _without_hum(sound)
    return sound.to_pitch_ac(
        time_step=step_s,
        pitch_floor=floor_hz,
        pitch_ceiling=ceiling_hz,
        silence_threshold=PRAAT_SILENCE_THRESHOLD / np.abs(sound.values).max(),
    )


def _fit_pitch(sounds: Iterable[Any], audible: Floats, peaks: Floats, settings: VoiceSettings) -> PitchRange:
    """Weigh each frame by its loudness and periodicity, since hum is faint and hiss is irregular."""
    floor_hz, ceiling_hz = settings.pitch_floor_hz, settings.pitch_ceiling_hz
    found = [np.empty((2, 0))]
    for sound in sounds:
        pitch = _pitch(sound, RANGE_STEP_S, min(LOWEST_HZ, floor_hz), ceiling_hz)
        times, chosen = pitch.xs(), pitch.selected_array
        loudness = peaks.take((times * RATE / BLOCK).astype(int), mode="clip") * _within(times, audible)
        found.append(np.array([chosen["frequency"], loudness * chosen["strength"] ** 2]))
    pitches_hz, weights = np.hstack(found)
    return fit_range(pitches_hz[pitches_hz > 0], weights[pitches_hz > 0], (floor_hz, ceiling_hz))


def _track(
    sound: Any, audible: Floats, pitch_range: PitchRange, settings: VoiceSettings
) -> dict[str, Floats]:
    """Follow every measure through a chunk's voiced frames. One pitch track serves them all."""
    pitch = _pitch(sound, PITCH_STEP_S, *pitch_range.search_hz)
    times, chosen = pitch.xs(), pitch.selected_array
    periodic = chosen["frequency"] > 0
    voiced = periodic & _within(times, audible)
    if not voiced.any():
        return {}
    spans = _frame_spans(times[voiced])
    pulses = call([sound, pitch], "To PointProcess (cc)")
    for span in _frame_spans(times[periodic & ~voiced]):
        call(pulses, "Remove points between", *span)
    periods = call(pulses, "Get number of periods", 0, 0, *PERIOD_LIMITS)
    jitter = call(pulses, "Get jitter (local)", 0, 0, *PERIOD_LIMITS)
    shimmer = call([sound, pulses], "Get shimmer (local)", 0, 0, *PERIOD_LIMITS, AMPLITUDE_RATIO)

    intensity = sound.to_intensity(time_step=PITCH_STEP_S)
    mfcc = sound.to_mfcc(number_of_coefficients=len(MFCCS), time_step=SPECTRUM_STEP_S)
    cepstra = mfcc.to_array()[1:, _within(mfcc.xs(), spans)]  # Row 0 is the level.
    narrow = sound_at_rate(sound.values[0], 2 * settings.formant_ceiling_hz, sound.xmin)
    formant = narrow.to_formant_burg(time_step=SPECTRUM_STEP_S, maximum_formant=settings.formant_ceiling_hz)
    formants = np.array([call(formant, "To Matrix", number).values[0] for number in FORMANTS])
    formants = formants[:, _within(formant.xs(), spans)]
    return {
        "time": times[voiced],
        "frequency": chosen["frequency"][voiced],
        "f0": chosen["frequency"][voiced & (chosen["frequency"] <= pitch_range.high_hz)],
        "strength": chosen["strength"][voiced],
        "intensity": intensity.values[0, _within(intensity.xs(), spans)],
        "jitter": np.full(periods, jitter),
        "shimmer": np.full(periods, shimmer),
        **{f"f{number}": row[row > 0] for number, row in zip(FORMANTS, formants, strict=True)},
        **{f"mfcc_{number}": row for number, row in zip(MFCCS, cepstra, strict=True)},
    }


def _is_held_vowel(samples: Samples, spans: Sequence[Span], tracks: dict[str, Floats]) -> bool:
    longest = max(spans, key=lambda span: span.length_s, default=Span(0, 0))
    if longest.length_s < SHORTEST_VOICE_S:
        return False
    held = cut(samples, longest)
    levels_db = 10 * np.log10(held[: len(held) // TENTH * TENTH].reshape(-1, TENTH).var(axis=1) + 1e-20)
    harmonics = np.median(tracks["frequency"]) / np.array(MAINS_HZ)
    on_mains = np.isclose(harmonics, harmonics.round(), rtol=0.005).any()
    return not (on_mains and levels_db.std() < STEADIEST_VOICE_DB)


def _summarise(tracks: dict[str, Floats]) -> dict[str, float | None]:
    # As in Praat's voice report, a frame's autocorrelation is the harmonic share of its energy.
    harmonic = np.clip(tracks["strength"], 1e-15, 1 - 1e-15)
    pitches = tracks["f0"] if len(tracks["f0"]) else tracks["frequency"]
    low, median, high = np.quantile(pitches, [0.25, 0.5, 0.75], method="hazen")
    return {
        "intensity_sd_db": _sd(tracks["intensity"]),
        "f0_median_hz": float(median),
        "f0_iqr_semitones": float(12 * np.log2(high / low)),
        **{f"f{number}_mean_hz": _mean(tracks[f"f{number}"]) for number in FORMANTS},
        **{f"f{number}_sd_hz": _sd(tracks[f"f{number}"]) for number in FORMANTS},
        "hnr_db": _mean(10 * np.log10(harmonic / (1 - harmonic))),
        "jitter_percent": _mean(100 * tracks["jitter"]),
        "shimmer_percent": _mean(100 * tracks["shimmer"]),
        **{f"mfcc_{number}_mean": _mean(tracks[f"mfcc_{number}"]) for number in MFCCS},
    }


def _mean(values: Floats) -> float | None:
    defined = values[np.isfinite(values)]
    return float(defined.mean()) if len(defined) else None


def _sd(values: Floats) -> float | None:
    return float(values.std(ddof=1)) if len(values) > 1 else None
