"""What `check`, `--fix` and `explain` say about a server behind a wrapper."""

import json
import shlex

import pytest

import mcpenv
from tests.rules.setups import CLIENTS, TOKEN, error, local, note, raised, setup, warning
from tests.wrappers.support import predicted

PROGRAMS = """timeout nice direnv mise doppler infisical varlock ssh sudo kubectl env-cmd bun deno tsx dotenvx xvfb-run
    nix-shell flock supergateway bws sops npm dotenv secret-tool pwsh fish"""
BUS = {"DBUS_SESSION_BUS_ADDRESS": "unix:path=/run/user/1000/bus"}
REQUIRED = {"project/mcpenv.toml": '[servers.s]\nrequire = ["API_TOKEN"]\n'}


def case(line, env=None, *, files=None, **options):
    words = shlex.split(line) if isinstance(line, str) else line
    programs = {f"bin/{name}": "#!/bin/sh\n" for name in PROGRAMS.split()}
    entry = local(words[0], *words[1:], **({"env": env} if env else {}))
    return setup(entry, files=programs | (files or {}), **options)


def faults(findings):
    return [finding for finding in findings if finding.rule != "approval"]


def fixed(scratch, one, client, *flags):
    """The config's text before and after `--fix`."""
    one.write(scratch, client)
    path = scratch.home / CLIENTS[client].user_file
    before = path.read_text()
    scratch.call("check", "--client", client, "--platform", "linux", "--fix", *flags, env=one.exported)
    return before, path.read_text()


def answer(scratch, one, client, name):
    one.write(scratch, client)
    result = scratch.call(
        "explain", "s", name, "--client", client, "--platform", "linux", "--format", "json", env=one.exported
    )
    (server,) = json.loads(result.stdout)["servers"]
    return server["variable"]


@pytest.mark.parametrize("client", ["claude-code", "vscode", "codex"])
@pytest.mark.parametrize(
    ("line", "env"),
    [
        ("docker run -i img sh -c 'PATH=$PATH:/x srv'", None),
        ("docker run -i img sh -c 'PATH=$PATH:/x srv'", {"PATH": "@ROOT/bin"}),
        ("docker run -i img bash -lc 'cd $HOME && exec srv $JAVA_HOME $NODE_ENV ~/data'", None),
        ("docker run -i --entrypoint sh img -c 'srv $USER $PYTHONPATH $APP_REGION'", None),
        ("docker run -i img /bin/zsh -c 'srv $HOME'", None),
        ("docker run -i img tini -- sh -c 'PATH=$PATH:/x srv'", None),
        ("docker exec -i box sh -c 'PATH=$PATH:/x srv'", None),
        ("kubectl exec -i pod -- sh -c 'PATH=$PATH:/x srv ~/data'", None),
        ("docker run -i img ~/data", None),
        ("podman run -i -w ~ img --root=~/data", None),
        ("docker run -i -e DATA img", {"DATA": "~/data"}),
        ("kubectl exec -i pod -- srv ~/data", None),
        ("ssh -i ~/.ssh/key host srv ~/data $HOME", None),
    ],
)
def test_text_for_another_system_is_left_alone(scratch, client, line, env):
    exported = dict.fromkeys("JAVA_HOME NODE_ENV USER PYTHONPATH APP_REGION".split(), "here")
    one = case(line, env, exported=exported)
    assert raised(one.check(scratch, client)) == []
    before, after = fixed(scratch, one, client, "--unsafe-fixes")
    assert after == before


@pytest.mark.parametrize("word", ["$HOME/data", "${userHome}/data", "${workspaceFolder}/data"])
def test_no_safe_fix_takes_this_machines_folders_into_a_container(scratch, word):
    before, after = fixed(scratch, case(f"docker run -i img {word}", exported={}), "claude-code")
    assert after == before


@pytest.mark.parametrize("client", ["vscode", "claude-code", "codex"])
@pytest.mark.parametrize(
    "line",
    [
        "direnv exec . sh -c SCRIPT",
        "timeout -s KILL 60 sh -c SCRIPT",
        "nice -n 5 bash -c SCRIPT",
        "npx -c SCRIPT",
        "npx -y -p demo-mcp --call SCRIPT",
        "npm exec -c SCRIPT",
        "doppler run --command SCRIPT",
        "doppler run -p app -- sh -c SCRIPT",
        "infisical run --env dev -c SCRIPT",
        "mise exec node@24 -c SCRIPT",
        "varlock run -- sh -c SCRIPT",
        "bws run -- SCRIPT",
        "sops exec-env secrets.yaml SCRIPT",
        "npx -y supergateway --stdio SCRIPT",
        "xvfb-run -a /bin/sh -ec SCRIPT",
        "xvfb-run fish --command SCRIPT",
        "xvfb-run pwsh -NoProfile -Command SCRIPT",
        "nix-shell --run SCRIPT",
        "flock /tmp/lock -c SCRIPT",
    ],
)
def test_a_script_is_for_its_shell_whatever_starts_that(scratch, client, line):
    words = [word.replace("SCRIPT", "demo-server $SITE_NAME ~/data") for word in line.split()]
    one = case(words, {"SITE_NAME": "blue"})
    assert raised(one.check(scratch, client)) == []
    before, after = fixed(scratch, one, client, "--unsafe-fixes")
    assert after == before


@pytest.mark.parametrize(
    "name", ["TENANT_ID", "TENANT_8F3A9C2B7D1E4F60", "tenant-0b9c7e52-41d7-4f0e-9a57-6c1d2e3f4a5b"]
)
@pytest.mark.parametrize("line", ["docker run -i img", "podman exec -i box srv", "podman exec -il srv"])
def test_a_variable_of_any_name_is_taken_into_the_container(scratch, line, name):
    one = case(line, {name: "blue"})
    assert [(found.rule, found.severity) for found in raised(one.check(scratch, "vscode"))] == [
        ("wrapper-drops", "error")
    ]
    _, after = fixed(scratch, one, "vscode", "--unsafe-fixes")
    assert json.loads(after)["servers"]["s"]["args"][:4] == [*line.split()[1:3], "-e", name]
    assert raised(mcpenv.check(clients="vscode", host=scratch.host())) == []


def env_file(text, **options):
    return case("mcpenv run --env-file a.env -- demo-server", files={"project/a.env": text}, **options)


def sourcing(load, shell="dash"):
    files = {"project/.env": "API_TOKEN=a\n", "bin/dash": "#!/bin/sh\n", **REQUIRED}
    return case([shell, "-c", f"set -a; {load} && demo-server"], files=files)


OWN = {"API_TOKEN": "@{MY_TOKEN}"}
HAS = {"exported": {"MY_TOKEN": TOKEN}}
URL = "db://h/d?a=1&b=2"
ON_WINDOWS = {"platform": "windows"}

# A fault, its one finding, and the entry after a person has followed the help line.
FAULTS = [
    (
        case("ssh host srv", OWN, **HAS),
        warning("wrapper-drops", "API_TOKEN", "SendEnv=API_TOKEN"),
        case("ssh -o SendEnv=API_TOKEN host srv", OWN, **HAS),
    ),
    (
        case("ssh -p 22 host 'srv --token $API_TOKEN'", OWN, **HAS),
        warning("wrapper-drops", "API_TOKEN", "SendEnv=API_TOKEN"),
        case("ssh -p 22 host -o 'SendEnv API_*' 'srv --token $API_TOKEN'", OWN, **HAS),
    ),
    (
        case("sudo -u app demo-server", OWN, **HAS),
        warning("wrapper-drops", "API_TOKEN", "--preserve-env=API_TOKEN"),
        case("sudo --preserve-env=API_TOKEN -u app demo-server", OWN, **HAS),
    ),
    (
        case("sudo docker run -i -e API_TOKEN img", exported={"API_TOKEN": TOKEN}),
        warning("wrapper-drops", "API_TOKEN", "--preserve-env=API_TOKEN"),
        case("sudo -E docker run -i -e API_TOKEN img", exported={"API_TOKEN": TOKEN}),
    ),
    (
        case("kubectl -n app exec -i pod -- srv", {**OWN, "KUBECONFIG": "/k", "AWS_PROFILE": "a"}, **HAS),
        error("wrapper-drops", "API_TOKEN", "the pod's own definition"),
        case("kubectl -n app exec -i pod -- srv", {"KUBECONFIG": "/k", "AWS_PROFILE": "a"}),
    ),
    (
        case("docker compose -f c.yml run --rm -T app", OWN, **HAS),
        note("wrapper-drops", "API_TOKEN", '"-e", "API_TOKEN" before the service'),
        case("docker compose -f c.yml run --rm -T -e API_TOKEN app", OWN, **HAS),
    ),
    (
        case("docker run -i img sh -c 'srv $API_TOKEN'", exported={"API_TOKEN": TOKEN}),
        error("wrapper-drops", "API_TOKEN", '"-e", "API_TOKEN"'),
        case("docker run -i -e API_TOKEN img sh -c 'srv $API_TOKEN'", exported={"API_TOKEN": TOKEN}),
    ),
    (
        case("docker run -i -v ~/data:/data img"),
        warning("tilde", None, "for the home folder"),
        case("docker run -i -v @{HOME}/data:/data img"),
    ),
    (sourcing("source .env"), error("failed-source", None, ". ./.env", "has no source"), sourcing(". ./.env")),
    (sourcing(". .env"), error("failed-source", None, ". ./.env", "only on PATH"), sourcing(". ./.env")),
    (
        case(["cmd", "/c", "npx", "srv", URL], **ON_WINDOWS),
        error("altered", None, "mcpenv run --", "the & in args.3"),
        case(["mcpenv", "run", "--", "npx", "srv", URL], **ON_WINDOWS),
    ),
    (
        case(["cmd", "/c", f"npx srv {URL}"], **ON_WINDOWS),
        error("altered", None, "mcpenv run --"),
        case(["cmd", "/c", f'npx srv "{URL}"'], **ON_WINDOWS),
    ),
    (
        case(["cmd", "/c", "npx", "srv", "@{DB_URL}"], exported={"DB_URL": URL}, **ON_WINDOWS),
        error("altered", None, "mcpenv run --"),
        case(["cmd", "/c", "npx", "srv"], {"DB_URL": "@{DB_URL}"}, exported={"DB_URL": URL}, **ON_WINDOWS),
    ),
    (
        env_file("A=1\nDB_PASSWORD=ab#cd\n"),
        warning("altered", "DB_PASSWORD", "single quotes", "a.env:2"),
        env_file("A=1\nDB_PASSWORD='ab#cd'\n"),
    ),
    (env_file("COLOUR=#fff\r\n"), warning("altered", "COLOUR", "single quotes"), env_file("COLOUR='#fff'\r\n")),
    (
        env_file('DATA="C:\\new"\n'),
        warning("altered", "DATA", "single quotes", "line break"),
        env_file("DATA='C:\\new'\n"),
    ),
    (
        case("npx env-cmd -f none.env demo-server"),
        error("bad-env-file", None, "create it", "env-cmd"),
        case("npx env-cmd -f none.env demo-server", files={"project/none.env": "A=1\n"}),
    ),
    (
        case("npx mcp-remote https://h.example/mcp --header-file h.txt"),
        error("bad-env-file", None, "create it", "header file"),
        case("npx mcp-remote https://h.example/mcp --header-file h.txt", files={"project/h.txt": "A: 1\n"}),
    ),
]


@pytest.mark.parametrize(("faulty", "expected", "cured"), FAULTS)
def test_a_fault_has_one_finding_which_its_cure_ends(scratch, faulty, expected, cured):
    expected.assert_only(faulty.check(scratch, "claude-code"), scratch, "claude-code")
    assert faults(cured.check(scratch, "claude-code")) == []


@pytest.mark.parametrize("load", ["source .env", "source  ./.env", ". .env"])
def test_the_fix_for_dash_changes_only_that_command(scratch, load):
    _, after = fixed(scratch, sourcing(load), "claude-code")
    assert json.loads(after)["mcpServers"]["s"]["args"] == ["-c", "set -a; . ./.env && demo-server"]


def test_source_is_no_fault_where_sh_is_bash_and_a_note_where_that_is_unknown(scratch):
    assert faults(sourcing("source ./.env", "sh").check(scratch, "claude-code", platform="macos")) == []
    shared = case(["sh", "-c", "source ./.env && demo-server"], shared=True)
    assert ("failed-source", "note") in [
        (f.rule, f.severity) for f in shared.check(scratch, "claude-code", portable=True)
    ]


@pytest.mark.parametrize(
    "one",
    [
        env_file('A=b # remark\nB=\'a#b\'\nC="a#b"#c\nPEM="-----BEGIN\\nx"\nD=C:\\new\nE= #remark\n'),
        env_file("DB_PASSWORD=ab#cd\n", exported={"DB_PASSWORD": "wins"}),
        env_file("DB_PASSWORD=ab#cd\nDB_PASSWORD=later\n"),
        case(["cmd", "/c", "npx", "srv", "a b&c", "a^&b", "2>&1"], **ON_WINDOWS),
        case(["cmd", "/c", "set A=1&&npx srv"], **ON_WINDOWS),
        case("ssh host srv", {"SSH_AUTH_SOCK": "/s"}),
        case("ssh host 'srv $API_TOKEN'", exported={"API_TOKEN": TOKEN}),
        case("sudo API_TOKEN=@{MY_TOKEN} demo-server", **HAS),
    ],
)
def test_healthy_forms(scratch, one):
    assert faults(one.check(scratch, "claude-code")) == []


@pytest.mark.parametrize(
    ("line", "env", "arrives"),
    [
        ("npx env-cmd -f a.env demo-server", None, True),
        ("env-cmd -e dev demo-server", None, None),
        ("env-cmd -f env.js demo-server", None, None),
        ("bun run s.ts", None, True),
        ("bun run start", None, None),
        ("bun s.ts", {"NODE_ENV": "production"}, None),
        ("deno run -A --env-file=a.env s.ts", None, True),
        ("npx -y tsx --env-file a.env s.ts", None, True),
        ("node -r dotenv/config s.ts", None, True),
        ("node s.ts", {"NODE_OPTIONS": "--require=dotenv/config"}, True),
        ("node -r dotenv/config s.ts dotenv_config_path=a.env", None, None),
        ("uvx demo-mcp", {"UV_ENV_FILE": "a.env"}, True),
        ("npx @dotenvx/dotenvx run -f a.env -- demo-server", None, True),
        ("podman run -i --secret tok,type=env,target=API_TOKEN img", None, True),
        ("podman run -i --secret=API_TOKEN,type=env img", None, True),
        ("direnv exec . demo-server", None, None),
        ("mise run serve", None, None),
        ("sops exec-file a.yaml demo-server", None, None),
    ],
)
def test_a_loader_meets_a_need(scratch, line, env, arrives):
    files = {"project/a.env": "API_TOKEN=a\n", "project/.env": "API_TOKEN=b\n", "project/s.ts": "", **REQUIRED}
    one = case(line, env, files=files)
    assert raised(one.check(scratch, "claude-code")) == []
    assert answer(scratch, one, "claude-code", "API_TOKEN")["arrives"] is arrives


@pytest.mark.parametrize(
    ("line", "arrives"),
    [
        ("ssh host srv", None),
        ("sudo demo-server", None),
        ("docker compose run app", None),
        ("kubectl exec -i pod -- srv", False),
    ],
)
def test_explain_gives_the_cure_where_a_variable_may_stop(scratch, line, arrives):
    found = answer(scratch, case(line, {"SITE": "blue"}), "claude-code", "SITE")
    assert found["arrives"] is arrives
    assert "SITE" in found["help"]


@pytest.mark.parametrize(
    ("line", "exported", "severity"),
    [
        ("mcpenv run --keyring API_TOKEN=site/alice -- demo-server", BUS, "error"),
        ("sh -c 'API_TOKEN=$(secret-tool lookup site a) exec demo-server'", BUS, "error"),
        ("op run -- demo-server", {"OP_SERVICE_ACCOUNT_TOKEN": TOKEN}, "error"),
        ("doppler run -- demo-server", BUS, "warning"),
        ("bws run -- demo-server", {"BWS_ACCESS_TOKEN": TOKEN}, "error"),
    ],
)
def test_a_secret_managers_own_need_is_forwarded(scratch, line, exported, severity):
    (name,) = exported
    one = case(line, exported=exported)
    expected = (error if severity == "error" else warning)("withheld", name, "env_vars")
    expected.assert_only(one.check(scratch, "codex"), scratch, "codex")
    assert f'["{name}"]' in fixed(scratch, one, "codex")[1]
    assert mcpenv.check(clients="codex", host=scratch.host(exported)) == []
    assert faults(one.check(scratch, "claude-code")) == []
    assert case(line).check(scratch, "codex") == []


def test_a_keychain_that_is_out_of_reach_is_no_yes(scratch):
    one = case("mcpenv run --keyring API_TOKEN=site/alice -- demo-server", exported=BUS)
    assert answer(scratch, one, "codex", "API_TOKEN")["arrives"] is None
    assert one.check(scratch, "codex", platform="macos") == []
    assert "DBUS" not in scratch.call("vars", "--client", "codex", env=BUS).stdout


def test_a_token_in_the_entry_is_way_enough(scratch):
    one = case("doppler run -- demo-server", {"DOPPLER_TOKEN": "short"}, exported=BUS)
    assert "withheld" not in [found.rule for found in one.check(scratch, "codex")]


@pytest.mark.parametrize("client", ["codex", "vscode"])
@pytest.mark.parametrize(
    "line",
    [
        "node @ROOT/lib/node_modules/mcp-remote/dist/proxy.js URL --header X-Key:${SITE_KEY}",
        "node @ROOT/mcp-remote/dist/proxy.js --header X-Key:${SITE_KEY} URL",
        "npx -y mcp-remote@latest URL --header-file @ROOT/project/h.txt",
        "npx -p mcp-remote mcp-remote URL --header-file @ROOT/project/h.txt",
    ],
)
def test_mcp_remote_sends_the_header_that_a_server_json_requires(scratch, client, line):
    remote = {"url": "https://{tenant}.example.com/mcp", "headers": [{"name": "X-Key", "isRequired": True}]}
    package = {"identifier": "demo-mcp", "environmentVariables": [{"name": "OTHER", "isRequired": True}]}
    files = {
        "project/mcpenv.toml": '[servers.s]\nserver-json = "server.json"\n',
        "project/server.json": {"remotes": [remote], "packages": [package]},
        "project/h.txt": "X-Key: ${SITE_KEY}\n",
        "lib/node_modules/mcp-remote/dist/proxy.js": "",
        "mcp-remote/dist/proxy.js": "",
    }
    one = case(line.replace("URL", "https://blue.example.com/mcp"), {"SITE_KEY": "1"}, files=files)
    assert raised(one.check(scratch, client)) == []


@pytest.mark.parametrize("script", ["sshpass -p hunter2 srv", "mysql --pwd hunter2", "DB_PASSWORD=hunter2 srv"])
def test_a_scripts_word_is_masked_by_its_neighbours(scratch, script):
    inside = mcpenv.predicting.wrappers.unwrap(predicted(scratch, ["sh", "-c", script]))
    words = [*inside.args, *(value for value in inside.env.values() if value.kind == "config")]
    assert "hunter2" in [word.reveal() for word in words]
    assert not any("hunter2" in str(word.shown) for word in words)
