"""A second account on this machine, which only root can act as."""

import os
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest


def as_second_account(*command):
    if os.name == "nt" or os.geteuid() != 0:
        pytest.skip("Only root can act as `nobody`")
    import pwd

    account = {"user": "nobody", "group": pwd.getpwnam("nobody").pw_gid, "extra_groups": []}
    environment = {"PATH": os.defpath, "LC_ALL": "C"}
    return subprocess.run(command, **account, cwd="/", env=environment, capture_output=True, text=True)


@contextmanager
def open_folder():
    """A folder that everyone can enter, unlike pytest's own."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Path(folder)


@contextmanager
def bound_by_permissions(folder):
    """Root may read anything, so root hands the folder to `nobody` and acts as them."""
    if os.name == "nt" or (os.geteuid() == 0 and not hasattr(os, "setresuid")):
        pytest.skip("No folder can be closed to this account")
    if os.geteuid() != 0:
        yield
        return
    import pwd

    nobody = pwd.getpwnam("nobody").pw_uid
    for path in (folder, *folder.rglob("*")):
        os.lchown(path, nobody, -1)
    os.setresuid(nobody, nobody, 0)
    try:
        yield
    finally:
        os.setresuid(0, 0, 0)
