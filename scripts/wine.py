"""Runs the tests on Windows CPython under Wine, in a scratch prefix and with no network but the loopback.

    python scripts/wine.py                     all of them
    python scripts/wine.py tests/edit -k sync  any arguments of pytest

It needs Linux, `micromamba`, and `apt install wine wine64 binutils-mingw-w64-x86-64 iproute2`. The first run installs
Python and the dependencies' wheels into .cache/wine, and so does the first after the dependencies change.
"""

import fcntl
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / ".cache" / "wine"
PYTHON = FOLDER / "python" / "python.exe"
RELEASE = "3.11"  # later ones ask WMI for the system's name, which crashes Wine 8
TEST_TOOLS = ("coverage", "hypothesis", "jsonschema", "keyring", "mcp", "pytest", "pytest-xdist")
# pip reads markers as this system would, so it misses what only Windows needs.
WINDOWS_ONLY = ("colorama", "pywin32", "pywin32-ctypes")
LINKER = "x86_64-w64-mingw32-ld"
ENVIRONMENT = {
    "HOME": str(FOLDER / "home"),
    "PATH": "/usr/sbin:/usr/bin:/sbin:/bin",
    "LANG": "C.UTF-8",
    "WINEPREFIX": str(FOLDER / "prefix"),
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winebus.sys=",  # no .NET, browser, menus or joysticks
}
# Wine's server and services end with the process namespace, so the prefix is saved first.
ISOLATED = [
    *("unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"),
    *("sh", "-c", 'ip link set lo up && wine "$@"; status=$?; wineserver --kill; exit $status', "sh"),
]


def wine(*words):
    # Windows programs get pipes: Wine cannot hand them every kind of Linux file.
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "bufsize": 0}
    with subprocess.Popen([*ISOLATED, *words], cwd=ROOT, env=ENVIRONMENT, **options) as process:
        process.stdin.close()
        while output := process.stdout.read(4096):
            sys.stdout.buffer.write(output)
            sys.stdout.flush()
    return process.returncode


def requirements():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    builders = [*project["build-system"]["requires"], "editables", "pip"]
    return [*project["project"]["dependencies"], *builders, *TEST_TOOLS, *WINDOWS_ONLY]


def install():
    shutil.rmtree(PYTHON.parent, ignore_errors=True)
    (FOLDER / "home").mkdir(parents=True, exist_ok=True)
    create = ["micromamba", "create", "--yes", "--quiet", "--platform", "win-64", "--channel", "conda-forge"]
    subprocess.run([*create, "--prefix", PYTHON.parent, f"python={RELEASE}"], check=True)
    for_windows = ["--platform", "win_amd64", "--python-version", RELEASE, "--only-binary", ":all:", "--no-compile"]
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--upgrade", *for_windows]
    packages = PYTHON.parent / "Lib" / "site-packages"
    subprocess.run([*pip, "--target", packages, *requirements()], check=True)
    # Windows' own pip makes mcpenv.exe.
    editable = ["--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--no-warn-script-location", "-e", "."]
    if wine("winecfg", "-v", "win10") or wine(PYTHON, "-m", "pip", "install", *editable):
        sys.exit("mcpenv could not be installed under Wine")


def supply_random_numbers():
    """Extensions written in Rust, such as pydantic's, load a library that Wine 8 lacks. Its one function has a twin."""
    library = FOLDER / "prefix" / "drive_c" / "windows" / "system32" / "bcryptprimitives.dll"
    if not library.exists():
        exports = FOLDER / "exports.def"
        exports.write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n", encoding="utf-8")
        subprocess.run([LINKER, "--shared", "--entry", "0", "--output", library, exports], env=ENVIRONMENT, check=True)


def main():
    for program in ("wine", "unshare", "ip", LINKER):
        if not shutil.which(program, path=ENVIRONMENT["PATH"]):
            sys.exit(f"{program} is not installed")
    FOLDER.mkdir(parents=True, exist_ok=True)
    # A second run would join the first one's Wine server, and end with it.
    fcntl.flock(os.open(FOLDER, os.O_RDONLY), fcntl.LOCK_EX)
    stamp, wanted = PYTHON.with_name("installed.txt"), "\n".join([str(ROOT), RELEASE, *requirements()])
    if not stamp.exists() or stamp.read_text(encoding="utf-8") != wanted:
        if not shutil.which("micromamba"):
            sys.exit("micromamba is not installed")
        install()
        stamp.write_text(wanted, encoding="utf-8")
    supply_random_numbers()
    # Wine reads a whole folder to find that a file is missing, so the tests' folders must not pile up.
    options = ["-p", "no:cacheprovider", "-o", "tmp_path_retention_policy=failed"]
    return wine(PYTHON, "-m", "pytest", *options, *(sys.argv[1:] or ["-n", "auto", "tests"]))


if __name__ == "__main__":
    sys.exit(main())
