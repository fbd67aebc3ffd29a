import pytest
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route, WebSocketRoute
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect

from mci_assets.core.token_guard import TokenGuard


async def greet(socket):
    await socket.accept()
    await socket.send_text("runs")
    await socket.close()


def visitor(token="secret"):
    page = Route("/{path:path}", lambda _: PlainTextResponse("runs"), methods=["GET", "POST"])
    return TestClient(TokenGuard(Starlette(routes=[WebSocketRoute("/live", greet), page]), token))


@pytest.mark.parametrize("path", ["/", "/graphql", "/?token=", "/?token=secre", "/?token=%E0%B8%81"])
def test_a_request_without_the_token_is_refused(path):
    assert (visitor().get(path).status_code, visitor().post(path).status_code) == (403, 403)


def test_the_printed_address_logs_a_browser_in_and_leaves_the_address_bar():
    browser = visitor()
    answer = browser.get("/runs?token=secret&tab=all")
    assert (answer.text, str(answer.url)) == ("runs", "http://testserver/runs?tab=all")
    assert "HttpOnly" in answer.history[0].headers["set-cookie"]
    assert browser.post("/graphql", headers={"Origin": "http://testserver"}).text == "runs"


def test_a_program_may_send_the_token_as_a_header():
    assert visitor().post("/", headers={"Authorization": "Bearer secret"}).text == "runs"


def test_a_page_on_another_port_cannot_borrow_the_login():
    (browser := visitor()).get("/?token=secret")
    assert browser.post("/graphql", headers={"Origin": "http://testserver:8000"}).status_code == 403


def test_a_websocket_needs_the_login_too():
    browser = visitor()
    with pytest.raises(WebSocketDisconnect), browser.websocket_connect("/live"):
        pass
    browser.get("/?token=secret")
    with browser.websocket_connect("/live") as socket:
        assert socket.receive_text() == "runs"


def test_logging_in_to_a_second_study_keeps_the_first_login():
    first, second = visitor(), visitor("another")
    first.get("/?token=secret")
    second.cookies = first.cookies
    assert second.get("/").status_code == 403
    second.get("/?token=another")
    first.cookies = second.cookies
    assert first.get("/").text == "runs"
