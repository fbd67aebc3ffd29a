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
