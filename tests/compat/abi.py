#!/usr/bin/env python3
"""Prints the ABI that a header declares, as XML for abidiff.

    tests/compat/abi.py capi/include/headwater.h capi/headwater.map

abidiff needs debug information to see layouts and signatures, and the library is built without it.
So this builds a stand-in, with an empty body for each of the header's functions. The compiler has
already held the real definitions to the same declarations.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def prototypes(header: Path) -> dict[str, str]:
    """Each function's declaration, by its name."""
    code = re.sub(r"/\*.*?\*/", "", header.read_text("utf-8"), flags=re.DOTALL)
    found = re.finditer(r"^\w[\w *]*\b(headwater_\w+)\([^;]*\)(?=;)", code, re.MULTILINE)
    return {declaration[1]: declaration[0] for declaration in found}


def describe(header: Path, version_script: Path) -> str:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(header, Path(folder, "headwater.h"))
        bodies = [
            f"{prototype} {{ __builtin_trap(); }}" for prototype in prototypes(header).values()
        ]
        Path(folder, "abi.c").write_text("\n".join(['#include "headwater.h"', *bodies]))
        link = f"-Wl,-soname,libheadwater.so.0,--version-script={version_script.resolve()}"
        subprocess.run(["cc", "-g", "-shared", "-fPIC", link, "abi.c"], cwd=folder, check=True)
        left_out = ("architecture", "comp-dir-path", "corpus-path", "elf-needed", "show-locs")
        abidw = ["abidw", *(f"--no-{part}" for part in left_out), "a.out"]
        return subprocess.check_output(abidw, cwd=folder, text=True)


if __name__ == "__main__":
    print(describe(Path(sys.argv[1]), Path(sys.argv[2])), end="")
