"""Noticing that a study's inputs have changed, and that they have stopped changing."""

import hashlib
import time
from dataclasses import dataclass

from mci_assets.store.code_version import code_version
from mci_assets.store.linked_folders import files_under
from mci_assets.study.folder import Study


@dataclass(frozen=True)
class Snapshot:
    mark: str
    """A hash of every input's name, size and time. It names nobody."""
    still_for_s: float


def take_snapshot(study: Study) -> Snapshot:
    """Look at the files without reading any, since one may be half copied."""
    mark, changed_at, now = hashlib.sha256(code_version().encode()), 0.0, time.time()
    for file in (study.params_file, *(file for file, _ in files_under(study.data))):
        try:
            stat = file.stat()
        except FileNotFoundError:
            continue
        mark.update(repr((str(file), stat.st_size, stat.st_mtime_ns)).encode())
        # A copy may keep the source's date, even one in the future, so the status time counts too.
        changed_at = max(changed_at, stat.st_ctime, stat.st_mtime if stat.st_mtime < now + 1 else 0)
    return Snapshot(mark.hexdigest()[:16], now - changed_at)


def wait_until_still(study: Study, settle_s: float) -> None:
    while (left_s := settle_s - take_snapshot(study).still_for_s) > 0:
        time.sleep(left_s)
