"""The copy of the server in the cache of `npx` is damaged, or `npx` cannot write one there.

A client that gives up on a slow first start, or starts the server twice at once, cuts the install short. npm 11 then
fetches a package that is missing altogether, unless a release is pinned, but not a missing file. The check looks for
the package's program, the files that this imports first, and a pinned release's direct dependencies. Damage below those
shows only in `mcpenv doctor`.

`sudo npm` leaves folders in the cache that only root may write to. That is reported for a server not yet installed.

Symptoms: ERR_MODULE_NOT_FOUND, cannot find module, _npx, ENOTEMPTY, EACCES, exit code 243, connection closed

## Bad

`.mcp.json`:

```json
{"mcpServers": {"notes": {"command": "npx", "args": ["-y", "notes-mcp"]}}}
```

`~/.npm/_npx/69c018fa1b3c1dbc/node_modules/notes-mcp/package.json`:

```json
{"name": "notes-mcp", "bin": "main.js"}
```

## Good

`.mcp.json`:

```json
{"mcpServers": {"notes": {"command": "npx", "args": ["-y", "notes-mcp"]}}}
```
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from mcpenv.model.finding import Finding
from mcpenv.predicting.installed.npx_cache import damage_of, locked_folder
from mcpenv.rules.output import edits
from mcpenv.rules.output.findings import Fit, KnownError, observed, of_known_errors
from mcpenv.rules.output.installed import runner_and_package
from mcpenv.rules.output.reading import Pattern, sighted
from mcpenv.rules.shared.subject import Subject
from mcpenv.text.message import say
from mcpenv.text.parts import Location

if TYPE_CHECKING:
    from mcpenv.model.evidence import Evidence

_DAMAGED = (
    Pattern(
        r"(?:Cannot find (?:module|package)|npm \S+ code (?:ENOTEMPTY|ENOENT|EEXIST)\b)(?s:.){0,400}?"
        r"(?P<folder>[^\s']*[/\\]_npx[/\\]\w+)",
        "Error: Cannot find module '/n/_npx/38bc830389a22c8c/node_modules/zod/index.js'",
    ),
    Pattern(
        r"npm \S+ code EINTEGRITY|Failed to (?:read from|deserialize).* cache|[Tt]he wheel is invalid",
        "npm error code EINTEGRITY",
    ),
)
_NOT_OURS = (
    Pattern(
        r"cache folder contains root-owned files|npm \S+ code (?:EACCES|EPERM|EROFS)|"
        r"(?i:failed to (?:initialize cache|(?:create|open) \w+ `[^`]*cache))"
        r"|(?:Permission denied|Read-only file system) \(os error \d+\) at path \"[^\"]*[/\\]uv[/\\]",
        "npm error Your cache folder contains root-owned files, due to a bug in",
    ),
)
_IN_USE = (
    Pattern(
        r"npm \S+ code (?:EBUSY|ECOMPROMISED)|(?:waiting for|acquire) lock|being used by another process"
        r"|failed to hardlink file",
        "npm error code ECOMPROMISED",
    ),
)
PATTERNS = (*_DAMAGED, *_NOT_OURS, *_IN_USE)
_KNOWN = (
    KnownError(
        Pattern(
            r"lstat '[^']*AppData\\Roaming\\npm'",
            "npm error enoent ENOENT: no such file or directory, lstat 'C:\\Users\\me\\AppData\\Roaming\\npm'",
        ),
        say("npm's global folder does not exist"),
        say("create the folder npm in %APPDATA%"),
    ),
    KnownError(
        Pattern(r"npm (?:error|ERR!) Invalid Version:", "npm error Invalid Version: "),
        say("the copy in the cache of npx is damaged"),
        say("delete the folder _npx in npm's cache (npm config get cache)"),
    ),
)


def check(subject: Subject) -> Iterator[Finding]:
    host, damage = subject.host, damage_of(subject.identity, subject.memo)
    if folder := locked_folder(subject.identity, subject.memo):
        message = say("only root may write to a folder in npm's cache, so npx cannot install {}", subject.name)
        help = say('make the cache yours again: sudo chown -R "$(id -u)" "$(npm config get cache)"')
        notes = [say("that is {}", host.shown(folder))]
        yield subject.finding("warning", message, help=help, at=subject.inside.line[0], notes=notes, about=())
    if damage is None:
        return
    path = Location(host.in_folder(damage.root).relative(damage.path))
    message = say("the copy of {} in the cache of npx is incomplete, so it exits at once", subject.name)
    note = say("it lacks {}", path)
    if damage.is_left_over:
        message = say("an update of {} in the cache of npx was cut short, so the next one fails", subject.name)
        note = say("it left {} in the way", path)
    help = say("delete {}, and run the command once in a terminal", host.shown(damage.root))
    yield subject.finding("warning", message, help=help, at=subject.inside.line[0], notes=[note], about=())


def check_evidence(subject: Subject, evidence: Evidence) -> Iterator[Finding]:
    yield from of_known_errors(subject, evidence, _KNOWN, "start", Fit.ROOT)
    yield from _of_damage(subject, evidence)
    yield from _of_lock(subject, evidence)


def _of_damage(subject: Subject, evidence: Evidence) -> Iterator[Finding]:
    sighting = sighted(subject, evidence, _DAMAGED)
    if sighting is None:
        return
    message = say("the copy of {} in its runner's cache is damaged", subject.name)
    help = say("empty the cache, with npm cache clean --force or uv cache clean")
    if sighting["folder"]:
        message = say("the copy of {} in the cache of npx is incomplete", subject.name)
        help = say("delete the folder _npx in npm's cache (npm config get cache)")
    help = say("{}; if it fails again, the release is at fault, so pin another", help)
    yield observed(subject, sighting, message, help=help, blames="start", fit=Fit.TIED)


def _of_lock(subject: Subject, evidence: Evidence) -> Iterator[Finding]:
    runner, package = runner_and_package(subject)
    if sighting := sighted(subject, evidence, _NOT_OURS):
        message = say("{} has no permission to write to its cache, so it cannot install {}", runner, package)
        help = say("make the cache yours again with chown, or name another in npm_config_cache or UV_CACHE_DIR")
        yield observed(subject, sighting, message, help=help, blames="start", fit=Fit.ROOT)
    elif sighting := sighted(subject, evidence, _IN_USE):
        message = say("another program has locked files of {}, so it cannot install {}", runner, package)
        help = say("end other copies of the server, and run the command once in a terminal")
        fix = edits.with_variables(subject, {"UV_LINK_MODE": "copy"}) if "hardlink" in sighting.text else None
        yield observed(subject, sighting, message, help=help, blames="start", trials=[fix])
