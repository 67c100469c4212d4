"""Whether a Python has a module, told from its folders alone."""

from __future__ import annotations

import re
import sys
import warnings
from collections.abc import Iterator
from typing import NamedTuple

from mcpenv.model.host import THIS_PLATFORM, Host
from mcpenv.model.programs import find_program
from mcpenv.model.value import Field
from mcpenv.predicting.installed.scripts import script_of
from mcpenv.predicting.wrappers.words import program_of
from mcpenv.rules.shared.paths import ignored_folder
from mcpenv.rules.shared.subject import Subject
from mcpenv.text.errors import FileError

_MOVE_MODULES = ("PYTHONPATH", "PYTHONHOME", "PYTHONUSERBASE")
_MOST_SCRIPT_BYTES = 256 * 1024


class Python(NamedTuple):
    path: str
    sites: list[str]  # the folders of its installed packages


class Imports(NamedTuple):
    """What a Python loads before any of the server's own code can change where it looks."""

    word: Field  # the script, or the module after -m
    script: str | None
    modules: list[str]
    own_folders: list[str]  # where it finds modules that are not installed


def imports_of(subject: Subject) -> Imports | None:
    """For `python FILE` and `python -m MODULE`."""
    host, inside, launch = subject.host, subject.inside, subject.identity.launch
    if launch is None or launch.runner != "python":
        return None
    word = subject.identity.named_at if launch.key == "module" else script_of(inside)
    if word is None or not word.exact:
        return None
    if launch.key == "module":
        return Imports(word, None, [launch.name], working_folders(subject))
    script = inside.path_of(word)
    if script is None:
        return None
    return Imports(word, script, imported_by(host, script), [host.path.dirname(host.files.real_path(script))])


def installed_imports(host: Host, imports: Imports) -> Iterator[str]:
    """Those that have to be installed. A module of the server's own may add to `sys.path`, so they end there."""
    for module in imports.modules:
        package = module.partition(".")[0]
        if package.isidentifier() and package not in sys.stdlib_module_names:
            if any(is_in(host, folder, package) for folder in imports.own_folders):
                return
            yield module


def python_of(subject: Subject) -> Python | None:
    """The Python that the entry starts, if its packages can all be seen. Behind a shim they cannot."""
    host, inside = subject.host, subject.inside
    if ignored_folder(subject) or any(map(inside.env.find, _MOVE_MODULES)):
        return None
    path = find_program(host, inside.line[0].reveal_known(), inside.env.text("PATH"), inside.folder or host.cwd)
    return python_at(host, path) if path else None


def python_at(host: Host, path: str) -> Python | None:
    if host.platform != THIS_PLATFORM and not _is_at_hand(host, path):
        return None
    settings = host.resolve(path, "..", "..", "pyvenv.cfg")
    if host.files.is_file(settings):
        sites = _of_virtual_environment(host, settings)
    else:
        sites = _of_installation(host, host.files.real_path(path))
    return Python(path, sites) if sites else None


def working_folders(subject: Subject) -> list[str]:
    """Where `python -m` may find a module that is not installed."""
    folder = subject.inside.folder or subject.host.cwd
    return [folder, subject.project] if subject.is_shared else [folder]


def _code_of(host: Host, script: str) -> str:
    return host.read_text(script, _MOST_SCRIPT_BYTES).removeprefix("\ufeff")


def imported_by(host: Host, script: str) -> list[str]:
    """The modules of a script's opening imports. Any other code before an import may make it work."""
    import ast

    try:
        with warnings.catch_warnings(action="ignore"):  # of the script's odd escapes
            statements = ast.parse(_code_of(host, script)).body
    except (FileError, SyntaxError, ValueError, RecursionError, MemoryError):
        return []
    modules = []
    for statement in statements:
        if isinstance(statement, ast.Import):
            modules += [alias.name for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom) and statement.module and not statement.level:
            modules.append(statement.module)
        elif not (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)):
            break
    return modules


def imports_relatively(host: Host, script: str) -> bool:
    """Whether the script has `from . import x` outside any block, and does nothing to give itself a package."""
    import ast

    try:
        code = _code_of(host, script)
        if not re.search(r"(?m)^from \.", code) or re.search(r"__package__|runpy|os\.exec", code):
            return False
        with warnings.catch_warnings(action="ignore"):
            statements = ast.parse(code).body
    except (FileError, SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return any(isinstance(statement, ast.ImportFrom) and statement.level for statement in statements)


def first_missing(host: Host, python: Python, imports: Imports) -> str | None:
    packages = dict.fromkeys(module.partition(".")[0] for module in installed_imports(host, imports))
    try:
        for package in packages:
            if not any(_may_hold(host, site, package) for site in python.sites):
                return package
    except FileError:
        pass
    return None


def release_in(host: Host, site: str, package: str) -> str | None:
    for name in host.files.names_in(site):
        if found := re.fullmatch(rf"(?i){re.escape(package)}-(\d[\w.]*)\.dist-info", name):
            return found[1]
    return None


def python_beside(host: Host, script: str) -> str | None:
    """The Python of the virtual environment that holds the script, or that lies in its project."""
    above = host.ancestors(host.path.dirname(script))[:5]
    for root in (host.resolve(folder, name) for folder in above for name in (".", ".venv", "venv")):
        if host.files.is_file(host.resolve(root, "pyvenv.cfg")):
            programs = (host.resolve(root, name) for name in ("bin/python", "bin/python3", "Scripts/python.exe"))
            return next(filter(host.files.is_file, programs), None)
    return None


def _is_at_hand(host: Host, path: str) -> bool:
    """Under --platform, this system's own folders tell nothing of the other's."""
    return any(host.contains(top, path) for top in (host.home, host.cwd) if top)


def _of_virtual_environment(host: Host, settings: str) -> list[str]:
    try:
        is_open = re.search(r"(?im)^include-system-site-packages\s*=\s*true", host.read_text(settings))
    except FileError:
        return []
    return [] if is_open else list(sites_below(host, host.path.dirname(settings)))


def _of_installation(host: Host, python: str) -> list[str]:
    """Python knows its own folder by the `os.py` there. Every release's packages count, which errs towards silence."""
    root = host.resolve(python, "..") if host.is_windows else host.resolve(python, "..", "..")
    if not any(host.files.is_file(host.resolve(library, "os.py")) for library in _libraries(host, root)):
        return []
    return [*sites_below(host, root), *sites_below(host, host.resolve(root, "local")), *user_sites(host)]


def user_sites(host: Host) -> list[str]:
    """Where `pip install --user` puts packages, for every release."""
    roots = [host.at_home(".local")]
    for folder in filter(None, (host.at_home("Library", "Python"), host.below(host.app_data(), "Python"))):
        roots += [host.resolve(folder, name) for name in host.files.names_in(folder)]
    return [site for root in roots if root for site in sites_below(host, root)]


def _libraries(host: Host, root: str) -> Iterator[str]:
    yield host.resolve(root, "Lib")
    for folder in (host.resolve(root, "lib"), host.resolve(root, "lib64")):
        yield from (host.resolve(folder, name) for name in host.files.names_in(folder) if name.startswith("python"))


def sites_below(host: Host, root: str) -> Iterator[str]:
    for library in (root, *_libraries(host, root)):
        folders = (host.resolve(library, name) for name in ("site-packages", "dist-packages"))
        yield from filter(host.files.is_dir, folders)


def _may_hold(host: Host, folder: str, package: str) -> bool:
    """An editable install leaves a path in a `.pth` file, or a finder that names the package."""
    for name in host.files.names_in(folder):
        if package.lower() in name.lower():
            return True
        if name.endswith(".pth") or (name.endswith(".py") and "editable" in name):
            text = host.read_text(host.resolve(folder, name))
            linked = (host.resolve(folder, line.strip()) for line in text.splitlines())
            if package in text or any(is_in(host, path, package) for path in linked):
                return True
    return False


def is_in(host: Host, folder: str, package: str) -> bool:
    return any(name.partition(".")[0] == package for name in host.files.names_in(folder))


def python_script(subject: Subject) -> Field | None:
    """In `python FILE`, `mcp run FILE` or `uv run FILE`."""
    inside = subject.inside
    if inside.command is None:
        return None
    program = program_of(inside.command)
    given = [word for word in inside.args if word.reveal_known() != "-u"]
    if program in ("mcp", "fastmcp") and given and given[0].reveal() == "run":
        given = given[1:]
    elif not re.fullmatch(r"python[\d.]*", program):
        given = [inside.command]
    return given[0] if given and given[0].reveal_known().endswith(".py") else None
