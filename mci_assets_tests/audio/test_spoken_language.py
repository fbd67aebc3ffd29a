from types import SimpleNamespace

import numpy as np
import pytest

from mci_assets.audio.decode import RATE
from mci_assets.audio.recognition.engine import Encoded, Reading
from mci_assets.audio.recognition.spoken_language import LanguageCheck
from mci_assets.audio.recognition.windows import pack
from mci_assets.audio.spans import Span


@pytest.mark.parametrize(
    ("seconds", "of_greek", "expected"), [(12, 0.001, "en"), (12, 0.1, "el"), (4, 0.001, "el")]
)
def test_long_speech_can_rule_out_the_stated_language_though_no_other_is_sure(seconds, of_greek, expected):
    samples = np.random.default_rng(0).normal(0, 0.1, seconds * RATE).astype(np.float32)
    encoded = Encoded(samples, samples)
    judge = SimpleNamespace(
        encode=lambda _: encoded, language_probabilities=lambda _: {"en": 0.7, "el": of_greek}
    )
    check = LanguageCheck(object(), judge, samples, "el", is_list=False)
    (window,) = pack(samples, [Span(0, seconds)], [])
    assert [language for _, language in check.parts(window, encoded, Reading([]))] == [expected]
