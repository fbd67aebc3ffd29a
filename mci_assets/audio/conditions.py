"""How a recording was made, as opposed to what was said: its room, its microphone and its processing."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from mci_assets.audio.activity import FRAME, frame_flags, frame_rms
from mci_assets.audio.decode import RATE, Samples
from mci_assets.audio.spans import Span
from mci_assets.core.arrays import Bools, Floats

SAMPLED_FRAMES = 2000
BAND_EDGE_DB = 60
HISS_FROM_HZ = 2000
OCTAVES_HZ = (0, 62, 125, 250, 500, 1000, 2000, 4000, 6000, 8000)
CLIPPED_SAMPLES = 8
"""A frame with so many samples at the loudest level has lost its peaks."""
DECAY_FRAME = RATE // 100
DECAY_FRAMES = 5


def recording_conditions(samples: Samples, speech: Sequence[Span]) -> dict[str, float | None]:
    """Measure the channel in speech and the background outside it, so none depends on how much is said.

    Digital silence, such as padding, is left out. What cannot be measured is absent.
    """
    rms = frame_rms(samples)
    if not rms.any():
        return {}
    spoken = frame_flags(speech, len(rms)) & (rms > 0)
    background = ~spoken & (rms > 0)
    loud = spoken if spoken.any() else rms >= np.median(rms[rms > 0])
    found = _in_speech(samples, rms, loud) | (
        _in_background(samples, rms, background) if background.any() else {}
    )
    return dict(found)


def _in_speech(samples: Samples, rms: Samples, loud: Bools) -> dict[str, float]:
    """Level is the median of the frames. Bandwidth is the highest frequency within 60 dB of the strongest."""
    power = _spectra(samples, loud).mean(axis=0)
    edge = np.flatnonzero(power >= power.max() * 10 ** (-BAND_EDGE_DB / 10))[-1]
    sizes = np.abs(_frames(samples, loud))
    at_the_top = (sizes >= 0.99 * sizes.max()).sum(axis=1)
    return {
        "level_dbfs": float(20 * np.log10(np.median(rms[loud]))),
        "bandwidth_hz": float(edge * RATE / FRAME),
        "bass_db": float(_db(_band(power, 62, 250)) - _db(_band(power, 250, 4000))),
        "clipped_share": float(np.mean(at_the_top >= CLIPPED_SAMPLES)),
    } | _decay(samples)


def _in_background(samples: Samples, rms: Samples, background: Bools) -> dict[str, float]:
    """Describe the sound between the words, by its quieter frames, which hold no breath or stray word.

    Hiss is the noise above 2 kHz: models hear it, and rumble hides it in the whole. The bands give the colour
    of room and microphone. Codecs and noise suppression make the noise unsteady, and punch holes in it.
    """
    spectra = _spectra(samples, background)
    totals = spectra.sum(axis=1)
    quiet = spectra[totals <= np.median(totals)]
    bands = {high: _db(_band(quiet, low, high)) for low, high in pairwise(OCTAVES_HZ)}
    mean_db = np.mean(list(bands.values()))
    middle = quiet[:, 250 * FRAME // RATE : 4000 * FRAME // RATE]
    return {
        "background_noise_dbfs": float(_db(np.quantile(rms[background] ** 2, 0.1))),
        "background_hiss_dbfs": float(_db(np.quantile(_band(spectra, HISS_FROM_HZ, RATE), 0.1))),
        "background_unsteadiness_db": float(_db(middle.sum(axis=1)).std()),
        "background_holes_db": float(np.abs(np.diff(_db(middle), n=1, axis=1)).mean()),
        **{f"background_to_{high}_hz_db": float(levels.mean() - mean_db) for high, levels in bands.items()},
    }


def _decay(samples: Samples) -> dict[str, float]:
    """Give the steepest falls in level over 50 ms. No sound dies away faster than its room lets it.

    The band is 500 to 4,000 Hz: below it, the voice itself lingers through a stop.
    """
    frames = samples[: len(samples) // DECAY_FRAME * DECAY_FRAME].reshape(-1, DECAY_FRAME)
    band, window = slice(500 * DECAY_FRAME // RATE, 4000 * DECAY_FRAME // RATE), np.hanning(DECAY_FRAME)
    blocks = np.array_split(frames, len(frames) // SAMPLED_FRAMES + 1)
    power = np.concatenate([(np.abs(np.fft.rfft(b * window)[:, band]) ** 2).sum(axis=1) for b in blocks])
    before, after = power[:-DECAY_FRAMES], power[DECAY_FRAMES:]
    # Falls from a loud start alone, so that the length of the pauses plays no part.
    falling = (before > after) & (after > 0) & (before > np.quantile(power, 0.99) / 100)
    if not falling.any():
        return {}
    falls_db = _db(before[falling]) - _db(after[falling])
    return {"decay_db_per_s": float(np.quantile(falls_db, 0.9) * RATE / (DECAY_FRAME * DECAY_FRAMES))}


def _frames(samples: Samples, chosen: Bools) -> Samples:
    rows = np.flatnonzero(chosen)
    return samples[: len(chosen) * FRAME].reshape(-1, FRAME)[rows[:: len(rows) // SAMPLED_FRAMES + 1]]


def _spectra(samples: Samples, chosen: Bools) -> Floats:
    """Split the mean square of a sample of the chosen frames by frequency."""
    window = np.hanning(FRAME)
    power: Floats = (
        2 * np.abs(np.fft.rfft(_frames(samples, chosen) * window)) ** 2 / (FRAME * window @ window)
    )
    return power


def _band(spectra: Floats, low_hz: int, high_hz: int) -> Floats:
    power: Floats = spectra[..., round(low_hz * FRAME / RATE) : round(high_hz * FRAME / RATE)].sum(axis=-1)
    return power


def _db(power: "Floats | np.floating") -> Floats:
    return np.asarray(10 * np.log10(power + 1e-20), dtype=np.float64)
