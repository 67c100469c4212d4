"""The paths of a manifest, on one host. docs/profiles.md lists the prefixes."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from mcpenv.model.host import Host, Platform

# Paths are printed, so these are the only variables that a profile may give a part in one.
USER_PREFIXES: dict[str, Callable[[Host], str | None]] = {
    "~": lambda host: host.home,
    "$XDG_CONFIG_HOME": lambda host: host.at_home(".config", moved_by="XDG_CONFIG_HOME"),
    "%APPDATA%": lambda host: host.at_home("AppData", "Roaming", moved_by="APPDATA"),
    "%LOCALAPPDATA%": lambda host: host.at_home("AppData", "Local", moved_by="LOCALAPPDATA"),
    "{app-data}": Host.app_data,
}
PROJECT_PREFIXES = ("{git-root}", "{nearest}", "{upwards}")


def resolved(host: Host, paths: Mapping[Platform, Sequence[str]]) -> list[str]:
    """Those under `{upwards}` come first, once for each folder, the nearest first."""
    listed = paths.get(host.platform)
    if not listed:
        return []
    names = [written.removeprefix("{upwards}/") for written in listed if written.startswith("{upwards}/")]
    above = [host.resolve(folder, name) for folder in _upwards(host) for name in names] if names else []
    # Of the folders above, only files that exist are worth naming as searched.
    found = above[: len(names)] + list(filter(host.files.exists, above[len(names) :]))
    rest = (resolve(host, written) for written in listed if not written.startswith("{upwards}/"))
    return found + [path for path in rest if path]


def resolve(host: Host, written: str) -> str | None:
    """`$A/x|~/y` is the first path where A is set, and else the second."""
    choice, _, otherwise = written.partition("|")
    prefix, _, rest = choice.partition("/")
    if prefix in USER_PREFIXES:
        return host.below(USER_PREFIXES[prefix](host), rest)
    if prefix.startswith("$"):
        if moved := host.environ.text(prefix[1:]):
            return host.resolve(moved, rest)
        return resolve(host, otherwise) if otherwise else None
    if prefix == "{git-root}":
        return host.resolve(host.git_root() or host.cwd, rest)
    if prefix == "{nearest}":
        above = (host.resolve(folder, rest) for folder in _upwards(host) if folder != host.home)
        return next(filter(host.files.exists, above), host.resolve(rest))
    if not prefix or prefix.endswith(":"):
        return None if host.portable else host.path.normpath(choice)
    return host.resolve(choice)


def is_present(host: Host, written: str) -> bool:
    """A variable alone counts once it is set, and `*.x` is any such name in the launch folder."""
    if written.startswith("$") and "/" not in written:
        return bool(host.environ.text(written[1:]))
    if written.startswith("*"):
        return any(name.endswith(written[1:]) for name in host.files.names_in(host.cwd))
    path = resolve(host, written)
    return path is not None and host.files.exists(path)


def _upwards(host: Host) -> list[str]:
    return (host.up_to_git_root() or [host.cwd]) if host.portable else host.ancestors()
