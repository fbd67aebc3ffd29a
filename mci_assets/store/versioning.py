"""Git and DVC for a study's folder."""

import os
import re
import subprocess
import sys
from pathlib import Path

from mci_assets.core.errors import InputError
from mci_assets.core.files import write_text

DVC_CONFIG = """\
[core]
    analytics = false
    check_update = false
"""


def start_versioning(root: Path) -> None:
    """Make the folder a git and DVC repository, where it is not one yet."""
    if not (root / ".git").exists():
        from scmrepo.git import Git

        Git.init(str(root)).close()
    if not (root / ".dvc").exists():
        _dvc(root, "init")
        write_text(root / ".dvc" / "config", DVC_CONFIG)


def record_data_version(root: Path) -> None:
    """Bring data.dvc up to date. Inside `dvc repro`, DVC has done so and holds its own lock."""
    if (root / ".dvc").is_dir() and (root / ".git").exists() and "DVC_STAGE" not in os.environ:
        _dvc(root, "add", "--no-relink", "data")


def dvc_data_version(root: Path) -> str | None:
    pointer = root / "data.dvc"
    found = re.search(r"md5: (\w+)", pointer.read_text()) if pointer.exists() else None
    return found[1] if found else None


def _dvc(root: Path, *arguments: str) -> None:
    done = subprocess.run([sys.executable, "-m", "dvc", *arguments], cwd=root, capture_output=True, text=True)
    if done.returncode:
        raise InputError(f"`dvc {' '.join(arguments)}` failed in {root}: {done.stderr.strip()}")
