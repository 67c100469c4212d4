"""Whether the engine of Docker Desktop, Colima or the like runs, told from its socket's file. Nothing is opened."""

from __future__ import annotations

import json

from mcpenv.model import limits
from mcpenv.model.host import Host
from mcpenv.model.prediction import Prediction
from mcpenv.text.errors import FileError


def absent_socket(server: Prediction, memo: dict[object, object]) -> str | None:
    """The socket of docker's current context, if it belongs in the home folder and is not there."""
    host, env = server.host, server.env
    folder = env.text("DOCKER_CONFIG") or host.at_home(".docker")
    if host.portable or not (folder and host.home) or env.text("DOCKER_HOST"):
        return None
    key = "docker's socket", folder, env.text("DOCKER_CONTEXT")
    if key not in memo:
        memo[key] = _absent(host, *key[1:])
    return str(memo[key]) if memo[key] else None


def _absent(host: Host, folder: str, chosen: str) -> str | None:
    context = chosen or _text_at(host, host.resolve(folder, "config.json"), "currentContext")
    if not context:
        return None
    from hashlib import sha256

    digest = sha256(context.encode(errors="replace")).hexdigest()
    address = _text_at(
        host, host.resolve(folder, "contexts", "meta", digest, "meta.json"), "Endpoints", "docker", "Host"
    )
    path = address.removeprefix("unix://")
    is_own = path != address and host.home and host.contains(host.home, path)
    return host.resolve(path) if is_own and not host.files.exists(path) else None


def _text_at(host: Host, path: str, *keys: str) -> str:
    if not host.files.is_file(path):
        return ""

    try:
        data = json.loads(host.read_text(path, limits.MANIFEST_BYTES))
    except (FileError, ValueError, RecursionError):
        return ""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, str) else ""
