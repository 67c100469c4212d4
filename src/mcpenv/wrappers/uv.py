"""`uv run` and `uvx`: `--directory` moves the working folder, and env files set what is not set yet."""

from __future__ import annotations

from functools import partial

from mcpenv.model.value import Field, Value
from mcpenv.syntax.dotenv import parse_dotenvy
from mcpenv.wrappers import files, words
from mcpenv.wrappers.inside import Inside

_WITH_VALUE = frozenset(
    """-C -P -b -c -f -i -p -w --allow-insecure-host --build-constraints --cache-dir --color --config-file
    --config-setting --constraints --default-index --directory --env-file --exclude-newer --extra --extra-index-url
    --find-links --fork-strategy --from --group --index --index-strategy --index-url --keyring-provider --link-mode
    --no-binary-package --no-build-isolation-package --no-build-package --no-extra --no-group --only-group --overrides
    --package --prerelease --project --python --python-platform --python-preference --refresh-package
    --reinstall-package --resolution --upgrade-package --with --with-editable --with-requirements""".split()
)


def peel(inside: Inside, program: str, args: list[Field]) -> list[Field] | None:
    found, inner = words.options(args, _WITH_VALUE.__contains__)
    if program == "uv":
        inner = inner[words.starts_with(inner, "tool") :]
        if not words.starts_with(inner, "run"):
            return None
        own, inner = words.options(inner[1:], _WITH_VALUE.__contains__)
        found += own
    inside.enter("uv run" if program == "uv" else program)
    inside.searchable = False  # uv looks in the project's or the tool's own environment first
    for word in words.values(found, "--directory")[-1:]:
        inside.folder = inside.path_of(word)
    named = words.values(found, "--env-file")
    if not named and (listed := inside.env.get("UV_ENV_FILE")):
        if isinstance(listed, Field) and " " not in listed.reveal_known():
            named = [listed]
        else:
            inside.may_add = "UV_ENV_FILE"
    for word in [] if words.has(found, "--no-env-file") else reversed(named):
        files.fill_in(inside, _values(inside, word))
    return inner


def _values(inside: Inside, word: Field) -> dict[str, Value]:
    try:
        return files.read(inside, word).values(partial(parse_dotenvy, lookup=inside.env.text))
    except OverflowError:
        inside.may_add = "the env file"
        return {}
