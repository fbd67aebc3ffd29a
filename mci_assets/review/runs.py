"""Starting `mci run` from the page."""

import subprocess
import sys
import threading
from typing import Literal

from mci_assets.study.folder import Study


class Runs:
    """The one `mci run` that the page may have going."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def state(self) -> Literal["none", "running", "finished", "failed"]:
        if self._process is None:
            return "none"
        status = self._process.poll()
        return "running" if status is None else "failed" if status else "finished"

    def start(self) -> None:
        """Its verdicts are not shown, so that checking stays blind. Its problems go to the terminal."""
        with self._lock:
            if self.state != "running":
                command = [sys.executable, "-P", "-m", "mci_assets", "run", "--study", str(self._study.root)]
                self._process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)

    def stop(self) -> None:
        """Finished work is kept, as after Ctrl-C."""
        if self._process and self.state == "running":
            self._process.terminate()
            self._process.wait()
