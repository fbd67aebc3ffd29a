"""Git and DVC for a study's folder."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from mci_assets.core.errors import InputError
from mci_assets.core.files import read_json, remove, short_hash, write_json, write_text
from mci_assets.store.linked_folders import MIRROR, files_under, mirror_linked_folders

DVC_CONFIG = """\
[core]
    analytics = false
    check_update = false
"""
INDEX = Path(".mci", "dvc")
"""DVC's site cache, which lists every file by name. Its default is /var/tmp, where anyone can read it."""


def start_versioning(root: Path) -> None:
    """Make the folder a git and DVC repository, where it is not one yet."""
    if not (root / ".git").exists():
        from scmrepo.git import Git

        Git.init(str(root)).close()
    if not (root / ".dvc").exists():
        _dvc(root, "init", DVC_SITE_CACHE_DIR=str(root / INDEX))
        write_text(root / ".dvc" / "config", DVC_CONFIG)


def keep_index_in_study(root: Path) -> None:
    """Point DVC at the study's own index, also after a move, and remove the one in the default place."""
    local, index = root / ".dvc" / "config.local", root.resolve() / INDEX
    if not local.parent.is_dir() or (local.exists() and os.fsencode(index) in local.read_bytes()):
        return
    from dvc.config import Config
    from dvc.repo import Repo

    config = Config(str(local.parent))
    chosen = config["core"].get("site_cache_dir")
    if chosen and not Path(chosen).match(str(INDEX)):
        return  # The user's own choice.
    if not chosen and (local.parent / "tmp" / "btime").exists():
        with Repo(str(root), uninitialized=True) as repo:
            old = Path(repo.site_cache_dir)
        remove(old)
    with config.edit("local") as settings:
        settings["core"]["site_cache_dir"] = str(index)


def record_data_version(root: Path) -> None:
    """Bring data.dvc up to date, and data-linked.dvc where data/ has linked folders."""
    if not ((root / ".dvc").is_dir() and (root / ".git").exists()):
        return
    keep_index_in_study(root)
    linked, pointer = mirror_linked_folders(root), root / f"{MIRROR}.dvc"
    if not linked:
        remove(pointer)
    elif not pointer.exists():
        _require_room(root, linked)
    _forget_hashes_of_touched_files(root)
    # Inside `dvc repro`, DVC has recorded data/ itself, and holds a lock on it.
    if folders := ["data"] * ("DVC_STAGE" not in os.environ) + [MIRROR] * bool(linked):
        _dvc(root, "add", "--no-relink", *folders)


def _require_room(root: Path, linked: list[Path]) -> None:
    """A folder is often linked because it is too large for the study's disk."""
    from dvc.config import Config

    cache = Path(Config(str(root / ".dvc"))["cache"].get("dir") or root / ".dvc" / "cache")
    free = shutil.disk_usage(next(folder for folder in (cache, *cache.parents) if folder.exists())).free
    if (needed := sum(file.stat().st_size for file in linked)) > free:
        raise InputError(
            f"DVC needs {needed / 1e9:.1f} GB in {cache} to keep a version of the linked folders in data/, "
            f"and {free / 1e9:.1f} GB is free. Move its cache with `dvc cache dir`, or set "
            "`automation.version_data: false` and back the recordings up another way."
        )


def _forget_hashes_of_touched_files(root: Path) -> None:
    """Make DVC read a file again if its ctime has moved. DVC trusts size and mtime, which `cp -p` keeps."""
    stamps = {}
    for file, is_linked in files_under(root / "data"):
        path = root.resolve() / (MIRROR if is_linked else "data") / file.relative_to(root / "data")
        stamps[short_hash(b"%d %b" % (file.stat().st_ctime_ns, bytes(path)), 16)] = str(path)
    memory = root / INDEX / "stamps.json"
    if touched := stamps.keys() - set(read_json(memory, [])):
        from dvc.repo import Repo

        with Repo(str(root)) as repo, repo.state.hashes.transact():
            for stamp in touched:
                repo.state.hashes.delete(stamps[stamp])
        write_json(memory, sorted(stamps))


def dvc_data_version(root: Path) -> str | None:
    pointer = root / "data.dvc"
    found = re.search(r"md5: (\w+)", pointer.read_text()) if pointer.exists() else None
    return found[1] if found else None


def _dvc(root: Path, *arguments: str, **variables: str) -> None:
    command = [sys.executable, "-m", "dvc", *arguments]
    done = subprocess.run(command, cwd=root, env=os.environ | variables, capture_output=True, text=True)
    if done.returncode:
        raise InputError(f"`dvc {' '.join(arguments)}` failed in {root}: {done.stderr.strip()}")
