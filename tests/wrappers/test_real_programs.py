"""Each prediction is held against the wrapper itself.

The shells, `env` and `mcpenv run` are always at hand. The others run where MCPENV_TEST_WRAPPERS lists the folders that
hold them; see docs/wrappers.md. docker and mcp-remote talk only to a listener of the test's own.
"""

import json
import os
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mcpenv.wrappers import unwrap
from tests.scratch import SCRIPTS
from tests.wrappers.support import predicted, texts

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs POSIX shells")

FOLDERS = os.environ.get("MCPENV_TEST_WRAPPERS", "")
OWN = {"T_ONE": "one", "T_EMPTY": "", "T_SPACED": "north east"}
FILE = "T_ONE=file\nT_EMPTY=file\nT_NEW=\"a b\"\n# remark\nT_SINGLE='c'\n"
REPORT = "import json, os, sys; print(json.dumps([sys.argv[1:], dict(os.environ), os.getcwd()]))"


@pytest.fixture
def place(scratch):
    scratch.write("bin/report", f"#!{sys.executable} -IS\n{REPORT}\n")
    scratch.write("project/a.env", FILE)
    scratch.write("project/b.env", "T_NEW=second\nT_LATE=late\n")
    scratch.write("project/exported.env", "export T_NEW=new\nT_LOCAL='kept back' # remark\n")
    scratch.write("project/sub/.keep", "")
    scratch.env["PATH"] = os.pathsep.join(filter(None, [str(scratch.bin), FOLDERS, "/usr/bin", "/bin"]))
    for name in ("node", "npx", "uvx", "docker", "python3"):
        (scratch.bin / name).unlink()
    return scratch


def installed(name):
    return shutil.which(name, path=FOLDERS) or pytest.skip(f"MCPENV_TEST_WRAPPERS has no {name}")


def launch(server, **options):
    words = [word.reveal() for word in (server.command, *server.args)]
    environ = texts(server.env)
    return subprocess.run(
        words, env=environ, cwd=server.cwd.reveal(), input="", capture_output=True, text=True, **options
    )


def ours(variables):
    return {name: text for name, text in variables.items() if name.startswith("T_")}


def assert_agrees(place, words, own=OWN, *, skip=0):
    server = predicted(place, words, own)
    inside, result = unwrap(server), launch(server, timeout=60)
    assert result.returncode == 0, result.stderr
    args, environ, folder = json.loads(result.stdout.splitlines()[-1])
    assert inside.complete
    assert ([word.reveal() for word in inside.args[skip:]], ours(texts(inside.env))) == (args, ours(environ))
    assert inside.folder == folder


@pytest.mark.parametrize("shell", ["sh", "bash"])
@pytest.mark.parametrize(
    "script",
    [
        'exec report "$T_ONE" ${T_ONE}x \'$T_ONE\' \\$T_ONE "$T_SPACED" $T_NONE "$T_NONE"',
        'report "${T_NONE:-a}" "${T_EMPTY:-b}" "${T_EMPTY-c}" "${T_ONE:?}" ~/x "~/y" a~',
        'T_ONE=two T_B="$T_SPACED" report $T_ONE 2>/dev/null',
        "T_A=1; T_ONE=2; export T_B=3 T_C=~/c; T_D=4; export T_D; unset T_EMPTY; report $T_A",
        "cd sub || exit 1\n# remark\nreport \\\n a",
        "set -a; . ./a.env; set +a; T_LATE=1; exec report",
        'set -e && . ./exported.env && report "$T_LOCAL"',
        "env -u T_ONE T_B=2 sh -c 'report \"$T_B$T_ONE\"'",
    ],
)
def test_shell_script(place, shell, script):
    assert_agrees(place, [shell, "-c", script])


PIECES = ["a", "'b c'", '"d e"', "$T_ONE", '"$T_SPACED"', "${T_NONE}", "${T_EMPTY:-f}", "\\ ", '"\\""', "''", "=", "/"]
WORDS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join)
STEPS = st.builds(str.format, st.sampled_from(["T_ONE={};", "export T_NONE={} &&", "T_NONE={}\n", "T_B={} "]), WORDS)


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(STEPS, max_size=3), st.lists(WORDS, max_size=3))
def test_generated_script_is_predicted_or_called_unknown(place, steps, words):
    steps.sort(key=lambda step: step.startswith("T_B"))
    server = predicted(place, ["sh", "-c", f"{' '.join(steps)} report {' '.join(words)}"], OWN)
    inside = unwrap(server)
    args, environ, _ = json.loads(launch(server).stdout)
    assert ours(texts(inside.env)) == ours(environ)
    if all(word.exact for word in inside.args):
        assert [word.reveal() for word in inside.args] == args


@pytest.mark.parametrize(
    "words",
    [
        ["sh", "-c", 'exec "$@"', "sh", "report", "a b"],
        ["env", "T_ONE=two", "T_B=x=y", "report", "T_C=1"],
        ["env", "-u", "T_ONE", "--unset=T_EMPTY", "report"],
        ["mcpenv", "run", "--env-file", "a.env", "--env-file=b.env", "--", "report", "${T_NEW}", "$T_ONE", "${T_X:-d}"],
        ["mcpenv", "run", "--env", "T_B=Bearer ${T_ONE}", "--require", "T_B", "report", "${T_X:-${T_B}}", '{"a":1}'],
    ],
)
def test_programs_at_hand(place, words):
    (place.bin / "mcpenv").symlink_to(SCRIPTS / "mcpenv")
    assert_agrees(place, words)


def test_empty_environment(place):
    assert_agrees(place, ["env", "-i", "T_B=2", str(place.bin / "report")])


@pytest.mark.parametrize(
    "line",
    [
        "dotenv -e a.env -e b.env -v T_B=2 -- report -x",
        "dotenv -o -e a.env -e b.env report",
        "envmcp --env-file a.env report $T_ONE '$T_ONE' \"$T_NEW\"",
        "envmcp report",
        "cross-env T_B=2 T_C=$T_ONE report a",
        "uv run --no-project --env-file a.env --env-file b.env report a",
        "uv --directory sub run --no-project --env-file ../a.env -- report a",
    ],
)
def test_loader(place, line):
    program, *words = line.split()
    place.write(".env.mcp", FILE + "export T_EXPORTED=1\nT_REMARK=a # b\n")
    assert_agrees(place, [installed(program), *words], OWN | {"UV_PYTHON": sys.executable, "UV_OFFLINE": "1"})


def test_dotenv_cli_expands_the_entrys_own_values(place):
    assert_agrees(place, [installed("dotenv"), "-e", "b.env", "report"], {"T_B": "Bearer ${T_LATE}$T_NONE"})


def test_node(place):
    place.write("project/s.js", "console.log(JSON.stringify([process.argv.slice(2), process.env, process.cwd()]))")
    words = ["--env-file=a.env", "--env-file", "b.env", "--env-file-if-exists=none.env", "s.js", "a"]
    assert_agrees(place, [installed("node"), *words], skip=5)


@contextmanager
def listening():
    """The address of a listener that refuses every POST, and the headers and body of each."""
    posts = []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):  # docker pings first
            self.send_response(200)
            self.end_headers()

        def do_POST(self):
            posts.append((self.headers, self.rfile.read(int(self.headers["Content-Length"] or 0))))
            self.send_error(500)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"127.0.0.1:{server.server_port}", posts
        finally:
            server.shutdown()


@pytest.mark.parametrize(
    "line",
    [
        "run -i --rm image -e T_ONE",
        "run -ie T_ONE -eT_EMPTY --env=T_SPACED --env T_NONE -e T_B=x=y -e=T_C= --name e -v /a:/b image",
        "container run -e T_NEW=flag --env-file a.env --env-file b.env --env-file names.env image",
        "run --env-file a.env -e T_NEW --init --pull never image",
        'run -e T_B="quoted" image',
    ],
)
def test_docker(place, line):
    place.write("project/names.env", "\ufeffT_SPACED\r\n  T_INDENTED=a # b \r\nT_NONE\n")
    with listening() as (address, posts):
        server = predicted(place, [installed("docker"), "-H", f"tcp://{address}", *line.split()], OWN)
        launch(server, timeout=60)
    created = json.loads(posts[0][1])
    # To the daemon, a name alone only removes one of the image's variables.
    sent = dict(item.split("=", 1) for item in created["Env"] or () if "=" in item)
    inside = unwrap(server)
    assert texts(inside.env) == sent
    assert inside.command.reveal() == created["Image"]


def test_mcp_remote(place):
    headers = ["X-A:${T_SPACED}", "X-B:$T_ONE", "X-C:${T_NONE}", "X-D:${T_ONE:-d}", "X-E:a${T_ONE}b${T_ONE}"]
    with listening() as (address, posts):
        words = [word for header in headers for word in ("--header", header)]
        server = predicted(place, [installed("mcp-remote"), f"http://{address}/mcp", *words], OWN)
        launch(server, timeout=60)
    expected = dict(word.reveal().split(":", 1) for word in unwrap(server).args[2::2])
    assert {name: posts[0][0][name] for name in expected} == expected
