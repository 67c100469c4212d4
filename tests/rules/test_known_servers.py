"""The rules that rest on the catalogue."""

# ruff: noqa: E501

import json
import os
import re
from pathlib import Path

import pytest

import mcpenv
from scripts import catalogue_index

MEASURED = json.loads((Path(__file__).parents[1] / "cases/measured-servers.json").read_text())
DUMMY = "k4t9w2m7q1z8"
BRAVE, SENTRY, FIGMA = "@brave/brave-search-mcp-server", "@sentry/mcp-server", "figma-developer-mcp"
FILESYSTEM, GITHUB = "@modelcontextprotocol/server-filesystem", "https://api.githubcopilot.com/mcp/"
RULES = "unmet-need unread-name wrong-value not-stdio wrong-package old-runtime".split()


def npx(*args, **env):
    return {"command": "npx", "args": ["-y", *args], "env": env}


def uvx(*args, **env):
    return {"command": "uvx", "args": [*args], "env": env}


def docker(*args, **env):
    return {"command": "docker", "args": ["run", "-i", *args], "env": env}


def findings(scratch, entry, env=None, client="claude-code", **options):
    path = scratch.write("project/servers.json", {"servers" if client == "vscode" else "mcpServers": {"s": entry}})
    found = mcpenv.check(path, clients=client, host=scratch.host(env, **{"platform": "linux"} | options))
    return [one for one in found if one.rule in RULES or (one.severity != "note" and one.rule != "secret-exposed")]


def verdicts(*args, **options):
    return [f"{found.severity} {found.rule}" for found in findings(*args, **options)]


def words(found):
    return " ".join([found.message, found.help, *found.notes])


def test_all_measured_servers_are_there():
    assert (len(MEASURED), sum(bool(server["required"]) for server in MEASURED.values())) == (21, 17)


@pytest.mark.parametrize("name", MEASURED)
def test_a_measured_server_with_nothing_set(scratch, name):
    found, required = findings(scratch, MEASURED[name]["launch"]), MEASURED[name]["required"]
    assert bool(found) == bool(required)
    said = " ".join(words(one) for one in found if one.severity != "note")
    # The needs of Atlassian's server hang on which address is given, so only the first can be named.
    for need in required[:1] if name == "mcp-atlassian" else required:
        assert any(variable in said for variable in re.findall(r"[A-Z]+_[A-Z_]+", json.dumps(need)))


@pytest.mark.parametrize("client", ["claude-code", "cursor", "vscode", "gemini-cli"])
def test_every_example_is_healthy(scratch, client):
    places = {"{folder}": str(scratch.project), "{file}": str(scratch.write("project/settings.json", "{}"))}
    entries = {}
    for entry in catalogue_index.entries():
        for number, example in enumerate(form.example for form in entry.forms if form.example):
            if example.url and client == "gemini-cli":
                launch = {"httpUrl": example.url, "headers": example.headers}
            elif example.url:
                launch = {"type": entry.forms[number].transport, "url": example.url, "headers": example.headers}
            else:
                launch = {"command": example.command, "args": example.args, "env": example.env}
                scratch.write(f"bin/{example.command}", "#!/bin/sh\n")
            entries[f"{entry.name}-{number}"] = launch
    text = json.dumps({"servers" if client == "vscode" else "mcpServers": entries})
    text = re.sub("{folder}|{file}", lambda found: scratch.as_posix(places[found[0]]), text)
    path = scratch.write("project/servers.json", text)
    host = scratch.host(platform="linux")
    assert len(mcpenv.predict(client, configs=path, host=host).servers) == len(entries) > 100
    found = mcpenv.check(path, clients=client, host=host, ignore=["secret-exposed"])
    assert [one.message for one in found if one.severity != "note"] == []


# fmt: off
CASES = {
    "no key": (npx(BRAVE), "error unmet-need"),
    "the key as a flag": (npx(BRAVE, "--brave-api-key", DUMMY), None),
    "the flag in another spelling": (npx(BRAVE, f"--braveApiKey={DUMMY}"), "note unmet-need"),
    "behind a shell": ({"command": "sh", "args": ["-c", f"exec npx -y {BRAVE}"]}, "error unmet-need"),
    "set by a wrapper": ({"command": "env", "args": [f"BRAVE_API_KEY={DUMMY}", "npx", BRAVE]}, None),
    "an older release": (npx(f"{BRAVE}@1.0.0"), "note unmet-need"),
    "a newer release": (npx(f"{BRAVE}@99.0.0"), "error unmet-need"),
    "only calls fail": (npx("exa-mcp-server"), "warning unmet-need"),
    "a keyless mode": (npx("tavily-mcp"), None),
    "an unset placeholder is the fault": (npx(BRAVE, BRAVE_API_KEY="${NONE}"), "error unset"),
    "a hosted server": ({"type": "http", "url": GITHUB}, "warning unmet-need"),
    "behind a bridge": (npx("mcp-remote", GITHUB), "warning unmet-need"),
    "a bridge with the header": (npx("mcp-remote", GITHUB, "--header", f"Authorization: Bearer {DUMMY}"), None),
    "a header from a helper": ({"type": "http", "url": GITHUB, "headersHelper": "npx token"}, "note unmet-need"),
    "a display that nobody has": (npx("@executeautomation/playwright-mcp-server"), None),
    "another program in an image": (docker("--entrypoint", "other", "mcp/slack"), None),
    "a mistaken name": (npx(SENTRY, SENTRY_AUTH_TOKEN=DUMMY), "error unread-name"),
    "a slip": (npx(BRAVE, BRAVE_APIKEY=DUMMY), "error unread-name"),
    "a name without its owner": (npx(BRAVE, API_KEY=DUMMY), "error unread-name"),
    "a name for an optional key": (npx("tavily-mcp", TAVILY_TOKEN=DUMMY), "warning unread-name"),
    "both names": (npx(SENTRY, SENTRY_AUTH_TOKEN=DUMMY, SENTRY_ACCESS_TOKEN=DUMMY), None),
    "an alternative is given": (npx(FIGMA, "--stdio", FIGMA_TOKEN=DUMMY, FIGMA_OAUTH_TOKEN=DUMMY), None),
    "another service's key": (npx("tavily-mcp", OPENAI_API_KEY=DUMMY, HTTPS_PROXY="http://proxy:1"), None),
    "a variable for an argument": (npx("@modelcontextprotocol/server-postgres", DATABASE_URL="postgres://db/a"), "error unread-name"),
    "the wrong kind of token": (npx("@stripe/mcp", f"--api-key=pk_{DUMMY}"), "error wrong-value"),
    "an unknown kind of token": (npx("@stripe/mcp", STRIPE_SECRET_KEY=DUMMY), "warning wrong-value"),
    "a URL without a scheme": (npx("n8n-mcp", N8N_API_URL="n8n.corp.internal", N8N_API_KEY=DUMMY), "warning wrong-value"),
    "a folder that is not there": (npx(FILESYSTEM, ".", "no/such/folder"), "warning wrong-value"),
    "a folder in a container": (docker("mcp/filesystem", "/projects"), None),
    "no flag for stdio": (npx(FIGMA, FIGMA_API_KEY=DUMMY), "error not-stdio"),
    "stdio by a variable": (npx(FIGMA, FIGMA_API_KEY=DUMMY, NODE_ENV="cli"), None),
    "a port is asked for": (npx("@playwright/mcp", "--port", "8931"), "error not-stdio"),
    "an image's default": (docker("ghcr.io/github/github-mcp-server"), None),
    "an argument replaces that default": (docker("ghcr.io/github/github-mcp-server", "--read-only"), "warning not-stdio"),
    "a misspelt package": (npx("@modelcontextprotocol/server-filesytem"), "warning wrong-package"),
    "a scope without its sign": (npx("upstash/context7-mcp"), "warning wrong-package"),
    "words in another order": (npx("mcp-tavily"), "note wrong-package"),
    "a Python package for npx": (npx("mcp-server-fetch"), "warning wrong-package"),
    "a Node package for uvx": (uvx(f"{FILESYSTEM}@latest"), "warning wrong-package"),
    "a former address": ({"type": "sse", "url": "https://mcp.sentry.dev/sse"}, "warning wrong-package"),
    "an unknown package": (npx("@acme/orders-mcp"), None),
    "an old Python": (uvx("--python=3.9", "mcp-server-time"), "warning old-runtime"),
}
# fmt: on


@pytest.mark.parametrize("case", CASES)
def test_one_fault_gives_one_finding(scratch, case):
    entry, verdict = CASES[case]
    found = findings(scratch, entry)
    assert [f"{one.severity} {one.rule}" for one in found] == ([verdict] if verdict else [])
    assert not any(DUMMY in words(one) for one in found)


def test_alternatives_are_offered_as_such_with_where_to_get_the_token(scratch):
    (found,) = findings(scratch, npx(FIGMA, "--stdio"))
    assert "FIGMA_OAUTH_TOKEN" not in found.message + found.help
    assert "it also accepts --figma-api-key, or FIGMA_OAUTH_TOKEN" in found.notes
    assert "get it at https://" in words(found)


def test_the_alternative_that_the_user_has_is_followed(scratch):
    (found,) = findings(scratch, npx(FIGMA, "--stdio"), {"FIGMA_OAUTH_TOKEN": DUMMY}, client="gemini-cli")
    assert found.variable == "FIGMA_OAUTH_TOKEN"


@pytest.mark.parametrize("token", ["", f"{DUMMY} ", "${NONE}"])
def test_a_fault_in_one_variable_does_not_hide_that_another_is_missing(scratch, token):
    found = findings(scratch, npx("@modelcontextprotocol/server-slack", SLACK_BOT_TOKEN=token))
    assert len(found) == 2
    assert [one.variable for one in found if one.rule == "unmet-need"] == ["SLACK_TEAM_ID"]


def test_a_saved_login_lowers_it(scratch):
    scratch.write("home/.sentry/mcp.json", "{}")
    assert verdicts(scratch, npx(SENTRY)) == ["note unmet-need"]


@pytest.mark.parametrize(("text", "severity"), [("BRAVE_API_KEY=x\n", "note"), ("OTHER=x\n", "error")])
def test_the_servers_own_env_file_lowers_it(scratch, text, severity):
    scratch.write("project/.env", text)
    assert verdicts(scratch, npx(BRAVE)) == [f"{severity} unmet-need"]


def test_without_an_environment_only_what_cannot_be_inherited_is_a_fault(scratch):
    assert verdicts(scratch, npx("@perplexity-ai/mcp-server"), portable=True) == []
    assert verdicts(scratch, uvx("redis-mcp-server"), portable=True) == []
    assert verdicts(scratch, docker("mcp/slack"), portable=True) == ["error unmet-need"]


def test_a_client_that_can_log_in_needs_no_token(scratch):
    assert verdicts(scratch, {"type": "http", "url": GITHUB}, client="vscode") == []


def test_a_teams_entry_counts(scratch):
    scratch.write("project/mcpenv.toml", 'catalogue = ["orders.toml"]\n')
    entry = 'format = 1\nreads = ["ORDERS_KEY"]\n[[forms]]\nnpm = "orders"\n[[needs]]\nall_of = ["ORDERS_KEY"]\n'
    scratch.write("project/orders.toml", entry + 'missing = "exit"\n')
    assert verdicts(scratch, npx("orders")) == ["warning unmet-need"]
    scratch.write("project/orders.toml", entry + 'missing = "exits"\n')
    result = scratch.call("check", "servers.json")
    assert (result.returncode, "orders.toml:7" in result.stderr) == (2, True)


@pytest.mark.parametrize(("node", "verdict"), [("18.20.4", ["warning"]), ("22.1.0", ["note"]), ("24.0.0", [])])
def test_npx_runs_on_the_first_node_of_the_path(scratch, node, verdict):
    folder = scratch.write(f"home/.nvm/versions/node/v{node}/bin/node", "").parent
    (scratch.bin / "node.exe").unlink(missing_ok=True)  # Windows' npx prefers the one beside it
    env = {"PATH": f"{folder}{os.pathsep}{scratch.bin}", "SENTRY_ACCESS_TOKEN": DUMMY}
    assert verdicts(scratch, npx(SENTRY), env) == [f"{severity} old-runtime" for severity in verdict]


def test_the_json_says_whose_needs_are_known(scratch):
    scratch.servers(known=npx("tavily-mcp"), other=npx("@acme/orders-mcp"))
    needs = json.loads(scratch.call("check", "--format", "json").stdout)["needs"]
    assert needs == {"known": 1, "total": 2, "unknown": [{"client": "claude-code", "server": "other"}]}


@pytest.mark.parametrize("options", [[], ["--no-env"]])
def test_vars_lists_one_alternative_of_each_need(scratch, options):
    scratch.servers(
        a=npx(FIGMA, "--stdio"), b=npx(BRAVE, "--brave-api-key", "${KEY}"), c=npx(SENTRY), d=npx("tavily-mcp")
    )
    listed = json.loads(scratch.call("vars", "--format", "json", *options).stdout)["variables"]
    assert [variable["name"] for variable in listed] == ["FIGMA_API_KEY", "KEY", "SENTRY_ACCESS_TOKEN"]


def test_explain_shows_the_needs(scratch):
    scratch.servers(s=npx(SENTRY))
    assert re.search("needs +SENTRY_ACCESS_TOKEN +missing, so it exits at start", scratch.call("explain").stdout)
    (server,) = json.loads(scratch.call("explain", "--format", "json").stdout)["servers"]
    assert [need["met"] for need in server["catalogue"]["needs"]] == [False]
    answer = scratch.call("explain", "s", "SENTRY_AUTH_TOKEN", env={"SENTRY_AUTH_TOKEN": DUMMY}).stdout
    assert "does not read this name; it reads SENTRY_ACCESS_TOKEN" in answer


def test_add_passes_on_a_need_that_the_user_has_and_names_one_that_is_missing(scratch):
    add = ["add", "--client", "codex", "--scope", "user", "--replace", "s", "--", "npx", "-y", BRAVE]
    result = scratch.call(*add)
    assert (result.returncode, "BRAVE_API_KEY" in result.stdout + result.stderr) == (1, True)
    assert scratch.call(*add, env={"BRAVE_API_KEY": DUMMY}).returncode == 0
    assert 'env_vars = ["BRAVE_API_KEY"]' in (scratch.home / ".codex/config.toml").read_text()


@pytest.mark.parametrize("name", ["Logging:LogLevel", "https://a.test", "${env:KEY}", ":", "arg:x", "header:"])
def test_a_variable_with_a_colon_in_its_name_is_no_input(scratch, name):
    found = findings(scratch, npx(BRAVE, BRAVE_API_KEY=DUMMY, **{name: "debug"}))
    assert [one.rule for one in found if one.rule in RULES] == []


@pytest.mark.parametrize("portable", [False, True])
@pytest.mark.parametrize("env", [{}, {"BRAVE_MCP_TRANSPORT": "stdio"}, {"BRAVE_MCP_TRANSPORT": "http"}])
def test_a_transport_flag_overrides_its_variable(scratch, env, portable):
    (found,) = findings(scratch, npx(BRAVE, "--transport", "http", BRAVE_API_KEY=DUMMY, **env), portable=portable)
    assert (found.rule, found.field) == ("not-stdio", "args.3")
    assert found.help.startswith("change --transport to stdio,")
    assert verdicts(scratch, npx(BRAVE, "--transport", "stdio", BRAVE_API_KEY=DUMMY, **env), portable=portable) == []


def test_a_flag_for_stdio_overrides_an_exported_port(scratch):
    entry = npx("@bytebase/dbhub", "--demo", "--transport", "stdio")
    assert verdicts(scratch, entry, {"TRANSPORT": "http"}) == []


@pytest.mark.parametrize(
    "entry",
    [npx(BRAVE, "--transport", "http"), npx(BRAVE, "--transport=http"), npx(BRAVE, BRAVE_MCP_TRANSPORT="http")],
)
def test_a_chosen_port_is_changed_to_stdio_only_by_an_unsafe_fix(scratch, entry):
    path = scratch.servers(s=entry)
    before = path.read_text()
    scratch.call("check", "--fix", env={"BRAVE_API_KEY": DUMMY})
    assert path.read_text() == before
    assert scratch.call("check", "--fix", "--unsafe-fixes", env={"BRAVE_API_KEY": DUMMY}).returncode == 0
    assert path.read_text() == before.replace("http", "stdio")


@pytest.mark.parametrize(
    ("entry", "note"),
    [
        (npx(BRAVE, BRAVE_API_KEY="YOUR_API_KEY_HERE"), "BRAVE_API_KEY is a Brave Search API key; get it at https://"),
        (npx(FILESYSTEM, "/path/to/dir"), "its first argument is a folder that it may use"),
        (
            uvx(
                "mcp-atlassian",
                JIRA_URL="https://a7.atlassian.net",
                JIRA_USERNAME="your.email@company.com",
                JIRA_API_TOKEN=DUMMY,
            ),
            "JIRA_USERNAME is your email address",
        ),
    ],
)
def test_example_text_is_told_with_what_belongs_there(scratch, entry, note):
    (found,) = findings(scratch, entry)
    assert (found.rule, note in words(found)) == ("stand-in", True)


@pytest.mark.parametrize(("folder", "is_lost"), [("Desktop", True), ("./notes", True), (".", False), ("~", False)])
def test_a_relative_folder_in_an_app_without_a_project(scratch, folder, is_lost):
    scratch.write("project/notes/a", "")
    scratch.servers("home/.config/Claude/claude_desktop_config.json", s=npx(FILESYSTEM, folder))
    found = [one for one in mcpenv.check(host=scratch.host(platform="linux")) if one.rule == "wrong-value"]
    assert [one.help for one in found] == (["write its absolute path"] if is_lost else [])
    assert all(one.message.startswith('the first argument of "s" is a relative path') for one in found)


def test_explain_finds_the_value_under_another_name(scratch):
    scratch.servers(s=npx("tavily-mcp", TAVILY_KEY=DUMMY), t=npx("tavily-mcp"))
    assert "help: give the value as TAVILY_API_KEY" in scratch.call("explain", "s", "TAVILY_API_KEY").stdout
    assert "help: export TAVILY_API_KEY" in scratch.call("explain", "t", "TAVILY_API_KEY", "--platform", "linux").stdout
