"""Faults that any server can have each give one finding, and their healthy neighbours none."""

# ruff: noqa: E501

import pytest

import mcpenv
from tests.rules.setups import (
    TOKEN,
    URL,
    error,
    for_each_client,
    local,
    note,
    raised,
    remote,
    setup,
    warning,
)
from tests.scratch import WINDOWS

CLAUDE = "claude-code"
SOME = "claude-code codex opencode"
SSE = "https://wiki.example.com/v1/sse"
JWT = "eyJhbGciOiJub25lIn0.eyJzdWIiOiJhIn0.k4t9w2m7q1"
SERVERS = {"mcpServers": {"notes": local()}}
SITE = "home/venv/lib/python3.12/site-packages"
PYTHON = dict.fromkeys(
    ["home/py/bin/python3", "home/py/lib/python3.12/os.py", "home/py/lib/python3.12/site-packages/pip.py"], ""
)
PROJECT = {"project/pyproject.toml": '[project.scripts]\nnotes-server = "notes:main"\n'}


def line(text, *args, **options):
    return setup(local(text, *args), **options)


def given(*args, **options):
    return line("npx -y demo-mcp", *args, **options)


def env(name, text, **options):
    return setup(local(env={name: text}), **options)


def exported(name, text):
    return env(name, f"@{{{name}}}", exported={name: text})


def header(text, name="Authorization", token=TOKEN):
    return setup(remote(headers={name: text}), exported={"T": token})


def in_docker(name, text, *options, image="acme/db", **host):
    return setup(local("docker run -i -e", name, *options, image, env={name: text}), **host)


def on_node(release, *args):
    node = f"home/node-v{release}-linux/bin/node"
    return line(f"@ROOT/{node}", *args, files={node: "#!/bin/sh\n", "home/s.ts": ""})


def in_venv(files, **keys):
    venv = {"home/venv/bin/python": "#!/bin/sh\n", "home/venv/pyvenv.cfg": "", f"{SITE}/pip/__init__.py": ""}
    return setup(local("@ROOT/home/venv/bin/python -m notes_mcp.server", **keys), files=venv | files)


def python_script(code):
    files = {"home/notes/server.py": code, "home/notes/.venv/pyvenv.cfg": "", "home/notes/.venv/bin/python": ""}
    return line("@ROOT/home/py/bin/python3 @ROOT/home/notes/server.py", files=PYTHON | files)


def requiring(name, server="s"):
    return {"project/mcpenv.toml": f'[servers.{server}]\nrequire = ["{name}"]\n'}


def node_script(files=None):
    project = {
        "home/notes/package.json": {"dependencies": {"zod": "3"}},
        "home/notes/main.js": 'import {\n  z\n} from "zod/v4";\n',
    }
    return line("node @ROOT/home/notes/main.js", files=project | (files or {}))


def own_script(name, code):
    return line(f"@ROOT/home/bin/{name}", files={f"home/bin/{name}": code})


def serving(code):
    return line("uv run @ROOT/home/s.py", files={"home/s.py": code})


def on_windows(text, files=None):
    programs = {"bin/cmd.exe": "", "bin/npx.cmd": ""} | (files or {})
    return line(
        text,
        files=programs,
        platform="windows",
        exported={"USERPROFILE": "@ROOT/home", "LOCALAPPDATA": "@ROOT/local", "PATH": "@ROOT/bin"},
    )


NOTES_2 = {f"{SITE}/notes_mcp/__init__.py": "", f"{SITE}/notes_mcp-2.1.dist-info/METADATA": ""}
EDGE = {"local/Microsoft/Edge/Application/msedge.exe": ""}
# fmt: off
FAULTS = [
    *((f"client's {flags}", SOME, given(*flags.split()), warning("stray-option", None, "before the --", "the server gets it")) for flags in ["-s user", "-s project", "--scope user", "--scope=user", "/srv -s local"]),
    ("scope for a package", CLAUDE, line("npx -y -s user demo-mcp"), warning("stray-option", None, "remove it", "takes user for the package")),
    ("scope for a bridge", CLAUDE, line(f"npx mcp-remote {URL} -s user"), warning("stray-option", None, "remove it")),
    ("perhaps the server's scope", CLAUDE, given("--scope", "project"), note("stray-option", None, "remove it")),
    *((f"package {name}", SOME, line(f"npx -y {name}"), error("bad-package-name", None, f"write {right},")) for name, right in [("@demo-mcp", "demo-mcp"), ("@demo-mcp@latest", "demo-mcp"), ("@acme:demo", "@acme/demo"), ("@playwright-mcp", "@playwright/mcp")]),
    ("scope on PyPI", CLAUDE, line("uvx @acme/demo"), error("bad-package-name", None, "npx")),
    ("module that its package lacks", SOME, in_venv(NOTES_2), warning("changed-dependency", None, "'notes_mcp<2'", "notes_mcp 2.1", "notes_mcp.server")),
    ("module that only says it is gone", CLAUDE, in_venv(NOTES_2 | {f"{SITE}/notes_mcp/server.py": "raise ModuleNotFoundError('renamed')\n"}), warning("changed-dependency", None, "after -m")),
    ("a CA file, and no other path", CLAUDE, env("MYSQL_SSL_CA", "/etc/nope/ca.pem"), warning("missing-path", "MYSQL_SSL_CA", "correct the path")),
    *((f"example text {text}", CLAUDE, env("API_KEY", text), warning("stand-in", "API_KEY", "real value")) for text in ["enter-api-key", "put_token"]),
    ("name for a command", CLAUDE, line("docs npx -y demo-mcp"), error("command-not-found", None, "make npx the command")),
    ("python for python3", CLAUDE, line("python -m demo", exported={"PATH": "@ROOT/bin"}), error("command-not-found", None, "write python3")),
    ("bin for Scripts", CLAUDE, on_windows("@ROOT/.venv/bin/python -m demo"), error("command-not-found", None, "Scripts")),
    ("comma too many", "opencode", setup(files={"project/opencode.json": '{"mcp": {, "a": {}}}'}), error("config", None, "remove this comma")),
    ("/c through Git Bash", CLAUDE, on_windows("cmd C:/ npx demo-mcp"), error("missing-verb", None, '"/c"', "Git Bash")),
    ("cmd without /c", CLAUDE, on_windows("cmd npx demo-mcp"), error("missing-verb", None, 'add "/c"')),
    ("cmd off Windows", CLAUDE, line("cmd.exe /c npx demo-mcp"), error("command-not-found", None, "remove cmd")),
    ("shell without -c", SOME, line("bash", "cd /srv && npx demo-mcp"), error("missing-verb", None, '"-c"')),
    ("docker without run", SOME, line("docker -i --rm acme/db"), error("missing-verb", None, '"run"')),
    ("uv without run", CLAUDE, line("uv main.py", files={"project/main.py": ""}), error("missing-verb", None, '"run"')),
    ("node for npx", CLAUDE, line("node -y demo-mcp"), error("wrong-interpreter", None, "npx")),
    ("the command twice", CLAUDE, line("node node main.js", files={"project/main.js": ""}), error("wrong-interpreter", None, "remove it")),
    ("another language", CLAUDE, line("node main.py", files={"project/main.py": ""}), error("wrong-interpreter", None, "python")),
    ("path for a module", CLAUDE, line("python3 -m /srv/main.py"), error("wrong-interpreter", None, '"-m"')),
    ("path split at a space", CLAUDE, line("node @ROOT/My Notes/main.js", files={"My Notes/main.js": ""}), error("split-path", None, "one argument")),
    ("long dash", SOME, given("\u2014stdio"), error("long-dash", None, "--")),
    ("the Inspector", CLAUDE, line("npx @modelcontextprotocol/inspector demo-server"), warning("inspector", None, "own command")),
    ("mcp dev", CLAUDE, line("uv run --with mcp mcp dev /srv/main.py"), warning("inspector", None, "run in place of dev")),
    ("script with CRLF", SOME, own_script("s", "#!/bin/sh\r\n"), error("missing-interpreter", None, "LF")),
    ("script without #!", CLAUDE, own_script("s.js", "import 'x'\n"), error("missing-interpreter", None, "write node")),
    ("port by a flag", SOME, given("--transport", "sse"), warning("not-stdio", None, "write stdio")),
    ("port by a joined flag", CLAUDE, given("--transport=streamable-http"), warning("not-stdio", None, "write stdio")),
    ("port by a variable", CLAUDE, in_docker("MCP_TRANSPORT", "http"), warning("not-stdio", "MCP_TRANSPORT", "write stdio")),
    ("port in the script", CLAUDE, serving('# mcp.run()\nmcp.run(transport="sse")\n'), warning("not-stdio", None, "in the script")),
    ("npm install left out", SOME, node_script(), warning("missing-module", None, "npm install in @ROOT/home/notes", "zod")),
    ("Edge and no Chrome", CLAUDE, on_windows("npx @playwright/mcp", EDGE), warning("missing-browser", None, "--browser", "Application/msedge" if WINDOWS else "Application/msedge.exe")),
    ("no browser at all", CLAUDE, on_windows("npx chrome-devtools-mcp"), note("missing-browser", None, "--executablePath")),
    *((f"URL as {text}", CLAUDE, env("WIKI_URL", f"{text}wiki.example.com"), warning("malformed-url", "WIKI_URL", "once")) for text in ["https:/", "https//", "https://https://"]),
    ("offline with an empty cache", CLAUDE, line("uvx --offline demo-mcp"), warning("no-download", None, "remove --offline")),
    ("folder under the app's full name", "claude-desktop", setup(files={"home/.config/Claude Desktop/claude_desktop_config.json": SERVERS}), warning("wrong-location", None, "Claude/")),
    ("optional key left empty", CLAUDE, setup(local("npx -y tavily-mcp", env={"TAVILY_API_KEY": "${TAVILY_API_KEY:-}"})), note("unmet-need", "TAVILY_API_KEY", "")),
    ("needed key left empty", CLAUDE, setup(local("npx -y exa-mcp-server", env={"EXA_API_KEY": "${EXA_API_KEY:-}"})), warning("empty", "EXA_API_KEY", "export")),
    ("command line that ends in a space", CLAUDE, setup({"command": "uv run notes.py "}), error("command-line", None, "only the program")),
    ("any script on Node 14", CLAUDE, on_node("14.21.3", "--no-warnings", "@ROOT/home/s.ts"), warning("old-runtime", None, "Node 18", "14.21.3")),
    *((f"{word} for a command", "cursor", line(f"{word} {SSE}", exported={"PATH": "@ROOT/bin"}), error("command-not-found", None, "remote entry", "the transport")) for word in ["sse", "http"]),
    ("URL for a command", "claude-code codex", setup({"command": URL}), error("command-not-found", None, "address in url")),
    ("URL for an app's command", "claude-desktop", setup({"command": URL}), error("command-not-found", None, "mcp-remote")),
    ("entry for a file", "cursor", setup(files={"home/.cursor/mcp.json": local(name="notes")}), error("wrong-table", None, "inside mcpServers")),
    ("the app's file name", CLAUDE, setup(files={"home/.claude/claude_desktop_config.json": SERVERS}), warning("wrong-location", None, ".claude.json")),
    ("module of another environment", SOME, in_venv({}), warning("missing-module", None, "that Python's pip", "notes_mcp")),
    ("module of no installation", CLAUDE, line("@ROOT/home/py/bin/python3 -m notes_mcp", files=PYTHON), warning("missing-module", None, "pip")),
    ("script of a virtual environment", SOME, python_script('"""Notes."""\nimport os, pip\nfrom mcp.server import Server\n'), warning("missing-module", None, ".venv/bin/python", '"mcp"')),
    ("script saved on Windows", CLAUDE, python_script("\ufeffimport os\r\nimport mcp\r\n"), warning("missing-module", None, ".venv/bin/python", '"mcp"')),
    ("kubectl elsewhere", CLAUDE, setup(local("npx -y mcp-server-kubernetes", env={"PATH": "@ROOT/bin"}), exported={"PATH": "@ROOT/bin"}, files={"home/.local/bin/kubectl": ""}), warning("missing-program", None, ".local/bin", "kubectl")),
    ("npm given a script", CLAUDE, line("npm node build/index.js", files={"bin/npm": ""}), error("wrong-runner", None, "write node")),
    ("bridge given to uvx", SOME, line(f"uvx mcp-remote {URL}"), warning("wrong-runner", None, "write npx")),
    ("one level too deep", "claude-code codex", setup({"notes": local()}), error("invalid-entry", None, "move what notes holds up")),
    ("env under options", "claude-code cursor", setup(local(options={"env": {"REGION": "eu"}})), warning("misplaced-key", None, "move its env up", "REGION")),
    ("slip in a file's name", "gemini-cli", setup(files={"home/.gemini/setting.json": SERVERS}), warning("wrong-location", None, "settings.json")),
    ("ending twice", "cursor", setup(files={"home/.cursor/mcp.json.json": SERVERS}), warning("wrong-location", None, "mcp.json")),
    ("space in the URL", SOME, setup(remote("https://wiki.example.com/ mcp")), warning("malformed-url", None, "remove the space")),
    ("space in a bridge's URL", CLAUDE, line("npx mcp-remote", "https://wiki.example.com /mcp"), warning("malformed-url", None, "remove the space")),
    *((f"TypeScript on Node {release}", CLAUDE, on_node(release, "@ROOT/home/s.ts"), warning("old-runtime", None, "npx tsx", release)) for release in ("20.19.2", "22.17.0", "23.5.0")),
    ("not a dependency", CLAUDE, line("uv run mcp-server-fetch", files=PROJECT), warning("outside-project", None, "uv add mcp-server-fetch")),
    ("similar name exported", CLAUDE, env("K", "${ACME_APIKEY}", exported={"ACME_API_KEY": TOKEN}), error("unset", "ACME_APIKEY", "if ACME_API_KEY is meant", "a similar name is set")),
    ("beside a required name", SOME, env("ACME_REGOIN", "eu", files=requiring("ACME_REGION")), error("misspelt", "ACME_REGION", "rename it to ACME_REGION")),
    ("beside -e", SOME, setup(local("docker run -i -e ACME_REGION acme/db", env={"ACMEREGION": "eu"})), error("misspelt", "ACME_REGION", "rename")),
    ("no-break space", SOME, env("REGION\xa0", "eu"), error("misspelt", "REGION", "again", "ends in a no-break space")),
    ("zero-width space", CLAUDE, env("REG\u200bION", "eu"), error("misspelt", "REGION", "again", "invisible")),
    ("British header", "claude-code vscode", header("Bearer @{T}", "Authorisation"), warning("misspelt", None, "Authorization")),
    ("Authentication", CLAUDE, header("Bearer @{T}", "Authentication"), warning("misspelt", None, "Authorization")),
    ("bridge's header", CLAUDE, line(f"npx mcp-remote {URL} --header", "Autorization:Bearer ${T}", exported={"T": TOKEN}), warning("misspelt", None, "Authorization")),
    ("table of the settings", CLAUDE, setup(files=requiring("K", "tavilly") | {"project/.mcp.json": {"mcpServers": {"tavily": local()}}}), warning("misspelt", None, "rename it to tavily")),
    ("key with a space", "claude-code codex", setup({"command ": "npx"}), error("invalid-entry", None, "rename it to command", "ends in a space")),
    ("misspelt command", "claude-code codex", setup({"comand": "npx"}), error("invalid-entry", None, "rename it to command")),
    ("misspelt args", CLAUDE, setup({"command": "node", "agrs": ["x"]}), error("wrong-key", None, "rename agrs to args")),
    ("env with a space", CLAUDE, setup(local(**{"env ": {"REGION": "eu"}})), error("wrong-key", "REGION", "env", "ends in a space")),
    ("credential in the entry", CLAUDE, setup(remote(apiKey="${T}")), warning("misplaced-key", None, "Bearer ${S_TOKEN}", "apiKey")),
    ("variable in the entry", SOME, setup(local(ACME_REGION="eu")), warning("misplaced-key", None, "move it into env")),
    ("misspelt table", CLAUDE, setup(files={"project/.mcp.json": {"mcpSevers": {"s": local()}}}), error("wrong-table", None, "rename mcpSevers to mcpServers")),
    ("only a timeout", "codex", setup({"startup_timeout_sec": 45}), error("invalid-entry", None, "remove the entry")),
    ("uvx -y", SOME, line("uvx -y demo-mcp"), error("unknown-option", None, "remove it")),
    ("uvx run", CLAUDE, line("uvx run demo-mcp"), error("wrong-runner", None, 'remove "run"')),
    ("uv run slip", CLAUDE, line("uv run --frozn python"), warning("unknown-option", None, "--frozen")),
    ("option before the package", CLAUDE, line("npx -y --port=3 @upstash/context7-mcp"), warning("unknown-option", None, "move it after")),
    ("no package", CLAUDE, line("npx -y"), error("no-package", None, "package")),
    ("uv for uvx", CLAUDE, line("uv demo-mcp"), error("wrong-runner", None, "uvx")),
    ("uv run outside a project", "claude-code claude-desktop", line("uv run notes-server"), warning("outside-project", None, "--directory")),
    ("uv run slip in a script", CLAUDE, line("uv run notes_server", files=PROJECT), warning("outside-project", None, "write notes-server")),
    ("uv run lost file", CLAUDE, line("uv --directory @ROOT/home run main.py"), warning("outside-project", None, "correct the path")),
    ("npx may not install", CLAUDE, line("npx --no-install demo-mcp"), warning("no-download", None, "install it")),
    ("plain http", CLAUDE, line("npx mcp-remote http://wiki.internal/mcp"), error("bridge-http", None, "--allow-http")),
    ("URL comes second", CLAUDE, line(f"npx mcp-remote --debug {URL}"), error("bridge-url", None, "right after")),
    ("proxy's spelling", CLAUDE, line(f"uvx mcp-proxy --transport streamable-http {URL}"), error("bridge-transport", None, "streamablehttp")),
    ("no -i", SOME, line("docker run --rm acme/db"), error("container-stdio", None, '"-i"')),
    ("-i after the image", CLAUDE, line("podman run acme/db -i"), error("container-stdio", None, '"-i"')),
    ("exec without -i", CLAUDE, line("docker exec db serve"), error("container-stdio", None, '"exec"')),
    ("-it", SOME, line("docker run -it acme/db"), error("container-stdio", None, "remove -t")),
    ("-d", CLAUDE, line("docker run -d acme/db"), error("container-stdio", None, "remove -d")),
    ("localhost URL", SOME, in_docker("ES_URL", "http://localhost:9200"), warning("container-localhost", "ES_URL", "--network=host")),
    ("localhost as a host", CLAUDE, in_docker("PGHOST", "127.0.0.1", platform="macos"), warning("container-localhost", "PGHOST", "host.docker.internal")),
    ("localhost argument", CLAUDE, line("docker run -i acme/db postgres://localhost/shop"), warning("container-localhost", None, "host.docker.internal")),
    ("http for /sse", "claude-code gemini-cli", setup(remote(SSE)), warning("url-transport", None, '"sse"')),
    ("no SSE at all", "codex", setup(remote(SSE)), warning("url-transport", None, "no SSE transport")),
    ("sse for /mcp", CLAUDE, setup(remote(type="sse")), warning("url-transport", None, '"http"')),
    ("proxy's default", CLAUDE, line(f"uvx mcp-proxy {URL}"), warning("url-transport", None, "streamablehttp")),
    ("gateway's flag", CLAUDE, line(f"npx supergateway --sse {URL}"), warning("url-transport", None, "--streamableHttp")),
    ("option and value", SOME, given("--port 9222"), warning("joined-arguments", None, "item of its own")),
    ("package and option", CLAUDE, line("npx -y", "demo-mcp --stdio"), warning("joined-arguments", None, "item of its own")),
    ("runner's option", CLAUDE, line("uvx", "--from demo demo-mcp"), warning("joined-arguments", None, "item of its own")),
    ("assignment as the command", CLAUDE, line("REGION=eu npx demo-mcp"), error("no-shell", None, "set the variables in env")),
    ("env and more in command", CLAUDE, setup({"command": "env REGION=eu npx demo-mcp"}), error("command-line", None, "set the variables in env")),
    ("missing config", SOME, given("--config=@ROOT/home/no.json"), warning("missing-path", None, "correct the path")),
    ("missing key file", CLAUDE, env("GOOGLE_APPLICATION_CREDENTIALS", "@ROOT/home/acount.json", files={"home/account.json": "{}"}), warning("missing-path", "GOOGLE_APPLICATION_CREDENTIALS", "correct", "account.json does exist")),
    ("missing directory", CLAUDE, line("uv --directory @ROOT/gone run notes-server"), warning("missing-path", None, "correct the path")),
    ("missing mount", CLAUDE, line("docker run -i --mount type=bind,src=@ROOT/gone,dst=/a acme/db"), warning("missing-path", None, "correct the path")),
    ("tab and newline", SOME, given("C:\tools\new"), error("lost-backslash", None, "double each backslash")),
    ("# in a password", CLAUDE, exported("DB_URL", f"postgres://app:{TOKEN}#1@db/shop"), warning("url-password", "DB_URL", "%23")),
    ("@ in a password", CLAUDE, exported("DB_URL", f"mysql://app:a@{TOKEN}@db:3306/shop"), warning("url-password", "DB_URL", "%40")),
    ("broken JSON", SOME, env("FILTER", '{"a": 1,}'), warning("broken-json", "FILTER", "JSON")),
    ("JSON in single quotes", CLAUDE, env("EXTRA_HEADERS", "{'a': 'b'}"), warning("broken-json", "EXTRA_HEADERS", "double quotes")),
    ("quoted variable", CLAUDE, exported("API_KEY", f'"{TOKEN}"'), warning("stray-quotes", "API_KEY", "remove the quotes")),
    ("quoted token", CLAUDE, header("Bearer @{T}", token=f"'{TOKEN}'"), warning("stray-quotes", "T", "remove the quotes")),
    ("quoted path", SOME, given('--root="/srv/my files"'), warning("stray-quotes", None, "remove them")),
    ("sample home", SOME, given("/Users/username/Desktop"), warning("stand-in", None, "real value")),
    ("sample home on Windows", CLAUDE, given("C:\\Users\\USERNAME\\notes"), warning("stand-in", None, "real value")),
    *((f"stand-in {index}", CLAUDE, env("API_KEY", text), warning("stand-in", "API_KEY", "${API_KEY}"))
      for index, text in enumerate("REMPLACEZ_PAR_VOTRE_TOKEN tu_clave_aqui SEU_TOKEN dein-api-key 你的API密钥".split())),
    ("a name that can be copied", CLAUDE, given("--api-key", "your-key-here"), warning("stand-in", None, "${S_API_KEY}")),
    *((f"scheme {index}", CLAUDE, header(start + "@{T}"), warning("auth-scheme", None, "one space"))
      for index, start in enumerate(["Bearer: ", "Bearer", "Baerer ", "Bearer=", "Authorization: Bearer "])),
    ("bare JWT", CLAUDE, header("@{T}", token=JWT), warning("auth-scheme", None, "write Bearer")),
    ("bare key", CLAUDE, header("@{T}"), note("auth-scheme", None, "write Bearer")),
]
HEALTHY = [
    given("-s", "8080"),
    line("npx -s --scope user demo-mcp"),
    line("npx -y @acme/demo@latest"),
    *(in_venv(NOTES_2 | {f"{SITE}/notes_mcp/{name}": ""}) for name in ["server.py", "server/__init__.py", "server.abi3.so"]),
    in_venv(NOTES_2 | {f"{SITE}/notes_mcp/__init__.py": "import sys\nsys.modules[__name__ + '.server'] = sys\n"}),
    in_venv({f"{SITE}/notes_mcp/other/__init__.py": ""}),
    on_windows("cmd /d /s /C npx demo-mcp"), on_windows("npx @playwright/mcp --browser msedge", EDGE),
    on_windows("npx chrome-devtools-mcp -u http://127.0.0.1:9222", EDGE),
    on_windows("npx @playwright/mcp", EDGE | {"local/Google/Chrome/Application/chrome.exe": ""}),
    line("bash run.sh", files={"project/run.sh": ""}), line("python3 -m notes.py"), given("--title", "\u2014 a note"), line("uvx fastmcp run /srv/main.py"),
    own_script("s.sh", "exec demo-server\n"), own_script("s.js", "#!/usr/bin/env node\n"),
    given("--transport", "stdio"), given("--transport", "sse", "--url", URL), line("npx acme-proxy --transport sse"), env("SMTP_TRANSPORT", "http"),
    *map(serving, ['mcp.run(transport=chosen)\n', 'mcp.run("sse") if remote else mcp.run()\n', 'serve_stdio() if local else mcp.run("sse")\n']),
    node_script({"home/node_modules/zod/package.json": "{}"}), node_script({"home/notes/main.js": "// a bundle\n"}), node_script({"home/notes/.pnp.cjs": ""}),
    line("uvx --offline demo_mcp", files={"home/.cache/uv/wheels-v5/pypi/demo-mcp/1.0": ""}),
    line("uvx --offline demo-mcp", files={"home/.local/share/uv/tools/demo-mcp/pyvenv.cfg": ""}),
    setup(local(), files={"project/.claude/claude_desktop_config.json": SERVERS}),
    setup(local("npx -y tavily-mcp", env={"TAVILY_API_KEY": ""})),
    on_node("16.20.2", "--no-warnings", "@ROOT/home/s.ts"),
    *map(python_script, ["import sys\nsys.path.append('lib')\nimport mcp\n", "try:\n  import mcp\nfinally: pass\n", "import server, mcp\n", "import (\n", "import os\n'\\d'"]),
    setup(local("npx -y mcp-server-kubernetes"), files={"bin/kubectl": ""}),
    in_venv({f"{SITE}/notes_mcp/server.py": ""}), in_venv({"project/notes_mcp.py": ""}), in_venv({}, env={"PYTHONPATH": "/opt/notes"}),
    in_venv({f"{SITE}/_mine.pth": "@ROOT/home/src\n", "home/src/notes_mcp/__init__.py": ""}),
    in_venv({f"{SITE}/__editable___mine_finder.py": "MAPPING = {'notes_mcp': '/opt/mine'}"}),
    in_venv({"home/venv/pyvenv.cfg": "include-system-site-packages = true\n"}), line("python3 -m notes_mcp"),
    line("@ROOT/home/py/bin/python3 -m notes_mcp", files=PYTHON | {"home/.local/lib/python3.12/site-packages/notes_mcp.py": ""}),
    setup(local(windows={"env": {"REGION": "eu"}})),
    setup(remote("https://wiki.example.com/mcp?name=A B")),
    on_node("22.18.0", "@ROOT/home/s.ts"), on_node("23.6.0", "@ROOT/home/s.ts"), on_node("20.19.2", "--import", "tsx", "@ROOT/home/s.ts"),
    line("uv run mcp-server-fetch", files={"project/pyproject.toml": '[project]\ndependencies = ["MCP_Server_Fetch"]\n'}),
    line("uv run mcp-server-fetch", files=PROJECT | {"project/uv.lock": 'name = "mcp-server-fetch"\n'}),
    env("DB2_URL", "x", files=requiring("DB1_URL"), exported={"DB1_URL": "y"}),
    header("Bearer @{T}", "X-Authorization"),
    header("Basic @{T}"), header("Token @{T}"), header("bearer @{T}"), header("Sentry-Bearer @{T}"),
    setup(local(description="x", icon="a.png", tags=["a"], orgs="a", _comment_token="see the wiki", auth="oauth")),
    line("npx --yes --quiet --registry=https://npm.example.com --@acme:registry=https://x.example.com demo-mcp --any"),
    line("npx --y demo-mcp"), line("npx -p demo demo-mcp"),
    line("uvx --python 3.12 -q --from demo demo-mcp -y --directory /gone"),
    line("uv run notes-server", files=PROJECT), line("uv run of-a-dependency", files=PROJECT),
    line("uv run --with demo demo-mcp"), line("uv run python -m demo"), line("uv tool run demo-mcp"),
    line("npx --no-install demo-mcp", files={"project/node_modules/.bin/demo-mcp": ""}),
    line("npx mcp-remote http://localhost:3000/sse"), line("npx mcp-remote http://wiki.internal/mcp --allow-http"),
    line(f"uvx mcp-proxy {SSE}"), line(f"uvx mcp-proxy --transport=streamablehttp {URL}"),
    line(f"uvx mcp-proxy --transport streamablehttp {URL}"),
    setup(remote(SSE, type="sse")), setup(remote("https://sse.example.com/mcp")),
    line("docker run --interactive acme/db -t stdio"), line("docker compose run --rm -T db"), line("docker mcp gateway run"),
    line("docker run -i --tty=false acme/db --host 127.0.0.1"),
    in_docker("ES_URL", "http://localhost:9200", "--network", "host"),
    in_docker("BASE_URL", "http://localhost:8080", "-p", "8080:80"),
    in_docker("OAUTH_REDIRECT_URI", "http://localhost:8080/back"), in_docker("MCP_HOST", "127.0.0.1"),
    in_docker("ES_URL", "http://localhost.example.com"),
    in_docker("DATABASE_URI", "postgres://localhost/shop", image="crystaldba/postgres-mcp"),
    given("--chrome-args", "--headless --no-sandbox"), given("--name=My Server"), given("My Server"),
    line("sh -c", "npx demo-mcp --port 1"), line("uvx --from", "demo @ git+https://example.com/demo", "demo-mcp"),
    given("--db-path", "@ROOT/new.db", "--log-file", "@ROOT/new.log", "--config", "strict"),
    given("--config", "a.json", files={"project/a.json": "{}"}), line("docker run -i acme/db --config /etc/db.json"),
    *(env("DB_URL", text) for text in ["http://host:8080/a?to=b@c.d", "https://example.com/@scope/x", "git+ssh://git@host:a/b@v1", "http://[::1]:80/a@b"]),
    *(exported("DB_URL", text) for text in ["postgres://a:b%23c@db/shop?user=x@y", "mongodb://a:b@one:1,two:2/shop"]),
    *(env("SETTING", text) for text in ['{"a": [1]}', '"Mixed Case"', "[a-z]+", "{name}", "one:\ntwo", "C:\\tools\\new", "su_casa"]),
    given("/home/user/notes"),
]
# fmt: on


@pytest.mark.parametrize(("name", "situation", "expected"), for_each_client(FAULTS))
def test_a_fault_gives_one_finding(scratch, name, situation, expected):
    expected.assert_only(situation.check(scratch, name), scratch, name)


@pytest.mark.parametrize("situation", HEALTHY)
def test_a_healthy_form_is_silent(scratch, situation):
    assert raised(situation.check(scratch, CLAUDE)) == []


@pytest.mark.parametrize("name", ["vscode", "opencode", "cursor"])
def test_a_client_that_tries_both_transports_is_let_be(scratch, name):
    assert raised(setup(remote(SSE)).check(scratch, name)) == []


def test_a_host_that_is_asked_for_leaves_the_scheme_whole(scratch):
    inputs = [{"id": "host", "type": "promptString", "description": "Host"}]
    assert (
        raised(setup(remote("https://${input:host}/api/mcp"), beside={"inputs": inputs}).check(scratch, "vscode")) == []
    )


def test_a_module_that_comes_with_pypy_is_not_missed(scratch):
    files = {"home/venv/bin/python": "#!/bin/sh\n", "home/venv/pyvenv.cfg": "", "home/server.py": "import cffi\n"}
    files["home/venv/lib/pypy3.11/site-packages/pip/__init__.py"] = ""
    one = setup(local("@ROOT/home/venv/bin/python @ROOT/home/server.py"), files=files)
    assert raised(one.check(scratch, CLAUDE)) == []


def test_a_like_file_beside_the_right_one_is_a_backup(scratch):
    assert raised(setup(local(), files={"home/.gemini/_settings.json": SERVERS}).check(scratch, "gemini-cli")) == []


def test_the_servers_that_vs_code_moves_by_itself_are_not_lost(scratch):
    settings = {"mcp": {"servers": {"a": local()}}, "amp.mcpServers": {"b": local()}}
    assert setup(files={"home/.config/Code/User/settings.json": settings}).check(scratch, "vscode") == []


@pytest.mark.parametrize("password", [f"{TOKEN}#k4t9w2", f"k4t9w2@{TOKEN}", f"k4t9w2/{TOKEN}"])
def test_a_malformed_password_is_not_shown(scratch, password):
    given(f"postgres://app:{password}@db/shop").write(scratch, CLAUDE)
    shown = scratch.call("check").stdout + scratch.call("check", "--diff").stdout
    assert "url-password" in shown
    assert TOKEN not in shown
    assert "k4t9w2" not in shown


def test_a_digit_starts_no_word_in_a_suggested_name(scratch):
    scratch.servers(n8n={"type": "http", **remote(headers={"Authorization": f"Bearer {TOKEN}"})})
    assert "N8N_TOKEN" in scratch.call("check", "--client", CLAUDE).stdout


@pytest.mark.parametrize(
    ("config", "cwd", "project"),
    [
        ("/p/.mcp.json", "/p", "/p"),
        ("/p/.cursor/mcp.json", "/p", "/p"),
        ("/p/.kiro/settings/mcp.json", "/p", "/p"),
        ("/p/.claude/agents/team/db.md", "/", "/p"),
        ("/h/.dotfiles/.mcp.json", "/p", "/h/.dotfiles"),
        ("/h/.work/p/opencode.json", "/h/.work/p", "/h/.work/p"),
    ],
)
def test_the_project_that_a_config_belongs_to(config, cwd, project):
    assert mcpenv.Host(environ={}, cwd=cwd, files={}, platform="linux").project_of(config) == project


@pytest.mark.parametrize(("exempt", "rules"), [("localhost", ["proxied-loopback"]), ("127.0.0.1", [])])
def test_the_python_sdk_sends_loopback_to_the_proxy(scratch, exempt, rules):
    host = scratch.host({"ALL_PROXY": "http://proxy.example.com:3128", "NO_PROXY": exempt})
    config = {"mcpServers": {"s": remote("http://127.0.0.1:8000/mcp")}}
    assert [found.rule for found in raised(mcpenv.check(config, clients="python-sdk", host=host))] == rules
