"""Times mcpenv against a bare interpreter, and prints the table of docs/development/benchmark.md.

It installs this checkout into a new venv, and runs it there with a scratch home and dummy variables. agnix and
mcp-server-doctor are run on the same files if they are on PATH, and the lab is scored if it is installed. Exits 1 if a
target is missed. Needs Linux or macOS, git, and pip 22.3 or later.
"""

import argparse
import datetime
import json
import os
import platform
import re
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Collection
from functools import cache
from pathlib import Path
from statistics import median
from typing import NamedTuple

CHECKOUT = Path(__file__).resolve().parents[1]
RELEASE, RELEASE_COMMIT = "0.1", "1972958"  # what a client waits for must be no slower than it was there
VARIABLES = 60
TOKENS = [f"SERVICE_{number}_TOKEN" for number in range(20)]
PEERS = {"agnix": [], "mcp-server-doctor": ["check"]}
CLEAN = "(?i)no problems"
# A child's peak starts from its parent's size, so a parent as small as possible asks for it.
PEAK = "import os, sys; print('\\n', os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)[2].ru_maxrss)"
START_TEN = """
import json, subprocess, sys
hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}
def send(server, **message):
    print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
servers = [subprocess.Popen(sys.argv[1:], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) for _ in range(10)]
for server in servers:
    send(server, id=1, method="initialize", params=hello)
for server in servers:
    server.stdout.readline()
    send(server, method="notifications/initialized")
    send(server, id=2, method="tools/list")
print(sum('"tools"' in server.stdout.readline() for server in servers), "listed")
for server in servers:
    server.kill()
    server.wait()
"""


class JobError(Exception):
    """A command did not do its work, so its time means nothing."""


class Job(NamedTuple):
    words: list
    folder: Path  # its working folder; its home is beside that
    expect: str = ""  # a pattern in its output, so that a quick failure cannot pass for speed
    input: str = ""
    is_cut_short: bool = False  # it is interrupted as soon as a line has what is expected


class Row(NamedTuple):
    title: str
    job: Job
    target: float
    against: tuple[str, Job | float] | None = None  # what the target is a multiple of, if not the bare interpreter
    bounds_memory: bool = False  # the target holds for the memory too
    peers: Collection[str] = ()  # those that can do this work
    pairs: int | None = None


class Bench:
    def __init__(self, root, options):
        self.root, self.options = root, options
        self.bare = Job([self._new_venv("bare"), "-c", "pass"], self.project("idle"))
        self.mcpenv = options.mcpenv.absolute() if options.mcpenv else self.install("installed", CHECKOUT)
        self.peers = {name: path for name in PEERS if (path := shutil.which(name))}
        (root / "bin").mkdir()
        for program in ("npx", "uvx", "docker"):
            (root / "bin" / program).touch(0o755)
        self.env = {"PATH": f"{root}/bin:/usr/local/bin:/usr/bin:/bin", "LANG": "C.UTF-8"}
        self.env |= {name: f"dummy-value-{name.lower()}" for name in TOKENS}
        self.env |= {f"FILLER_{number}": "x" * 30 for number in range(VARIABLES - len(self.env) - 1)}

    def _new_venv(self, name):
        venv.create(self.root / name, symlinks=True)
        return self.root / name / "bin" / "python"

    def install(self, name, source):
        python = self._new_venv(name)
        subprocess.run([sys.executable, "-m", "pip", "--python", python, "install", "--quiet", source], check=True)
        return python.with_name("mcpenv")

    def project(self, name, servers=None):
        folder = self.root / name / "project"
        folder.mkdir(parents=True)
        folder.with_name("home").mkdir()
        if servers:
            (folder / ".mcp.json").write_text(json.dumps({"mcpServers": servers}, indent=2))
        return folder

    def environ(self, folder):
        return self.env | {"HOME": str(folder.with_name("home"))}

    def run(self, job):
        env = self.environ(job.folder)
        done = subprocess.run(job.words, cwd=job.folder, env=env, input=job.input, capture_output=True, text=True)
        if done.returncode not in (0, 1) or not re.search(job.expect, done.stdout) or "Traceback" in done.stderr:
            raise JobError(f"{' '.join(map(str, job.words))} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
        return done.stdout

    def _seconds_until_expected(self, job):
        start = time.perf_counter()
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        with subprocess.Popen(job.words, cwd=job.folder, env=self.environ(job.folder), **pipes) as process:
            if not any(re.search(job.expect, line) for line in process.stdout):
                raise JobError(f"{' '.join(map(str, job.words))} printed no {job.expect!r}")
            seconds = time.perf_counter() - start
            process.send_signal(signal.SIGINT)
            process.communicate()
        return seconds

    def seconds(self, job):
        if job.is_cut_short:
            return self._seconds_until_expected(job)
        clock = _children_cpu if self.options.cpu else time.perf_counter
        start = clock()
        self.run(job)
        return clock() - start

    def in_turn(self, jobs, pairs):
        """For each job, its times. The jobs take turns, so that a busy moment falls on them all."""
        return list(zip(*([self.seconds(job) for job in jobs] for _ in range(pairs)), strict=True))

    def megabytes(self, job):
        output = self.run(job._replace(words=[self.bare.words[0], "-S", "-c", PEAK, *job.words], expect=""))
        return int(output.split()[-1]) * (1 if sys.platform == "darwin" else 1024) / 1e6


def ratio_of(times, others):
    return median(own / theirs for own, theirs in zip(times, others, strict=True))


def _children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def servers(count):
    """In turn a package with settings, a remote server and a container: three from the catalogue, then three others.

    No two entries are alike.
    """
    entries = {}
    for number in range(count):
        token = TOKENS[number % len(TOKENS)]
        if number // 3 % 2:
            package, image = f"@example/server-{number}", f"example/server-{number}"
            url, key, setting, other_key = f"https://mcp{number}.example.com/mcp", "API_TOKEN", "POOL_SIZE", "API_TOKEN"
        else:
            package, image = f"tavily-mcp@0.2.{22 + number}", f"ghcr.io/github/github-mcp-server:v1.{number}"
            url, key, setting = f"https://api.githubcopilot.com/mcp/?n={number}", "TAVILY_API_KEY", "TAVILY_HUMAN_ID"
            other_key = "GITHUB_PERSONAL_ACCESS_TOKEN"
        entries[f"server-{number}"] = [
            {
                "command": "npx",
                "args": ["-y", package],
                "env": {key: f"${{{token}}}", setting: f"${{SETTING_{number}:-5}}"},
            },
            {"type": "http", "url": url, "headers": {"Authorization": f"Bearer ${{{token}}}"}},
            {
                "command": "docker",
                "args": ["run", "-i", "--rm", "-e", other_key, image],
                "env": {other_key: f"${{{token}}}"},
            },
        ][number % 3]
    return entries


def check(bench, name, count):
    return Job([bench.mcpenv, "check", ".mcp.json"], bench.project(name, servers(count)), CLEAN)


def monorepo(bench, name, packages):
    """Each package has a thousand files and a config."""
    folder = bench.project(name)
    (folder / ".gitignore").write_text("node_modules/\ndist/\n*.log\n.env\n")
    for package in (folder / "packages" / f"package-{number}" for number in range(packages)):
        for module in (package / "src" / f"module-{number}" for number in range(50)):
            module.mkdir(parents=True)
            for number in range(20):
                (module / f"file-{number}.ts").touch()
        (package / ".mcp.json").write_text(json.dumps({"mcpServers": servers(3)}, indent=2))
    return Job([bench.mcpenv, "check", "."], folder, f"(?s) {3 * packages} servers.*No problems")


@cache
def large_monorepo(bench):
    return monorepo(bench, "monorepo", 50)


def echo(bench):
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "env_echo"}},
    ]
    lines = "".join(json.dumps({"jsonrpc": "2.0"} | message) + "\n" for message in messages)
    folder = bench.project("echo")
    (folder / ".env").write_text("WORKSPACE_SLUG=from-dotenv\n")
    return Job([bench.mcpenv.with_name("mcp-server-echo-env")], folder, "from-dotenv", lines)


def launch(bench):
    folder = bench.project("run")
    (folder / ".env").write_text("API_TOKEN=from-dotenv\n")
    options = ["--env-file", ".env", "--require", "API_TOKEN"]
    return Job([bench.mcpenv, "run", *options, "--", "echo", "${API_TOKEN}"], folder, "from-dotenv")


@cache
def released(bench):
    return bench.install("released", f"git+{CHECKOUT.as_uri()}@{RELEASE_COMMIT}")


def no_slower(bench, title, job):
    program, *arguments = job.words
    before = job._replace(words=[released(bench).with_name(program.name), *arguments])
    return Row(title, job, 1, against=(f"in {RELEASE}", before))


def healthy(bench):
    """Ten servers on the official SDK, against the least that any client must do with them."""
    words = [sys.executable, str(CHECKOUT / "tests" / "live" / "sdk_server.py"), "stdio"]
    folder = bench.project("healthy", {f"sdk-{n}": {"command": words[0], "args": words[1:]} for n in range(10)})
    doctor = Job([bench.mcpenv, "doctor", "--yes", "--client", "claude-code"], folder, "10 servers: 10 work")
    least = Job([bench.bare.words[0], "-c", START_TEN, *words], folder, "10 listed")
    return Row("`doctor`, 10 healthy servers", doctor, 1.2, against=("to start them all at once", least), pairs=5)


def hanging(bench):
    """Claude Code gives up after 30 s. `doctor` waits a little longer, to tell a slow start from a hang."""
    folder = bench.project("hanging", {"stuck": {"command": "sh", "args": ["-c", "exec sleep 600"]}})
    doctor = Job([bench.mcpenv, "doctor", "--yes", "--client", "claude-code"], folder, "hangs")
    return Row("`doctor`, a server that hangs", doctor, 2, against=("that its client waits", 30.0), pairs=1)


def beside_hanging(bench):
    """The time until a healthy server's verdict is printed."""
    good = {"prompt": {"command": str(bench.mcpenv.with_name("mcp-server-echo-env"))}}
    stuck = {"stuck": {"command": "sh", "args": ["-c", "exec sleep 600"]}}
    words = [bench.mcpenv, "doctor", "--yes", "--client", "claude-code"]
    beside = Job(words, bench.project("beside", stuck | good), "works +prompt", is_cut_short=True)
    alone = beside._replace(folder=bench.project("alone", good))
    return Row("`doctor`, a verdict while another server hangs", beside, 1.5, against=("with no other", alone), pairs=7)


def huge_log(bench):
    """A sparse file that ends in a megabyte of lines, with a start that works among them."""
    job = check(bench, "huge-log", 3)
    slug = re.sub("[^A-Za-z0-9]", "-", str(job.folder))
    cache = "Library/Caches" if sys.platform == "darwin" else ".cache"
    runs = job.folder.with_name("home") / cache / "claude-cli-nodejs" / slug / "mcp-logs-server-0"
    runs.mkdir(parents=True)
    chatter = ["Tool 'search' completed successfully in 12ms"] * 10_000
    texts = [*chatter, "Starting connection with timeout of 30000ms", "Successfully connected", *chatter[:1000]]
    lines = (json.dumps({"debug": text, "timestamp": "2026-12-31T09:58:43.342Z"}) + "\n" for text in texts)
    with open(runs / "2026-12-31T09-58-43-322Z.jsonl", "w") as log:
        log.seek(2 * 1024**3)
        log.writelines(lines)
    return Row("`check`, 3 servers and a log of 2 GB", job, 1.1, against=("with no log", check(bench, "no-log", 3)))


def more_servers(bench):
    job, against = check(bench, "10000", 10_000), ("for 1,000", check(bench, "1000", 1000))
    return Row("`check`, 10,000 servers", job, 11, against=against, bounds_memory=True, pairs=3)


def more_files(bench):
    job, against = large_monorepo(bench), ("for 5,000", monorepo(bench, "tenth", 5))
    return Row("`check .`, 50,000 files", job, 11, against=against, bounds_memory=True, pairs=7)


ROWS = {
    "3": lambda bench: Row("`check`, 3 servers", check(bench, "3", 3), 9, peers=PEERS),
    "100": lambda bench: Row("`check`, 100 servers", check(bench, "100", 100), 12, peers=PEERS),
    "folder": lambda bench: Row("`check .`, 50,000 files", large_monorepo(bench), 30, peers=["agnix"], pairs=7),
    "more-servers": more_servers,
    "more-files": more_files,
    "log": huge_log,
    "healthy": healthy,
    "beside-hanging": beside_hanging,
    "hanging": hanging,
    "run": lambda bench: no_slower(bench, "`run` with an `--env-file`", launch(bench)),
    "echo": lambda bench: no_slower(bench, "Echo server, first `env_echo` reply", echo(bench)),
}
WAITING = ("beside-hanging", "hanging", "lab")  # CPU time says nothing of these
LAB_SECONDS = 5


def measure(bench, row, *, weighs):
    """The row's cells, and whether its target is met."""
    pairs = min(bench.options.pairs, row.pairs or bench.options.pairs)
    megabytes = bench.megabytes(row.job) if weighs else None  # also warms the caches
    words, other = row.against or ("", bench.bare)
    if isinstance(other, Job) and other is not bench.bare:
        own, bare, others = bench.in_turn([row.job, bench.bare, other], pairs)
    else:
        own, bare = bench.in_turn([row.job, bench.bare], pairs)
        others = bare if other is bench.bare else [other] * pairs
    judged = [round(ratio_of(own, others), 2 if row.against else 1)]
    target = f"{row.target}"
    if row.bounds_memory:
        judged.append(megabytes / bench.megabytes(other))
        target += f" times the time and memory {words}; it takes {judged[0]:.1f} and {judged[1]:.1f}"
    elif row.against:
        target += f" times the time {words}; it takes {judged[0]:.2f}"
    met = max(judged) <= row.target
    if not met:
        target += ": MISSED"
    memory = f"{megabytes:.0f} MB" if megabytes else ""
    cells = [row.title, f"**{ratio_of(own, bare):.1f}**", f"{median(own) * 1000:,.0f} ms", memory, target]
    for name, path in bench.peers.items():
        job = Job([path, *PEERS[name], row.job.words[-1]], row.job.folder, r"\w")
        cells.append(peer_cell(bench, job, pairs) if name in row.peers else "")
    return cells, met


def measure_lab(bench):
    """As `measure`, for the median that the lab reports of its own failures."""
    words = [sys.executable, "-m", "lab", "score", "--folder", bench.options.lab, "--mcpenv", bench.mcpenv]
    done = subprocess.run(words, cwd=CHECKOUT, capture_output=True, text=True)
    found = re.search(r" 0 without an answer\nmedian diagnosis: ([\d.]+) s", done.stdout)
    if not found:
        raise JobError(f"the lab gave no median:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    seconds, bare = float(found[1]), median(*bench.in_turn([bench.bare], bench.options.pairs))
    met = seconds <= LAB_SECONDS
    target = f"{LAB_SECONDS} s" if met else f"{LAB_SECONDS} s: MISSED"
    cells = [
        "`doctor`, the lab's median diagnosis",
        f"**{seconds / bare:.1f}**",
        f"{seconds * 1000:,.0f} ms",
        "",
        target,
    ]
    return cells + [""] * len(bench.peers), met


def peer_cell(bench, job, pairs):
    try:
        megabytes = bench.megabytes(job)
        return f"{ratio_of(*bench.in_turn([job, bench.bare], pairs)):.1f}, {megabytes:.0f} MB"
    except JobError as error:
        print(error, file=sys.stderr)
        return "no result"


def conditions(bench):
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", info.read_text()) if info.exists() else None
    seconds = median(*bench.in_turn([bench.bare], bench.options.pairs))
    return (
        f"{datetime.date.today()}: CPython {platform.python_version()}, {platform.system()}, {os.cpu_count()} cores of "
        f"{model[1] if model else platform.machine()}; {'CPU' if bench.options.cpu else 'wall'} time, "
        f"{bench.options.pairs} pairs.\n"
        f"The bare interpreter takes {seconds * 1000:.1f} ms and {bench.megabytes(bench.bare):.0f} MB.\n"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", action="append", choices=[*ROWS, "lab"], help="measure this row alone; repeatable")
    parser.add_argument("--pairs", type=int, default=31, help="runs for each figure (default: 31)")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, for a busy machine; leaves out waiting")
    parser.add_argument("--mcpenv", type=Path, metavar="PATH", help="measure this command instead of installing one")
    usual_lab = Path(tempfile.gettempdir(), "mcpenv-lab")
    parser.add_argument("--lab", type=Path, default=usual_lab, metavar="FOLDER", help="where the lab is installed")
    options = parser.parse_args()
    options.lab = options.lab.absolute()
    names = options.only or ([*ROWS, "lab"] if options.lab.exists() else ROWS)
    with tempfile.TemporaryDirectory() as root:
        bench = Bench(Path(root).resolve(), options)
        head = ["Work", "Ratio", "Time", "Peak memory", "Target, at most", *bench.peers]
        print(conditions(bench), f"| {' | '.join(head)} |", "|---" * len(head) + "|", sep="\n")
        status = 0
        for name in names:
            if options.cpu and name in WAITING:
                continue
            if name == "lab":
                cells, met = measure_lab(bench)
            else:
                cells, met = measure(bench, ROWS[name](bench), weighs=name not in WAITING)
            print(f"| {' | '.join(cells)} |", flush=True)
            status |= not met
    return status


if __name__ == "__main__":
    sys.exit(main())
