"""Who can use `mci ui`."""

import stat
from pathlib import Path

import psutil
import pytest

from mci_assets_tests.accounts import as_second_account
from mci_assets_tests.servers import serving
from mci_assets_tests.studies import make_study

pytestmark = pytest.mark.slow
REQUEST = (
    "exec 3<>/dev/tcp/127.0.0.1/$0; "
    r"printf 'GET %s HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: %s\r\n\r\n' $1 $2 >&3; head -n 1 <&3"
)


@pytest.fixture(scope="module")
def ui(tmp_path_factory):
    with serving(make_study(tmp_path_factory.mktemp("served") / "study")) as started:
        yield started


def family(ui):
    return [parent := psutil.Process(ui.pid), *parent.children(recursive=True)]


def port_of(server):
    return int(server.url.rpartition(":")[2])


def test_a_second_account_can_use_neither_interface_without_the_token(ui):
    def status(server, path, token):
        return as_second_account("bash", "-c", REQUEST, str(port_of(server)), path, token).stdout.split()[1]

    pages = [(ui.dagster, "/server_info"), (ui.mlflow, "/api/2.0/mlflow/experiments/get?experiment_id=1")]
    assert [status(server, path, "guess") for server, path in pages] == ["403", "403"]
    assert [status(server, path, server.token) for server, path in pages] == ["200", "200"]


def test_only_the_two_guarded_ports_listen(ui):
    sockets = [socket for process in family(ui) for socket in process.net_connections("inet")]
    listening = {tuple(socket.laddr) for socket in sockets if socket.status == psutil.CONN_LISTEN}
    assert listening == {("127.0.0.1", port_of(ui.dagster)), ("127.0.0.1", port_of(ui.mlflow))}


def test_dagsters_own_sockets_lie_in_a_private_folder(ui):
    names = {socket.laddr for process in family(ui) for socket in process.net_connections("unix")} - {""}
    assert {stat.S_IMODE(Path(name).parent.stat().st_mode) for name in names} == {0o700}


def test_no_command_line_shows_the_token(ui):
    assert ui.dagster.token not in " ".join(word for process in family(ui) for word in process.cmdline())
