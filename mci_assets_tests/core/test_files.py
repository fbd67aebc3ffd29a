import os
import stat

import pytest

from mci_assets.core.files import copy_file, replacing, write_text

pytestmark = pytest.mark.skipif(os.name == "nt", reason="Windows has no file modes")


def mode_of(file):
    return stat.S_IMODE(file.stat().st_mode)


@pytest.mark.parametrize("mode", [0o600, 0o660, 0o400])
def test_a_rewritten_file_keeps_its_mode_and_gets_a_new_time(tmp_path, mode):
    (file := tmp_path / "participants.csv").write_text("old")
    os.utime(file, (0, 0))
    file.chmod(mode)
    write_text(file, "new")
    assert (file.read_text(), mode_of(file), file.stat().st_mtime > 0) == ("new", mode, True)


def test_a_private_files_new_content_is_private_while_it_is_written(tmp_path):
    (file := tmp_path / "participants.csv").touch(0o600)
    with replacing(file) as temporary:
        assert mode_of(temporary) == 0o600


def test_a_link_into_dvcs_cache_becomes_a_file_that_can_be_edited(tmp_path):
    (cached := tmp_path / "cached").write_text("old")
    cached.chmod(0o440)
    (file := tmp_path / "participants.csv").symlink_to(cached)
    write_text(file, "new")
    assert (cached.read_text(), file.is_symlink(), mode_of(file)) == ("old", False, 0o640)


def test_a_copy_of_a_private_file_is_private(tmp_path):
    (source := tmp_path / "source.wav").write_text("sound")
    source.chmod(0o600)
    copy_file(source, copy := tmp_path / "data" / "copy.wav")
    assert (copy.read_text(), mode_of(copy)) == ("sound", 0o600)
