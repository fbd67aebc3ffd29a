"""`mci ui` as a process of its own, and requests to it."""

import json
import socket
import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace
from urllib.request import ProxyHandler, Request, build_opener


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return str(probe.getsockname()[1])


class Server:
    def __init__(self, login):
        self.login = login
        self.url, _, self.token = login.partition("#")[0].rstrip("/").partition("/?token=")

    def post(self, path, body):
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        request = Request(self.url + path, json.dumps(body).encode(), headers)
        with build_opener(ProxyHandler({})).open(request) as answer:
            return json.load(answer)

    def graphql(self, query, **variables):
        return self.post("/graphql", {"query": query, "variables": variables})["data"]


@contextmanager
def serving(root):
    ports = ["--port", free_port(), "--mlflow-port", free_port()]
    command = [sys.executable, "-m", "mci_assets", "ui", "--study", root, "--json", *ports]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as ui:
        try:
            addresses = json.loads(ui.stdout.readline())
            yield SimpleNamespace(pid=ui.pid, **{name: Server(login) for name, login in addresses.items()})
        finally:
            ui.terminate()
