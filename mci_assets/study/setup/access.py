"""Who may enter a study. Closing its root folder closes everything below, whatever the files' own modes."""

import os
import stat
from pathlib import Path

from mci_assets.core.errors import InputError
from mci_assets.core.progress import announce
from mci_assets.study.folder import Study

ACCESS_LIST = "system.posix_acl_access"


def close_new_study(study: Study) -> None:
    """Leave a new study to its owner, and to a group that was given the folder on purpose."""
    study.root.mkdir(parents=True, exist_ok=True)
    if _is_exempt(study):
        return
    group = 0 if _is_shared_on_purpose(study.root) else stat.S_IRWXG
    if _take_away(study.root, stat.S_IRWXO | group) and study.root.stat().st_mode & stat.S_IRWXG:
        announce(f"{study.root} is open to {_group(study.root)}, and to nobody else.")


def close_to_others(study: Study) -> None:
    """Take away every other account's access to a study. Its group keeps what it has."""
    mode = study.root.stat().st_mode
    if mode & stat.S_IRWXO and not _is_exempt(study) and _take_away(study.root, stat.S_IRWXO):
        kept = f" Access is kept for {_group(study.root)}: `chmod go= {study.root}` ends that too."
        announce(f"Took away other accounts' access to {study.root}.{kept if mode & stat.S_IRWXG else ''}")


def _is_exempt(study: Study) -> bool:
    """Windows has no modes. The product's own source folder holds the demo, and others may run it."""
    return os.name == "nt" or (study.is_source and study.is_demo)


def _is_shared_on_purpose(folder: Path) -> bool:
    """Whether someone has made the folder other than `mkdir` leaves it, as `chgrp` or a setgid parent do."""
    os.umask(umask := os.umask(0o077))
    found = folder.stat()
    try:
        has_list = ACCESS_LIST in os.listxattr(folder)
    except (AttributeError, OSError):  # Only Linux has them, and not on every disk.
        has_list = False
    return has_list or found.st_gid != os.getegid() or stat.S_IMODE(found.st_mode) != 0o777 & ~umask


def _take_away(folder: Path, rights: int) -> bool:
    mode = stat.S_IMODE(folder.stat().st_mode)
    if mode & stat.S_ISVTX and mode & stat.S_IWOTH:
        raise InputError(f"{folder} is a folder that all accounts share. Give the study a folder of its own.")
    try:
        folder.chmod(mode & ~rights)
    except OSError as error:
        cause = f"{error.strerror}. Its owner can do so with `chmod o= {folder}`"
    else:
        cause = "its disk has no permissions. Move the study to one that has"
    if is_open := bool(folder.stat().st_mode & stat.S_IRWXO):
        announce(f"Other accounts can read {folder}, and it could not be closed: {cause}.")
    return not is_open


def _group(folder: Path) -> str:
    try:
        return f"the group {folder.group()}"
    except KeyError:
        return f"the group {folder.stat().st_gid}"
