"""The average shape of the spectrum, which tells voices apart within one recording.

The encoder of voiceprints was trained on English, and finds speakers of other languages much alike. The
spectrum has no such bias, but it also holds the room and the microphone, so it never leaves its recording.
"""

from collections.abc import Sequence

import numpy as np
from scipy.fft import dct

from mci_assets.audio.decode import Samples
from mci_assets.core.arrays import Floats

QUIET_SHARE = 0.3
# Half a minute of speech is too little to estimate every covariance, so they are shrunk by this share.
SHRINKAGE = 0.3


def timbres(pieces: Sequence[Samples]) -> Floats:
    """Give each piece of mel power its mean cepstrum, in units of how much speech varies within a piece."""
    cepstra = [_cepstra(piece) for piece in pieces]
    deviations = np.concatenate([own - own.mean(axis=0) for own in cepstra], dtype=np.float64)
    covariance = deviations.T @ deviations / len(deviations)
    covariance = (1 - SHRINKAGE) * covariance + np.diag(SHRINKAGE * np.diag(covariance) + 1e-6)
    means = np.array([own.mean(axis=0) for own in cepstra])
    whitened: Floats = np.linalg.solve(np.linalg.cholesky(covariance), means.T).T
    return whitened


def _cepstra(mel: Samples) -> Samples:
    """Leave out the quiet frames, and the first coefficient, which is the level."""
    power = mel.sum(axis=1)
    loud = mel[power >= np.sort(power)[int(QUIET_SHARE * len(power))]]
    cepstra: Samples = dct(np.log(loud + 1e-6 * mel.mean() + 1e-20), norm="ortho")[:, 1:]
    return cepstra
