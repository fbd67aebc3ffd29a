import struct

import numpy as np
import pytest
from scipy.io import wavfile

from mci_assets.audio.clip import Clip
from mci_assets.audio.decode import RATE, decode
from mci_assets.core.errors import Unusable
from mci_assets_tests.audio.sounds import encode, load, noise, sweep, write_wav

CODECS = {
    "wav": "pcm_s16le",
    "aiff": "pcm_s16be",
    "flac": "flac",
    "mp3": "libmp3lame",
    "m4a": "aac",
    "opus": "libopus",
    "webm": "libopus",
}


@pytest.mark.parametrize(
    ("name", "length_s"),
    [
        ("13697_11991_000000.opus", 14.86),
        ("cold_corpus_24bit.wav", 25.72),
        ("common_voice_en_22058266.mp3", 2.35),
        ("ios_voice_memo.m4a", 2.85),
        ("scipy-44100Hz-le-1ch-4bytes-rf64.wav", 0.1),
        ("scipy-48000Hz-2ch-64bit-float-le-wavex.wav", 0.01),
        ("scipy-8000Hz-le-2ch-1byteu.wav", 0.1),
        ("wrong_extension.aac", 9.66),
    ],
)
def test_odd_encodings_decode_to_their_stated_length(data, name, length_s):
    assert len(load(data / "formats/audio" / name)) / RATE == pytest.approx(length_s, rel=0.02)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("formats/audio/header_only_empty.wav", "holds no sound"),
        ("formats/audio/scipy-8000Hz-le-1ch-1byte-ulaw.wav", "a few samples"),
        ("formats/audio/scipy-44100Hz-be-1ch-4bytes.wav", "big-endian"),
        ("video/intel/no.mkv", "no sound track"),
        ("video/grid/swwp2s.align", "not audio or video"),
    ],
)
def test_a_file_without_readable_sound_is_refused_with_the_cause(data, name, cause):
    with pytest.raises(Unusable, match=cause):
        load(data / name)


@pytest.mark.parametrize("suffix", CODECS)
def test_a_part_is_that_stretch_of_the_whole(tmp_path, suffix):
    file = encode(tmp_path / f"a.{suffix}", sweep(8), CODECS[suffix])
    part = load(file, 4.25, 6)
    assert len(part) == 1.75 * RATE
    assert np.corrcoef(part, load(file)[round(4.25 * RATE) : 6 * RATE])[0, 1] > 0.99


@pytest.mark.parametrize("suffix", [*CODECS, "mp4"])
def test_a_file_cut_short_in_copying_is_never_used_as_if_whole(tmp_path, suffix):
    options = {"movflags": "faststart"} if suffix == "mp4" else None
    file = encode(tmp_path / f"a.{suffix}", noise(10), CODECS.get(suffix, "aac"), options)
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 6 // 10])
    with pytest.raises(Unusable, match="cut short"):
        load(file)


def test_a_recording_whose_tag_is_not_utf8_is_read(tmp_path):
    file = encode(tmp_path / "a.mka", noise(2), "flac")
    content = file.read_bytes()
    assert b"Lavf" in content
    file.write_bytes(content.replace(b"Lavf", "café".encode("latin-1")))
    assert len(load(file)) == 2 * RATE


def test_a_whole_file_whose_length_ffmpeg_can_only_guess_is_not_called_cut(tmp_path):
    samples = np.concatenate([np.zeros(10 * RATE, "f4"), noise(10)])
    # The default coder of FFmpeg 9.1 never gets past the end of the silence.
    file = encode(tmp_path / "a.aac", samples, "aac", {"aac_coder": "fast"})
    assert len(load(file)) / RATE == pytest.approx(20, abs=0.2)


def test_a_dropout_keeps_later_sound_at_its_true_time(tmp_path):
    samples = load(encode(tmp_path / "a.mka", sweep(3), "pcm_s16le", jump_s=2))
    assert len(samples) / RATE == pytest.approx(5, abs=0.01)
    assert not samples[round(1.1 * RATE) : round(2.9 * RATE)].any()


def test_a_channel_is_taken_alone_and_otherwise_both_are_mixed(tmp_path):
    left, right = sweep(1), noise(1)
    file = write_wav(tmp_path / "a.wav", np.stack([left, right], axis=1))
    np.testing.assert_array_equal(decode(Clip(file, channel="right")), right)
    np.testing.assert_allclose(load(file), (left + right) / 2, atol=1e-7)


def test_a_start_past_the_end_is_named(tmp_path):
    with pytest.raises(Unusable, match="past the end"):
        load(write_wav(tmp_path / "a.wav", sweep(2)), 30)


def test_samples_that_are_not_numbers_are_refused(tmp_path):
    with pytest.raises(Unusable, match="not numbers"):
        load(write_wav(tmp_path / "a.wav", np.full(RATE, np.nan, "f4")))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nother.mp3\n#EXT-X-ENDLIST\n"),
        ("list.wav", "ffconcat version 1.0\nfile other.mp3\n"),
    ],
)
def test_a_playlist_is_not_followed_to_another_file(tmp_path, name, text):
    encode(tmp_path / "other.mp3", sweep(2), "libmp3lame")
    (tmp_path / name).write_text(text)
    with pytest.raises(Unusable, match="playlist"):
        load(tmp_path / name)


def test_over_six_hours_is_refused_before_decoding(tmp_path):
    wavfile.write(tmp_path / "a.wav", 10, np.zeros(10 * 7 * 3600, "i2"))
    with pytest.raises(Unusable, match="over 6 hours"):
        load(tmp_path / "a.wav")


def test_a_wav_written_to_a_pipe_states_no_size_and_is_whole(tmp_path):
    file = write_wav(tmp_path / "a.wav", (sweep(1) * 30000).astype("i2"))
    content, unknown = file.read_bytes(), struct.pack("<I", 0xFFFFFFFF)
    file.write_bytes(content[:4] + unknown + content[8:40] + unknown + content[44:])
    assert len(load(file)) == RATE
