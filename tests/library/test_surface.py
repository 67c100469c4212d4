import doctest
import subprocess
import sys
from pathlib import Path

import mcpenv

PAGE = Path(__file__).parents[2] / "docs" / "library.md"


def test_every_public_name_loads_and_is_documented():
    for name in mcpenv.__all__:
        assert getattr(mcpenv, name).__doc__
        assert f"`{name}`" in PAGE.read_text(encoding="utf-8")
    assert not hasattr(mcpenv, "unknown")


def test_importing_the_package_loads_nothing_else(scratch):
    code = "import sys; before = set(sys.modules); import mcpenv; print(*set(sys.modules) - before)"
    assert subprocess.check_output([sys.executable, "-c", code], env=scratch.env, text=True).split() == ["mcpenv"]


def test_the_pages_example():
    failed, attempted = doctest.testfile(str(PAGE), module_relative=False, encoding="utf-8")
    assert (failed, attempted > 0) == (0, True)
