"""Everything outside the config that decides a prediction. It is passed in, so any system can be tested anywhere."""

from __future__ import annotations

import ntpath
import os
import posixpath
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Literal

from mcpenv.model import limits
from mcpenv.model.environment import Environment
from mcpenv.model.files import Disk, Files, MemoryFiles
from mcpenv.model.own_process import own_environ, working_folder
from mcpenv.model.value import Value
from mcpenv.text.command_line import places_of_values
from mcpenv.text.errors import FileError, MissingFileError, UsageError
from mcpenv.text.message import Message, say
from mcpenv.text.parts import Location, Name, Prose

Platform = Literal["linux", "macos", "windows"]
PLATFORMS: tuple[Platform, ...] = ("linux", "macos", "windows")
_BY_SYSTEM: dict[str, Platform] = {"darwin": "macos", "win32": "windows"}
THIS_PLATFORM = _BY_SYSTEM.get(sys.platform, "linux")
THIS_SHELL = "this shell"


class Host:
    """The environment, folder, platform and files with which a client is started.

    `environ`, `cwd` and `platform` default to this process's, and `files` to the disk; a mapping from absolute
    paths to texts replaces the disk. `source` says whose environment it is. `headless` starts the client without a
    terminal. `portable` stands for any machine: no home files are read and any variable may be set.
    """

    def __init__(
        self,
        *,
        environ: Mapping[str, str] | None = None,
        cwd: str | os.PathLike[str] | None = None,
        platform: Platform | None = None,
        files: Files | Mapping[str, str] | None = None,
        source: str | Message = THIS_SHELL,
        headless: bool = False,
        portable: bool = False,
    ) -> None:
        if platform and platform not in PLATFORMS:
            raise UsageError(say("unknown platform '{}'; choose from linux, macos, windows", Name(platform)))
        self.platform = platform or THIS_PLATFORM
        self.files: Files = MemoryFiles(files) if isinstance(files, Mapping) else files or Disk()
        self.source = str(source)
        self.shown_source = source if isinstance(source, Message) else Prose(source)
        self.headless = headless
        self.portable = portable
        self.shell: Environment | None = None  # this shell's variables, where `environ` is another process's
        self.unsupposed: Host | None = None  # the host as it really is, where some variables are only supposed
        self.releases: Mapping[str, list[int]] = {}  # by client, the release that was asked for
        self.keychain: Mapping[str, str] = {}  # supposed values by SERVICE/USER; a prediction reads no real one
        self.arguments: Sequence[str] = ()  # the client's own, such as --mcp-config FILE
        self.arguments_folder = "."  # where the paths among them start from
        self.only_servers: Collection[str] | None = None  # where set, the clients pass over all other entries
        self._user_folder: str | None = None  # where that is not the launch folder
        folder = os.fspath(cwd or ".")
        self.cwd = folder if folder.startswith("/") or _is_windows_path(folder) else _absolute(folder)
        # Paths follow the file system that is at hand, which under --platform is not that platform's.
        self.path = posixpath
        if _is_windows_path(self.cwd):
            self.path = ntpath  # type: ignore[misc]  # the two modules have one interface
        self.environ = Environment(ignores_case=self.is_windows, open_ended=portable)
        if portable:
            environ = {}
        elif environ is None:
            environ = own_environ()
        for name, text in environ.items():
            self.environ[name] = Value(text, "inherited", self.shown_source)

    def __repr__(self) -> str:
        return str(
            say(
                "<Host {} in {}, with the environment of {}>",
                Name(self.platform),
                Location(self.cwd),
                self.shown_source,
            )
        )

    def supposing(self, values: Mapping[str, Value]) -> Host:
        """This host, had it these variables too."""
        other = self._copy()
        other.environ = self.environ.overlaid(values)
        other.unsupposed = self.unsupposed or self
        return other

    def with_releases(self, releases: Mapping[str, list[int]]) -> Host:
        """This host, had it these releases of some clients."""
        other = self._copy()
        other.releases = {**self.releases, **releases}
        other.unsupposed = self.unsupposed and self.unsupposed.with_releases(releases)
        return other

    def with_files(self, texts: Mapping[str, str]) -> Host:
        """This host, had these files this text. All other files stay as they are, and nothing is written."""
        other = self._copy()
        laid = {self.files.real_path(self.resolve(os.fspath(path))): text for path, text in texts.items()}
        other.files = MemoryFiles(laid, over=self.files)
        other.unsupposed = self.unsupposed and self.unsupposed.with_files(texts)
        return other

    def elsewhere(
        self,
        values: Mapping[str, Value] | None = None,
        *,
        may_be_set: Callable[[str], bool] = bool,
        platform: Platform | None = None,
    ) -> Host:
        """Another machine with this project's files. It has `values`, and perhaps the names that `may_be_set`."""
        other = self._copy()
        other.portable, other.platform, other.unsupposed = True, platform or self.platform, None
        other.environ = Environment(ignores_case=other.is_windows).overlaid(values)
        other.environ.assumes = may_be_set
        return other

    def in_folder(self, folder: str) -> Host:
        """This host, had the client been started there. Paths are still shown from where the user is."""
        if folder == self.cwd:
            return self
        other = self._copy()
        other.cwd = folder
        other._user_folder = self._user_folder or self.cwd
        return other

    def with_keychain(self, values: Mapping[str, str]) -> Host:
        """This host, had its keychain these values."""
        other = self._copy()
        other.keychain = {**self.keychain, **values}
        return other

    def _copy(self) -> Host:
        other = object.__new__(Host)
        vars(other).update(vars(self))
        return other

    @property
    def is_windows(self) -> bool:
        return self.platform == "windows"

    @property
    def home(self) -> str | None:
        """The user's folder; None where home files are not to be read."""
        if self.portable:
            return None
        return (self.is_windows and self.environ.text("USERPROFILE")) or self.environ.text("HOME") or None

    def options(self, *flags: str, several: bool = False) -> list[str]:
        """What follows each use of a client's option. With `several`, it takes every word up to the next option."""
        places = places_of_values(self.arguments, flags, several=several)
        return [self.arguments[index][offset:] for index, offset in places]

    def option(self, *flags: str) -> str | None:
        """The last use counts."""
        return next(reversed(self.options(*flags)), None)

    def at_home(self, *parts: str, moved_by: str = "") -> str | None:
        """A path below the user's folder, or the one that the variable `moved_by` names instead."""
        if moved := self.environ.text(moved_by):
            return self.resolve(moved)
        return self.home and self.resolve(self.home, *parts)

    def app_data(self) -> str | None:
        """Where this platform's desktop apps keep their settings."""
        if self.is_windows:
            return self.at_home("AppData", "Roaming", moved_by="APPDATA")
        if self.platform == "macos":
            return self.at_home("Library", "Application Support")
        return self.at_home(".config", moved_by="XDG_CONFIG_HOME")

    def machine_folder(self, *, linux: str, macos: str, windows: str) -> str | None:
        """A folder that an administrator fills; None where this machine's files are not to be read."""
        return None if self.portable else {"linux": linux, "macos": macos, "windows": windows}[self.platform]

    def below(self, folder: str | None, *parts: str) -> str | None:
        return folder and self.path.normpath(self.path.join(folder, *parts))

    def expand_home(self, path: str) -> str:
        """`path` with a leading `~` replaced, as a shell would."""
        return self.home + path[1:] if self.home and path[:2] in ("~", "~/", "~\\") else path

    def is_absolute(self, path: str) -> bool:
        """As Node has it, `/data` and `\\data` are so on Windows too. Python's own answer changed in 3.13."""
        return self.path.isabs(path) or path.startswith(("/", self.path.sep))

    def resolve(self, *parts: str) -> str:
        """An absolute path, taken from the launch folder."""
        return self.path.normpath(self.path.join(self.cwd, *parts))

    def ancestors(self, folder: str | None = None) -> list[str]:
        """The launch folder and every folder above it, nearest first."""
        folders = [folder or self.cwd]
        while (parent := self.path.dirname(folders[-1])) != folders[-1]:
            folders.append(parent)
        return folders

    def project_of(self, config: str) -> str:
        """The folder that holds `.mcp.json`, `.cursor/mcp.json` or `.kiro/settings/mcp.json`.

        A hidden folder that the client is launched in, such as `~/.dotfiles`, is a project and no part of one.
        """
        folders = self.ancestors(self.path.dirname(config))
        if not self.path.basename(config).startswith("."):
            depth = 3 if config.endswith(".md") else 2  # agents may be sorted into folders
            for index, folder in enumerate(folders[:depth]):
                if self.path.basename(folder).startswith(".") and not self.contains(folder, self.cwd):
                    return folders[index + 1]
        return folders[0]

    def git_root(self) -> str | None:
        for folder in self.ancestors():
            marker = self.path.join(folder, ".git")
            if self.files.is_file(marker) or self.files.is_file(self.path.join(marker, "HEAD")):
                return folder
        return None

    def main_checkout(self, *, bare: bool = False) -> str | None:
        """The git root; in a worktree, that of the main checkout. With `bare`, a bare repository counts as one."""
        root = self.git_root()
        if not (root and self.files.is_file(self.path.join(root, ".git"))):
            return root

        return main_checkout(self, root, bare=bare)

    def up_to_git_root(self) -> list[str]:
        """The launch folder and those above it as far as the git root; none outside git."""
        root, folders = self.git_root(), self.ancestors()
        return folders[: folders.index(root) + 1] if root else []

    def same_path(self, one: str, other: str) -> bool:
        return self._comparable(one) == self._comparable(other)

    def contains(self, folder: str, path: str) -> bool:
        """Whether `path` is `folder` or lies below it."""
        folder, path = self._comparable(folder), self._comparable(path)
        return path == folder or path.startswith(folder.rstrip(self.path.sep) + self.path.sep)

    def _comparable(self, path: str) -> str:
        return self.path.normcase(self.path.normpath(path))

    def relative(self, path: str) -> str:
        """`path` from the launch folder if it lies there, else unchanged."""
        prefix = self.path.join(self.cwd, "")
        return path[len(prefix) :].replace(self.path.sep, "/") if path.startswith(prefix) else path

    def display(self, path: str) -> str:
        """`path` as a person would write it."""
        shown, home = self.in_folder(self._user_folder or self.cwd).relative(path), self.home
        is_at_home = home and shown != path and self.same_path(self._user_folder or self.cwd, home)
        if home and (shown == path or is_at_home) and path.startswith(self.path.join(home, "")):
            return "~" + path[len(home.rstrip(self.path.sep)) :].replace(self.path.sep, "/")
        return shown

    def shown(self, path: str) -> Message:
        return Location(self.display(path))

    def read_text(self, path: str, limit: int = limits.TEXT_BYTES) -> str:
        """A file's text, BOM and line ends as saved. Raises `FileError` with the cause."""
        try:
            content = self.files.read(path, limit + 1)
        except (FileNotFoundError, NotADirectoryError):
            raise MissingFileError(path, say("no such file")) from None
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or "the path is not valid"
            raise FileError(path, say("cannot be read: {}", Prose(cause[0].lower() + cause[1:]))) from None
        if len(content) > limit:
            problem = say("larger than mcpenv's limit of {} for this kind of file", limits.size(limit))
            raise FileError(path, problem, help=limits.TOO_LARGE_HELP)
        try:
            if b"\0" not in content:
                return content.decode()
        except UnicodeDecodeError:
            pass
        problem = say("not UTF-8 text: it is UTF-16, another encoding or binary")
        raise FileError(path, problem, help=say("save it as UTF-8"))


def _absolute(folder: str) -> str:
    return os.path.abspath(os.path.join(working_folder(), folder))


def _is_windows_path(path: str) -> bool:
    return path[1:2] == ":" or path.startswith("\\\\")


def main_checkout(host: Host, root: str, *, bare: bool) -> str:
    """For a `root` whose `.git` is a file."""
    common = _common_folder(host, host.resolve(root, ".git"))
    if not common:
        return root
    if host.path.basename(common) == ".git":
        return host.resolve(common, "..")
    return common if bare else root


def _common_folder(host: Host, marker: str) -> str | None:
    """The repository of a worktree that it points back to. A submodule has no `commondir`."""
    own = _pointer(host, marker, "gitdir:")
    if not own:
        return None
    back = _pointer(host, host.resolve(own, "gitdir"))
    if not (back and host.same_path(host.files.real_path(back), host.files.real_path(marker))):
        return None
    return _pointer(host, host.resolve(own, "commondir"))


def _pointer(host: Host, path: str, prefix: str = "") -> str | None:
    """The path that one of git's one-line files holds."""
    try:
        target = host.read_text(path).removeprefix(prefix).strip()
    except FileError:
        return None
    return host.resolve(host.path.dirname(path), target)
