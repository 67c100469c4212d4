"""What `Inside` tells the rules about the last command line, a container and a bridge."""

import pytest

from mcpenv.catalogue.launches import read_launch
from mcpenv.predicting.wrappers import PROGRAMS
from mcpenv.predicting.wrappers.simple import options_with_value
from mcpenv.predicting.wrappers.table import WRAPPERS
from tests.wrappers.support import line_of, texts, unwrapped


@pytest.mark.parametrize("wrapper", WRAPPERS, ids=lambda wrapper: wrapper.programs)
def test_a_row_is_sound(wrapper):
    assert set(wrapper.programs.split()) <= set(PROGRAMS["runtime" if wrapper.is_runtime else "simple"].split())
    assert wrapper.source
    assert all(option.startswith("-") for option in options_with_value(wrapper))
    assert wrapper.script or not wrapper.only_with_script
    assert wrapper.loading or not wrapper.is_runtime


def test_each_program_has_one_module_and_each_simple_one_a_row():
    named = " ".join(PROGRAMS.values()).split()
    assert len(named) == len(set(named))
    rows = " ".join(wrapper.programs for wrapper in WRAPPERS).split()
    assert sorted(rows) == sorted(f"{PROGRAMS['runtime']} {PROGRAMS['simple']}".split())


@pytest.mark.parametrize(
    "line",
    [
        "doppler run -p app -c dev -- srv a",
        "doppler run --unheard-of value -- srv a",
        "infisical run --env=dev --path /a -- srv a",
        "aws-vault exec --duration 1h profile -- srv a",
        "chamber exec one two -- srv a",
        "caffeinate -i -t 5 srv a",
        "gtimeout 5 direnv exec . nice srv a",
        "sudo -u app -- A=1 srv a",
        "ssh -T -p 22 host -- srv a",
        "oc exec -i pod -c box -- srv a",
        "pnpm exec cross-env A=1 srv a",
        "yarn env-cmd srv a",
        "npm exec cross-env -- A=1 srv a",
        "node node_modules/dotenv-cli/cli.js -- srv a",
        "python3 -m mcpenv run -- srv a",
    ],
)
def test_the_program_inside_is_found(scratch, line):
    assert line_of(unwrapped(scratch, line, platform="linux")) == ["srv", "a"]


@pytest.mark.parametrize(
    "line",
    [
        "npx -y env-server -c a.json",
        "npx tsx s.ts",
        "node s.js -r",
        "bun x demo",
        "mise run task",
        "kubectl mcp",
        "uvx env",
    ],
)
def test_a_look_alike_wraps_nothing(scratch, line):
    inside = unwrapped(scratch, line)
    assert (inside.wrappers, line_of(inside), inside.runner) == ([], line.split(), [])


@pytest.mark.parametrize(
    ("line", "package"),
    [
        ("timeout 5 npx -y demo-mcp@1.2.3 a", ("npm", "demo-mcp")),
        ("uvx --env-file a.env --from demo-mcp srv a", ("pypi", "demo-mcp")),
        ("env A=1 uv tool run demo-mcp a", ("pypi", "demo-mcp")),
        ("npx -y mcp-remote@0.1.0 https://h.example", ("npm", "mcp-remote")),
        ("uvx --env-file a.env mcp-proxy https://h.example", ("pypi", "mcp-proxy")),
        ("npx dotenv-cli -- npx demo-mcp", ("npm", "demo-mcp")),
        ("deno run --env-file=a.env npm:demo-mcp", ("npm", "demo-mcp")),
    ],
)
def test_the_line_keeps_its_runner(scratch, line, package):
    command, *args = (word.reveal() for word in unwrapped(scratch, line).line)
    launch = read_launch(command, args)
    assert (launch.key, launch.name) == package


def test_a_containers_options(scratch):
    line = "docker --context a run -it --rm --network=host -p 80:80 -v /a:/b --mount x --detach=false img sh -c srv"
    container = unwrapped(scratch, line).container
    assert (container.is_interactive, container.has_terminal, container.is_detached) == (True, True, False)
    listed = (container.networks, container.ports, container.volumes, container.mounts, [container.image])
    assert [[word.reveal() for word in words] for words in listed] == [["host"], ["80:80"], ["/a:/b"], ["x"], ["img"]]


@pytest.mark.parametrize(
    ("line", "is_interactive"),
    [("docker exec box srv", False), ("docker-compose run app", True), ("podman exec -il srv", True)],
)
def test_only_run_has_an_image(scratch, line, is_interactive):
    container = unwrapped(scratch, line).container
    assert (container.image, container.is_interactive) == (None, is_interactive)


@pytest.mark.parametrize(
    ("words", "transport", "falls_back"),
    [("", "http", True), ("--transport sse-only", "sse", False), ("--transport sse-first", "sse", True)],
)
def test_mcp_remotes_request(scratch, words, transport, falls_back):
    bridge = unwrapped(scratch, f"npx mcp-remote --header A:${{B}} https://h.example {words}", {"B": "b"}).bridge
    assert (bridge.url.reveal(), texts(bridge.headers)) == ("https://h.example", {"A": "b"})
    assert (bridge.transport, bridge.falls_back) == (transport, falls_back)
