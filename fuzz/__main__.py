"""python -m fuzz TARGET [libFuzzer's options]"""

from __future__ import annotations

import sys
from importlib import import_module

import atheris

TARGETS = ("jsonc", "toml", "dotenv", "dialects")


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
        sys.exit(f"{__doc__}\ntargets: {', '.join(TARGETS)}")
    with atheris.instrument_imports(include=["mcpenv"]):
        target = import_module(f"fuzz.{sys.argv[1]}")
        target.hold("")  # much of mcpenv is imported on use
    tokens = target.TOKENS

    def try_bytes(data: bytes) -> None:
        # Coverage does not reach into regular expressions, so all bytes but printable ASCII stand for whole tokens.
        text = "".join(chr(byte) if 32 <= byte < 127 else tokens[byte % len(tokens)] for byte in data)
        try:
            target.hold(text)
        except Exception:
            print(f"failing text: {text!a}", file=sys.stderr)
            raise

    atheris.Setup([sys.argv[0], "-timeout=5", "-max_len=64", "-len_control=0", *sys.argv[2:]], try_bytes)
    atheris.Fuzz()


main()
