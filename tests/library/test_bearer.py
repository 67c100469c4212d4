import json
import re
import socket
import threading

import pytest
import uvicorn
from mcp.server.mcpserver import Context, MCPServer

from mcpenv import BearerGuard
from tests.server.talk import SECRET, call, post, through_sdk

METADATA = "https://orders.example/.well-known/oauth-protected-resource"
# RFC 6750, section 3
PARAMETER = r'([a-z_]+)="([\x20\x21\x23-\x5b\x5d-\x7e]*)"'


@pytest.fixture(scope="module")
def address():
    """An SDK server behind the guard, under uvicorn. It answers only if its lifespan events got through."""
    orders = MCPServer("orders")

    @orders.tool()
    def seen(context: Context) -> str:
        return context.request_context.request.headers.get("authorization", "nothing")

    app = BearerGuard(orders.streamable_http_app(stateless_http=True, json_response=True), resource_metadata=METADATA)
    server = uvicorn.Server(uvicorn.Config(app, log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield f"127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


@pytest.mark.parametrize(
    ("header", "word"),
    [
        ("Bearer", "empty"),
        ("bearer  ", "empty"),
        ("Bearer ${TOKEN}", "unexpanded"),
        (f"Bearer\t${{TOKEN:-{SECRET}}}", "unexpanded"),
        ("BEARER $API_TOKEN", "unexpanded"),
        ("Bearer {env:TOKEN}", "unexpanded"),
        ("Bearer %TOKEN%", "unexpanded"),
    ],
)
def test_an_empty_or_unexpanded_token_gets_a_401_that_says_so(address, header, word):
    response, body = post(f"http://{address}", call("seen"), {"Authorization": header})
    challenge = response.headers["WWW-Authenticate"]
    assert response.status == 401
    assert re.fullmatch(f"Bearer {PARAMETER}(, {PARAMETER})*", challenge)
    assert dict(re.findall(PARAMETER, challenge)) == json.loads(body) | {"resource_metadata": METADATA}
    assert word in json.loads(body)["error_description"]
    assert SECRET not in body


@pytest.mark.parametrize("header", [f"Bearer {SECRET}", "Bearer AA%BAD%3D", "Bearer caf\xe9", "Basic ${A}", "Bearers"])
def test_any_other_header_arrives_untouched(address, header):
    _, body = post(f"http://{address}", call("seen"), {"Authorization": header})
    assert json.loads(body)["result"]["structuredContent"] == {"result": header}


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_the_sdk_client_gets_through_without_a_token(address, mode):
    assert through_sdk(f"http://{address}/mcp", "seen", mode)[2] == {"result": "nothing"}
