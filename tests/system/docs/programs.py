"""Builds the manual's programs against the installed library, as their readers would."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path

from session import ROOT, Session

Command = list[str | Path]
WARNINGS = ["-Wall", "-Wextra", "-Wno-missing-field-initializers", "-Werror"]


def pkg_config(*options: str) -> list[str]:
    return subprocess.check_output(["pkg-config", *options, "headwater"], text=True).split()


@cache
def crates() -> dict[str, Path]:
    """The libraries that the workspace's tests are built with, which saves building others."""
    command = ["cargo", "test", "-q", "--locked", "--workspace", "--no-run"]
    messages = subprocess.check_output(
        [*command, "--message-format=json"], cwd=ROOT / "bindings" / "rust", text=True
    )
    return {
        message["target"]["name"]: Path(file)
        for message in map(json.loads, messages.splitlines())
        for file in message.get("filenames", [])
        if file.endswith(".rlib")
    }


def c(session: Session, source: Path) -> Command:
    compiler = ["cc", "-std=c11"] if source.suffix == ".c" else ["c++", "-std=c++20"]
    program = source.with_suffix("")
    session.run(*compiler, *WARNINGS, source, *pkg_config("--cflags", "--libs"), "-o", program)
    return [program]


def rust(session: Session, source: Path) -> Command:
    named = set(re.findall(r"(?<![\w:])(\w+)::", source.read_text("utf-8"))) & crates().keys()
    options = [f"--extern={name}={crates()[name]}" for name in named]
    options += [f"-Ldependency={crates()['headwater'].parent}", *pkg_config("--libs-only-L")]
    program = source.with_suffix("")
    session.run("rustc", "--edition=2024", "-Dwarnings", *options, source, "-o", program)
    return [program]


def go(session: Session, source: Path) -> Command:
    module = (ROOT / "examples" / "go" / "go.mod").read_text()
    source.with_name("go.mod").write_text(module.replace("../..", str(ROOT)))
    program = source.with_suffix("")
    session.run("go", "build", "-o", program, folder=source.parent)
    return [program]


def python(session: Session, source: Path) -> Command:
    interpreter = os.environ.get("HEADWATER_PYTHON", sys.executable)
    session.run(interpreter, "-m", "py_compile", source)
    return [interpreter, source]


# For each language, its source file and what turns that into a command.
BUILDERS: dict[str, tuple[str, Callable[[Session, Path], Command]]] = {
    "c": ("main.c", c),
    "cpp": ("main.cpp", c),
    "rust": ("main.rs", rust),
    "go": ("main.go", go),
    "python": ("main.py", python),
}
