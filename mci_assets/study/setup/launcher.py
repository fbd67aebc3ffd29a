"""The file in a study that opens `mci review` by a double click."""

import re
import shlex
import sys
from contextlib import suppress

from mci_assets.core.files import write_text
from mci_assets.study.folder import Study

NAME = "Review recordings"


def write_launcher(study: Study) -> None:
    """It holds this machine's paths, so git ignores it and each run makes it anew."""
    suffix, text = launcher(
        [sys.executable, "-P", "-m", "mci_assets", "review", "--study", str(study.root)], sys.platform
    )
    file = study.root / f"{NAME}{suffix}"
    if not (file.is_file() and file.read_bytes() == text.encode()):
        write_text(file, text)
        with suppress(PermissionError):  # Some network and USB disks have no modes.
            mode = file.stat().st_mode
            file.chmod(mode | (mode & 0o444) >> 2)


def launcher(command: list[str], platform: str) -> tuple[str, str]:
    """Give the suffix and the text of a platform's launcher."""
    if platform == "win32":
        words = " ".join('"' + word.replace("%", "%%") + '"' for word in command)
        return ".bat", f"@echo off\r\nchcp 65001 >nul\r\n{words}\r\nif errorlevel 1 pause\r\n"
    if platform == "darwin":
        return ".command", f"#!/bin/sh\nexec {shlex.join(command)}\n"
    # A desktop entry escapes within its quotes, and then once more as a value.
    quoted = " ".join('"' + re.sub(r'["`$\\]', r"\\\g<0>", word) + '"' for word in command)
    value = quoted.replace("\\", "\\\\").replace("%", "%%").replace("\n", "\\n")
    return ".desktop", f"[Desktop Entry]\nType=Application\nName={NAME}\nTerminal=true\nExec={value}\n"
