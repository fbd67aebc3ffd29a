"""Serving the review page on this machine alone."""

import socket
import threading
import webbrowser
from html import escape
from pkgutil import resolve_name

from mci_assets.core.errors import InputError
from mci_assets.core.files import remove
from mci_assets.core.token_guard import listen, login_address, new_token, serve
from mci_assets.review.app import review_app
from mci_assets.review.cached_study import CachedStudy
from mci_assets.study.findings import NO_RECORDINGS
from mci_assets.study.folder import Study
from mci_assets.task.registry import declaration_of

USUAL_PORT = 3100


class ReviewServer:
    """The page's server. It listens once made, so its address can be opened before `serve` is called."""

    def __init__(self, study: Study, port: int | None = None) -> None:
        self._cached, self._token = CachedStudy(study), new_token()
        inputs = self._cached.contents().inputs
        self.problems = inputs.findings.problems
        if not inputs.themes:
            raise InputError(*self.problems or [NO_RECORDINGS])
        self._socket = _listen(port)
        port = self._socket.getsockname()[1]
        self.address = login_address(port, self._token)
        self._forwarding = study.private / f"review-{port}.html"

    def open_in_browser(self) -> None:
        """Go by way of a private file, since other accounts can read a browser's command line."""
        self._forwarding.parent.mkdir(exist_ok=True)
        remove(self._forwarding)
        self._forwarding.touch(0o600)
        self._forwarding.write_text(f'<meta http-equiv="refresh" content="0;url={escape(self.address)}">')
        threading.Thread(target=webbrowser.open, args=[self._forwarding.as_uri()], daemon=True).start()

    def serve(self) -> None:
        """Serve until the process is told to stop."""
        threading.Thread(target=self._import_tasks, daemon=True).start()
        try:
            serve(review_app(self._cached), self._socket, self._token)
        finally:
            remove(self._forwarding)

    def _import_tasks(self) -> None:
        """Do it while the person reads the queue."""
        for task in {theme.task for theme in self._cached.contents().inputs.themes}:
            resolve_name(declaration_of(task).implementation)


def _listen(port: int | None) -> socket.socket:
    try:
        return listen(port or USUAL_PORT)
    except OSError as error:
        if port:
            raise InputError(f"Port {port} is taken. Choose another, or leave out --port.") from error
        return listen(0)
