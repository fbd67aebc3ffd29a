"""Linked folders under data/, such as one for an external disk.

DVC passes over a link to a folder, but follows a link to a file. So data-linked/ mirrors those
folders with a link per file, and is versioned beside data/.
"""

import os
from collections.abc import Iterator
from pathlib import Path

from mci_assets.core.files import remove

MIRROR = "data-linked"


def files_under(folder: Path) -> Iterator[tuple[Path, bool]]:
    """Give each file below a folder, and whether a linked folder leads to it. Closed folders are empty."""
    return _walk(folder, False, (folder.resolve(),))


def _walk(folder: Path, is_linked: bool, above: tuple[Path, ...]) -> Iterator[tuple[Path, bool]]:
    for path in _children(folder):
        if is_linked and (path.name.startswith(".") or path.name == "lost+found"):
            continue  # A disk's own folders, which often cannot be read.
        # Path's own tests raise on a link into a closed folder.
        if os.path.isfile(path):  # noqa: PTH113
            yield path, is_linked
        elif os.path.isdir(path) and not _leads_back(path, above):  # noqa: PTH112
            yield from _walk(path, is_linked or path.is_symlink(), (*above, path.resolve()))


def _leads_back(folder: Path, above: tuple[Path, ...]) -> bool:
    return any(seen.is_relative_to(folder.resolve()) for seen in above)


def _children(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return []


def mirror_linked_folders(root: Path) -> list[Path]:
    """Make the mirror afresh, and give the files in it. Any plain file there came from DVC's cache."""
    data = root / "data"
    linked = [file for file, is_linked in files_under(data) if is_linked]
    remove(root / MIRROR)
    for file in linked:
        name = file.relative_to(data)
        (link := root / MIRROR / name).parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(Path(*[".."] * len(name.parts), data.name, name))
    return linked


def restore_linked_folders(root: Path) -> None:
    """A clone has no links, so move into data/ what `dvc pull` has put into the mirror."""
    for file, _ in files_under(root / MIRROR):
        if file.is_symlink():
            continue
        name = file.relative_to(root / MIRROR)
        target = root / "data" / name
        if not target.exists() and not any((root / "data" / part).is_symlink() for part in name.parents):
            target.parent.mkdir(parents=True, exist_ok=True)
            file.replace(target)
