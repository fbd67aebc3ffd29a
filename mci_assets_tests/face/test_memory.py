import numpy as np
import psutil
import pytest

from mci_assets.core.recording import Recording
from mci_assets.study.params import Params
from mci_assets.tasks.face.measures.detectors import load_detector
from mci_assets.tasks.face.settings import CropSettings
from samples.face_videos import TAG, WOMAN, Call, Shot, Tile, repeat_video
from samples.memory import measure_apart


def test_the_detector_keeps_no_copy_of_what_it_is_shown():
    detect, image = load_detector(CropSettings()), np.full((192, 320, 3), 128, np.uint8)

    def memory_after(calls):
        assert not any(detect(image) for _ in range(calls))
        return psutil.Process().memory_info().rss

    before = memory_after(20)
    assert memory_after(100) - before < 50 * image.nbytes


@pytest.mark.slow
def test_a_video_ten_times_as_long_takes_the_same_memory(data, tmp_path):
    short = Call([Shot(20, [Tile(WOMAN, TAG)], 10)], size=(640, 360)).write(tmp_path / "short.mp4", data)
    peak_mb, long_peak_mb = (
        measure_apart(Recording(task="face", file=file, columns={"name_tag": TAG}), Params())[1]
        for file in (short, repeat_video(short, 10, tmp_path / "long.mp4"))
    )
    # Holding the extra crops would take 50 MB, and the extra frames 600 MB.
    assert long_peak_mb < peak_mb + 25
