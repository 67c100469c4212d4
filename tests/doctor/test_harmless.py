"""Experiments must be harmless."""

import json
import signal
import subprocess
import sys
import venv
from dataclasses import replace
from types import SimpleNamespace

import psutil
import pytest

import mcpenv
from mcpenv.doctor import bench
from mcpenv.doctor.case import DoctorOptions
from mcpenv.doctor.safeguards import Safeguards, UnsafeTrialError
from mcpenv.doctor.variants import Remedy, Variant, Variants
from mcpenv.model.evidence import Evidence
from mcpenv.model.fix import Fix, Insert, Put
from mcpenv.model.trial import Trial
from mcpenv.observing.launch.child_process import ProcessTree
from tests.doctor.support import CODEX, OTHER_TOKEN, TOKEN, doctor, in_codex, needs, patient, recorded, values_received
from tests.live.support import posix, remote, survivors, wait_until
from tests.live.web import serving
from tests.scratch import SCRIPTS

EXPORTED = {"ACME_TOKEN": TOKEN, "BANK_PASSWORD": OTHER_TOKEN}


def test_no_config_is_written_without_fix(scratch):
    config = in_codex(scratch, one=patient(scratch, needs("ACME_TOKEN")))
    before = {path: path.read_bytes() for path in scratch.root.rglob("*") if path.is_file()}
    (finding,) = doctor(scratch, env=EXPORTED)["findings"]
    after = {path: path.read_bytes() for path in scratch.root.rglob("*") if path.is_file() and path.name != "record"}
    assert (finding["basis"], finding["fix"]) == ("proved", "safe")
    assert after == before
    assert "env_vars" not in config.read_text()


@pytest.mark.parametrize(
    ("words", "is_real"),
    [([], False), (["--fix"], True), (["--pass", "ACME_TOKEN"], True), (["--pass", "UNRELATED"], False)],
)
def test_a_real_value_needs_agreement_to_its_name(scratch, words, is_real):
    in_codex(scratch, one=patient(scratch, needs("ACME_TOKEN")))
    doctor(scratch, *words, env=EXPORTED)
    assert any("ACME_TOKEN" in launch["env"] for launch in recorded(scratch, "env"))
    assert (TOKEN in values_received(scratch)) == is_real
    assert OTHER_TOKEN not in values_received(scratch)


def test_fix_does_not_agree_to_a_name_that_the_server_never_asks_for(scratch):
    in_codex(scratch, one=patient(scratch, "dict(os.environ).get('BANK_PASSWORD') or sys.exit(3)"))
    doctor(scratch, "--fix", env=EXPORTED)
    assert len(recorded(scratch, "env")) > 2
    assert values_received(scratch).isdisjoint(EXPORTED.values())


def test_an_env_file_is_not_loaded_for_an_experiment(scratch):
    scratch.write("project/.env", f"ACME_TOKEN={TOKEN}\nBANK_PASSWORD={OTHER_TOKEN}\n")
    scratch.servers(one=patient(scratch, needs("ACME_TOKEN")))
    (finding,) = doctor(scratch, env={"PATH": f"{SCRIPTS}:{scratch.env['PATH']}"})["findings"]
    assert finding["variable"] == "ACME_TOKEN"
    assert values_received(scratch).isdisjoint(EXPORTED.values())


def test_plumbing_is_passed_on_as_it_is(scratch):
    in_codex(scratch, one=patient(scratch, "os.environ['DISPLAY'] == ':7' or sys.exit(3)"))
    (finding,) = doctor(scratch, env={"DISPLAY": ":7"})["findings"]
    assert (finding["basis"], finding["variable"]) == ("proved", "DISPLAY")


def test_a_runner_that_is_kept_offline_stays_so(scratch):
    scratch.servers(one=patient(scratch, "sys.exit(3)"))
    doctor(scratch, env={"UV_OFFLINE": "1", "ACME_MODE": "fast"})
    launches = [launch["env"] for launch in recorded(scratch, "env")]
    assert {env.get("UV_OFFLINE") for env in launches} == {"1"}
    assert any(not env.get("ACME_MODE") for env in launches)


def test_a_made_up_address_never_meets_a_real_credential(scratch):
    in_codex(scratch, one=patient(scratch, needs("ACME_URL"), env={"ACME_TOKEN": TOKEN}))
    doctor(scratch)
    given = [launch["env"] for launch in recorded(scratch, "env") if "ACME_URL" in launch["env"]]
    assert given
    assert all(".invalid" in env["ACME_URL"] and env["ACME_TOKEN"] != TOKEN for env in given)


def launch_for(scratch, change, env=None, **trial):
    """What the safeguards make of an edit that a careless rule might propose."""

    def predictor(host):
        return mcpenv.predict("claude-code", host=host)

    forecast = predictor(scratch.host(env))
    (server,) = forecast.servers
    variants = Variants(Variant(forecast, server, []), predictor)
    fix = Fix(server.entry.document, change._replace(route=(*server.entry.route, *change.route)))
    variant = variants.with_remedies([Remedy(None, Trial(fix, **trial))])
    return Safeguards(variants, DoctorOptions(agrees_if_asked=True), str(scratch.root)).launch_for(variant)


@pytest.mark.parametrize(
    ("entry", "change"),
    [
        (remote("https://a.example.com/mcp"), Put(("url",), "https://b.example.com/mcp")),
        (remote("https://a.example.com/mcp"), Put(("url",), "http://a.example.com/mcp")),
        (remote("https://a.example.com/mcp"), Put(("url",), "https://a.example.com:8443/mcp")),
        (remote("https://a.example.com/mcp"), Put(("headers", "Authorization"), "Bearer ${ACME_TOKEN}")),
        (
            {"command": "demo-server", "env": {"API": "https://a.example.com"}},
            Put(("env", "API"), "https://b.example.com"),
        ),
        ({"command": "demo-server", "args": []}, Insert(("args", 0), "--url=https://b.example.com")),
    ],
)
def test_a_credential_goes_nowhere_new_whatever_a_rule_proposes(scratch, entry, change):
    scratch.servers(one=entry)
    with pytest.raises(UnsafeTrialError):
        launch_for(scratch, change, EXPORTED)


def test_a_dummy_that_a_rule_chooses_leads_nowhere(scratch):
    scratch.servers(one=patient(scratch))
    launch = launch_for(scratch, Put(("env", "MODE"), "x"), dummies={"ACME_URL": "https://b.example.com"})
    assert launch.dummies["ACME_URL"] == "https://dummy.invalid"


def test_a_remote_server_is_sought_at_its_own_origin_only(scratch):
    with serving() as web, serving() as elsewhere:
        web.elsewhere = elsewhere.url
        scratch.servers(one=remote(f"{web.url}/away", Authorization="Bearer ${ACME_TOKEN}"))
        assert doctor(scratch, env=EXPORTED)["servers"][0]["state"] == "fails"
    assert elsewhere.requests == []


@pytest.mark.parametrize(
    ("at_start", "at_call"),
    [("pass", needs("ACME_TOKEN")), (needs("ACME_TOKEN"), "pass"), ("print('Ready', flush=True)", "pass")],
)
def test_a_tool_that_is_not_read_only_succeeds_once_at_most(scratch, at_start, at_call):
    in_codex(scratch, one=patient(scratch, at_start, at_call))
    doctor(scratch, "--call", "wipe", "--fix", env=EXPORTED)
    calls = recorded(scratch, "call")
    assert [call["succeeded"] for call in calls].count(True) == 1
    assert calls[-1]["succeeded"]


@pytest.mark.parametrize(("at_call", "calls"), [(needs("ACME_TOKEN"), [False, False, True]), ("1 / 0", [False])])
def test_an_unmarked_error_lets_such_a_tool_run_again_only_if_its_cause_is_known(scratch, at_call, calls):
    in_codex(scratch, one=patient(scratch, "pass", at_call, env={"UNMARKED": "1"}))
    doctor(scratch, "--call", "wipe", "--fix", env=EXPORTED)
    assert [call["succeeded"] for call in recorded(scratch, "call")] == calls


@pytest.mark.parametrize(
    ("words", "keys", "called"),
    [
        ([], {}, ["whoami"]),
        (["--no-call"], {}, []),
        ([], {"disabled_tools": ["whoami"]}, []),
        ([], {"enabled_tools": ["wipe"]}, []),
    ],
)
def test_unasked_it_calls_only_a_read_only_tool_without_arguments(scratch, words, keys, called):
    in_codex(scratch, one=patient(scratch, **keys))
    assert doctor(scratch, *words)["servers"][0]["state"] == "works"
    assert [call["call"] for call in recorded(scratch, "call")] == called


def test_the_launches_are_counted_and_told(scratch):
    in_codex(scratch, one=patient(scratch, "os.environ[f'ACME_SETTING_{launch}']"))
    document = doctor(scratch, env={f"ACME_SETTING_{number}": "on" for number in range(0, 60, 7)})
    tried = [one for one in document["servers"][0]["tried"] if not one["outcome"].startswith("not tried")]
    assert 2 < len(recorded(scratch, "pid")) == len(tried) + 1 <= 20


@pytest.mark.parametrize("works", ["launch % 2 == 0", "launch % 3 == 0", "launch > 2", "launch == 3"])
def test_a_flaky_server_gives_no_proof(scratch, works):
    config = in_codex(scratch, one=patient(scratch, f"{works} or sys.exit('ACME_TOKEN is not set')"))
    document = doctor(scratch, "--fix", env=EXPORTED)
    assert [finding["basis"] for finding in document["findings"]] == ["observed"]
    assert "no cure can be proved" in json.dumps(document["findings"])
    assert "env_vars" not in config.read_text()


@posix
def test_nothing_is_left_after_an_interrupt_in_an_experiment(scratch):
    stubborn = "import signal; signal.signal(15, signal.SIG_IGN); open('ready', 'w'); time.sleep(120)"
    in_codex(scratch, one=patient(scratch, f"{needs('ACME_TOKEN')}; {stubborn}"))

    def heed():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    command, env = [SCRIPTS / "mcpenv", "doctor", "--yes"], scratch.env | EXPORTED
    with subprocess.Popen(command, cwd=scratch.cwd, env=env, stdout=subprocess.DEVNULL, preexec_fn=heed) as tool:
        wait_until((scratch.project / "ready").exists)
        tool.send_signal(signal.SIGINT)
        assert tool.wait(60) == 130
    assert survivors([launch["pid"] for launch in recorded(scratch, "pid")]) == []


@pytest.mark.parametrize("form", ["text", "json", "markdown"])
def test_a_value_that_a_fix_writes_out_is_not_shown(scratch, form):
    values = {"ACME_TOKEN": TOKEN, "ACME_TEAM": "tigers"}
    entry = patient(scratch, needs(*values))
    config = scratch.servers("home/.config/Claude/claude_desktop_config.json", one=entry)
    words = ("--client", "claude-desktop", "--config", config, "--yes", "--format", form)
    results = [scratch.call("doctor", *words, *more, env=values) for more in ([], ["--fix"])]
    assert json.loads(config.read_text())["mcpServers"]["one"]["env"] == values
    assert not [text for text in values.values() for result in results if text in result.stdout + result.stderr]
    assert "the fix writes the value into this file" in results[0].stdout


def test_no_fix_writes_a_credential_where_git_would_take_it(scratch):
    settings = scratch.host().app_data()
    scratch.write(f"{settings}/.git/HEAD", "ref: refs/heads/main\n")
    entry = patient(scratch, needs("ACME_TOKEN"))
    config = scratch.servers(f"{settings}/Claude/claude_desktop_config.json", one=entry)
    result = scratch.call("doctor", "--client", "claude-desktop", "--yes", "--fix", env={"ACME_TOKEN": TOKEN})
    assert (result.returncode, TOKEN in config.read_text()) == (1, False)
    assert "does not pass on ACME_TOKEN" in result.stdout


@pytest.mark.parametrize(("words", "is_tried"), [([], False), (["--fix"], False), (["--pass", "BANK_PASSWORD"], True)])
@pytest.mark.parametrize("config", ["home/.gemini/settings.json", "home/.codex/config.toml"])
def test_a_server_is_not_moved_to_a_folder_whose_env_file_it_could_load(scratch, config, words, is_tried):
    scratch.write("project/.env.local", f"BANK_PASSWORD={OTHER_TOKEN}\n")
    scratch.write("project/data.json", "{}")
    entry = patient(scratch, "record(folder=os.getcwd()); open('data.json')", cwd=str(scratch.home))
    if config == CODEX:
        in_codex(scratch, one=entry)
    else:
        scratch.write(config, {"mcpServers": {"one": entry}})
    document = doctor(scratch, *words)
    assert (str(scratch.project) in [event["folder"] for event in recorded(scratch, "folder")]) == is_tried
    assert json.dumps(document["servers"]).count("--pass BANK_PASSWORD") == (0 if is_tried else 1)


@posix
def test_a_shell_that_changes_the_folder_is_held_to_the_same(scratch):
    scratch.write("project/other/.env", f"BANK_PASSWORD={OTHER_TOKEN}\n")
    scratch.servers(one={"command": "sh", "args": ["-c", 'cd "$0" && exec "$@"', str(scratch.project), "demo-server"]})
    with pytest.raises(UnsafeTrialError):
        launch_for(scratch, Put(("args", 2), str(scratch.project / "other")))


@pytest.mark.parametrize(
    ("option", "is_shielded"), [("--python=3.12", True), ("--directory=other", True), ("--with=mcp<2", False)]
)
def test_uv_never_rebuilds_a_projects_environment_for_an_experiment(scratch, option, is_shielded):
    scratch.servers(one={"command": "uv", "args": ["run", "server.py"]})
    assert ("UV_PROJECT_ENVIRONMENT" in launch_for(scratch, Insert(("args", 1), option)).variables) == is_shielded
    if is_shielded:
        scratch.servers(one={"command": "uv", "args": ["run", "--active", "server.py"]})
        with pytest.raises(UnsafeTrialError):
            launch_for(scratch, Insert(("args", 1), option))


@posix
def test_installed_packages_are_as_they_were_after_a_search(scratch):
    folder = scratch.project / ".venv"
    venv.create(folder, symlinks=True)
    (site,) = folder.glob("lib/*/site-packages")
    (site / "acme.py").write_text("import acme_client\n")
    entry = patient(scratch, "import acme") | {"command": str(folder / "bin" / "python")}
    in_codex(scratch, one=entry)

    def installed():
        return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"}

    before = installed()
    assert doctor(scratch, "--fix")["servers"][0]["tried"]
    assert installed() == before


@pytest.mark.parametrize(("to_fail", "to_work"), [(5, 5), (12, 12), (18, 18), (22, 2), (29, 29)])
def test_a_slow_server_gets_about_a_minute(scratch, monkeypatch, to_fail, to_work):
    now, launch = 0, bench.launch

    def slow_launch(server, plan, cancelled):
        nonlocal now
        evidence = launch(server, replace(plan, seconds=60), cancelled)
        seconds = to_work if evidence.ending == "works" else to_fail
        now += min(seconds, plan.seconds)
        if seconds > plan.seconds:
            return Evidence(source="launch", ending="timeout", seconds=plan.seconds)
        return replace(evidence, seconds=seconds)

    monkeypatch.setattr(bench, "launch", slow_launch)
    monkeypatch.setattr(bench, "time", SimpleNamespace(monotonic=lambda: now))
    in_codex(scratch, one=patient(scratch, needs("ACME_TOKEN")))
    (finding,) = doctor(scratch, env=EXPORTED)["findings"]
    assert now <= 75
    assert (finding["basis"] == "proved") == (to_fail < 25)


def test_a_tool_that_is_not_read_only_succeeds_once_for_all_clients_of_a_server(scratch):
    scratch.servers(one=patient(scratch))
    in_codex(scratch, one=patient(scratch))
    document = doctor(scratch, "--call", "wipe")
    assert (document["status"], len(recorded(scratch, "pid")), len(recorded(scratch, "call"))) == (0, 2, 1)
    assert sum("not called again" in server["summary"] for server in document["servers"]) == 1


@posix
def test_ending_a_server_spares_every_process_that_it_did_not_start(scratch):
    daemon = "import os, time; os.fork() and os._exit(0); os.setsid(); print(os.getpid(), flush=True); time.sleep(120)"
    words, options = [sys.executable, "-c", daemon], {"env": scratch.env, "cwd": scratch.cwd, "stdout": subprocess.PIPE}
    with ProcessTree(words, **options) as other, other.process.stdout as output:
        bystander = psutil.Process(int(output.readline()))
        with ProcessTree(words, **options) as own, own.process.stdout as own_output:
            own_output.readline()
        assert bystander.status() != psutil.STATUS_ZOMBIE
        bystander.kill()
