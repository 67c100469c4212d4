"""This user's running processes, and which of them are MCP clients."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from typing import NamedTuple

import psutil

from mcpenv.clients import NAMES, get_client
from mcpenv.text.errors import UsageError
from mcpenv.text.message import Message, say
from mcpenv.text.parts import Argument, Name

_INTERPRETER = re.compile(r"(?i)node(?:js)?|bun|deno|python[\d.]*|(?:ba|da|z)?sh")
_PACKAGE = r"node_modules/(?:@[^/]+/)?([^/@.][^/]*)"


class RunningClient(NamedTuple):
    client: str
    process: psutil.Process  # the outermost one, which holds the environment that the client was started with


def own_process(pid: str) -> psutil.Process:
    """The process with this number. Raises `UsageError` unless it is running and this user's."""
    if not re.fullmatch(r"[0-9]{1,9}", pid) or not int(pid):
        raise UsageError(say("--pid takes a process number or auto, not '{}'", Argument(pid)))
    with reading(int(pid)):
        process = psutil.Process(int(pid))
        if process.status() == psutil.STATUS_ZOMBIE:
            raise psutil.NoSuchProcess(process.pid)
        if not is_ours(process):
            raise UsageError(say("process {} belongs to another user; mcpenv reads only your own processes", int(pid)))
    return process


@contextmanager
def reading(pid: int) -> Iterator[None]:
    """Turns a failure to read a process into a `UsageError` that gives the cause."""
    try:
        yield
    except psutil.NoSuchProcess:
        raise UsageError(say("process {} is not running; `mcpenv ps` lists the clients that are", pid)) from None
    except psutil.AccessDenied:
        raise UsageError(
            say("process {} cannot be read: it is another user's, or the system protects it", pid)
        ) from None


def is_ours(process: psutil.Process) -> bool:
    if sys.platform == "win32":
        return process.username() == psutil.Process().username()
    return process.uids().real == os.getuid()


def running_clients(names: Sequence[str] = (), root: psutil.Process | None = None) -> list[RunningClient]:
    """This user's running clients, oldest first: those that are named, if any are, and from `root` down, if given."""
    found = []
    processes = [root, *root.children(recursive=True)] if root else psutil.process_iter()
    for process in processes:
        with suppress(psutil.Error, OSError):
            if is_ours(process) and (client := client_of(process, names)):
                # Start scripts, relaunches and an app's helpers are all one client.
                parent = None if process == root else process.parent()
                if not (parent and is_ours(parent) and client_of(parent, [client])):
                    found.append((process.create_time(), process.pid, RunningClient(client, process)))
    return [running for *_, running in sorted(found)]


def started_by(client: str, process: psutil.Process) -> Iterator[psutil.Process]:
    """The other programs that a client's own processes have started."""
    with suppress(psutil.Error):
        for child in process.children():
            if client_of(child, [client]):
                yield from started_by(client, child)
            elif program_names(child):
                yield child


def client_of(process: psutil.Process, names: Sequence[str] = ()) -> str | None:
    """The client that this process is, among those named."""
    programs = program_names(process)
    return next((name for name in names or NAMES if not set(_programs(name)).isdisjoint(programs)), None)


def environment_of(process: psutil.Process) -> dict[str, str]:
    """The variables that a process was started with."""
    environ = process.environ()
    if sys.platform == "linux":
        # psutil reads this file as text, which turns the CR of a value from a CRLF file into LF.
        with suppress(OSError), open(f"/proc/{process.pid}/environ", "rb") as file:
            pairs = (os.fsdecode(entry).partition("=") for entry in file.read().split(b"\0"))
            return {name: text for name, _, text in pairs if name in environ}
    return environ


def program_names(process: psutil.Process) -> list[str]:
    """What a process goes by, most telling first: an interpreter's script and its package, its first word, its name."""
    try:
        if process.status() == psutil.STATUS_ZOMBIE:
            return []
        words = process.cmdline()
        names = [stem(word) for word in (*words[:1], process.name())]
    except (psutil.Error, OSError):  # on Windows, psutil lets the system's own errors through
        return []
    if _INTERPRETER.fullmatch(names[0]) and {"-c", "-e"}.isdisjoint(words[1:2]):
        for script in [word for word in words[1:] if not word.startswith("-")][:1]:
            names[:0] = stem(script), *re.findall(_PACKAGE, script.replace("\\", "/"))[-1:]
    # macOS apps name their helpers "Code Helper (Plugin)".
    return [name.partition(" Helper")[0] for name in names]


def stem(path: str) -> str:
    """A program's name, without its folder or an ending that only says how it is run."""
    return re.sub(r"(?i)\.(?:exe|cmd|bat|[cm]?js)$", "", re.split(r"[/\\]", path)[-1])


def describe(process: psutil.Process) -> Message:
    """Such as `process 4242 (claude)`."""
    client, names = client_of(process), program_names(process)
    known = [name for name in names if client and name in _programs(client)]
    # A title holds the arguments too, and Node names its process after a thread.
    own = names[0] if names and process.name() == "MainThread" else stem(process.name().partition(" ")[0])
    return say("process {} ({})", process.pid, Name(known[0] if known else own))


@cache
def _programs(client: str) -> tuple[str, ...]:
    """A client's npm package may have the client's own name."""
    found = get_client(client)
    return found.programs and (*found.programs, found.name)
