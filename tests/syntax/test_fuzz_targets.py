"""A short seeded run of each fuzz target, without atheris, so that the targets keep working."""

import shutil
from importlib import import_module
from pathlib import Path
from random import Random

import pytest

with_npm = pytest.mark.skipif(
    not (shutil.which("node") and (Path(__file__).parents[2] / "fuzz/node_modules").is_dir()),
    reason="needs Node, and npm install in fuzz/",
)


@pytest.mark.parametrize(
    "name", ["toml", "dialects", pytest.param("jsonc", marks=with_npm), pytest.param("dotenv", marks=with_npm)]
)
def test_a_target_holds_on_random_tokens(name):
    target, random = import_module(f"fuzz.{name}"), Random(0)
    for _ in range(500):
        target.hold("".join(random.choices(target.TOKENS, k=random.randint(1, 6))))
