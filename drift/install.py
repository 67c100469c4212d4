"""Installs a client from npm into a folder of its own."""

from __future__ import annotations

import json
import shutil
import subprocess
from pathlib import Path

from mcpenv.clients.recipes import Recipe


def install(recipe: Recipe, version: str, folder: Path) -> tuple[str, str]:
    """The client's program and its version. `version` may be `latest`; an exact one that is there is kept."""
    if _installed_version(recipe, folder) != version:
        npm = shutil.which("npm")
        if not npm:
            raise SystemExit("drift: npm is not on PATH; the clients need Node 24")
        folder.mkdir(parents=True, exist_ok=True)
        options = ["--prefix", str(folder), "--no-audit", "--no-fund", "--loglevel=error"]
        subprocess.run([npm, "install", *options, f"{recipe.package}@{version}"], check=True)
    program = shutil.which(recipe.program, path=folder / "node_modules" / ".bin")
    if not program:
        raise SystemExit(f"drift: {recipe.package} installed no program called {recipe.program}")
    return program, _installed_version(recipe, folder) or version


def _installed_version(recipe: Recipe, folder: Path) -> str | None:
    manifest = folder / "node_modules" / recipe.package / "package.json"
    return json.loads(manifest.read_bytes())["version"] if manifest.exists() else None
