"""Real git and DVC, run in this process, and interruptions."""

import os
import subprocess
from contextlib import contextmanager, suppress

import pytest
from dvc.repo import Repo

from mci_assets.store.versioning import keep_index_in_study
from mci_assets_tests.studies import mci


def forget(root, person, *options, status=0):
    return mci("forget", person, "--yes", *options, "--study", root, status=status)


def git(root, *arguments):
    command = ["git", "-c", "user.name=test", "-c", "user.email=test@localhost", *arguments]
    return subprocess.run(command, cwd=root, check=True, capture_output=True, text=True).stdout.strip()


def start_versions(root, cache=None):
    git(root, "init")
    (root / ".dvc").mkdir()
    (root / ".dvc/.gitignore").write_text("/config.local\n/tmp\n/cache\n")
    (root / ".dvc/config").write_text(f"[cache]\n    {cache}\n" if cache else "")
    (root / ".gitignore").write_text("/.mci\n/.env\n/results\n/data\n")
    (root / ".dvcignore").write_text("/results/review\n")
    keep_index_in_study(root)
    return root


def commit(root):
    with Repo(str(root)) as repo:
        repo.add([str(root / name) for name in ("data", "results") if (root / name).exists()])
    git(root, "add", "--all")
    git(root, "commit", "--allow-empty", "--message", "Record")
    return git(root, "rev-parse", "HEAD")


def checked_out(root, version, clone):
    """Check a commit out in a clone that has only the study's cache, and give the clone."""
    git(root, "clone", root, clone)
    git(clone, "checkout", version)
    if not (root / ".dvc/config").read_text().count("dir ="):
        (clone / ".dvc/config.local").write_text(f"[cache]\n    dir = {root / '.dvc/cache'}\n")
    keep_index_in_study(clone)
    with Repo(str(clone)) as repo:
        repo.checkout()
        repo.status()  # Deletes whatever DVC takes for corrupt.
        repo.checkout()
    return clone


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


@contextmanager
def interrupted(root, at):
    """Stop at the `at`th change to the study's files. Gives the changes that were made."""
    changes = []

    def counted(change):
        def stopping(path, *others, **options):
            if str(path).startswith(str(root)) and os.path.lexists(path) and not str(path).endswith(".lock"):
                changes.append(path)
                if len(changes) == at:
                    raise KeyboardInterrupt
            return change(path, *others, **options)

        return stopping

    with pytest.MonkeyPatch.context() as patch, suppress(KeyboardInterrupt):
        for name in ("replace", "rename", "unlink", "rmdir"):
            patch.setattr(os, name, counted(getattr(os, name)))
        try:
            yield changes
        except RuntimeError as error:  # Dagster turns an interruption into a failed run.
            if len(changes) < at or "Dagster's run" not in str(error):
                raise
