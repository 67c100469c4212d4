"""Which of Qwen Code 0.24.4's sources may set which variable, as the drift suite and its source show."""

import pytest

import mcpenv
from tests.rules.setups import local

NAMES = ["PLAIN", "DEBUG_MODE", "PIP_CERT", "GIT_CONFIG_KEY_0", "LD_LIBRARY_PATH", "NODE_PATH"]


@pytest.mark.parametrize(
    ("source", "arriving"),
    [
        ("home/.env", ["PLAIN", "DEBUG_MODE", "PIP_CERT", "GIT_CONFIG_KEY_0", "LD_LIBRARY_PATH"]),
        ("project/.qwen/.env", ["PLAIN", "DEBUG_MODE", "LD_LIBRARY_PATH"]),
        ("project/.env", ["PLAIN", "LD_LIBRARY_PATH"]),
        ("project/.qwen/settings.json", ["PLAIN", "DEBUG_MODE"]),
    ],
)
def test_what_a_source_may_set(scratch, source, arriving):
    scratch.servers("home/.qwen/settings.json", s=local())
    is_settings = source.endswith(".json")
    scratch.write(source, {"env": dict.fromkeys(NAMES, "x")} if is_settings else "".join(f"{n}=x\n" for n in NAMES))
    (server,) = mcpenv.predict("qwen-code", host=scratch.host()).servers
    assert [name for name in NAMES if name in server.env] == arriving
