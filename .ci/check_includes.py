#!/usr/bin/env python3
"""Fails if an include points up the layers, or if folders include each other in a circle.

Run it at the root of the checkout, with the C and C++ files to check as its arguments.
"""

import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path

# A layer may include those before it.
LAYERS = ["runtime", "forward", "capi", "bindings", "examples", "tests"]
SEARCH_PATH = [Path(), Path("capi/include"), Path("capi/internal"), Path("bindings/cpp")]
DIRECTIVE = re.compile(r'\s*#\s*include\s*(["<])([^">]+)[">]')


@dataclass(frozen=True)
class Include:
    source: Path
    line: int
    target: Path

    def __str__(self) -> str:
        return f"  {self.source}:{self.line} includes {self.target}"


def resolve(source: Path, name: str, is_quoted: bool) -> Path | None:
    """The project's file of that name, or None for another library's."""
    for folder in [source.parent] * is_quoted + SEARCH_PATH:
        if (folder / name).is_file():
            return Path(os.path.normpath(folder / name))
    # A generated header exists only in the build folder.
    return Path(name) if Path(name).parts[0] in LAYERS else None


def includes_in(source: Path) -> Iterator[Include]:
    for line, text in enumerate(source.read_text("utf-8").splitlines(), 1):
        if (found := DIRECTIVE.match(text)) and (
            target := resolve(source, found[2], found[1] == '"')
        ):
            yield Include(source, line, target)


def height(file: Path) -> int:
    """A binding's own tests count as tests."""
    is_in_layer = file.parts[0] in LAYERS and "tests" not in file.parts
    return LAYERS.index(file.parts[0] if is_in_layer else "tests")


def circles(includes: list[Include]) -> Iterator[str]:
    """Describes one circle, sets its weakest link aside, and looks for the next."""
    links: dict[Path, dict[Path, list[Include]]] = defaultdict(lambda: defaultdict(list))
    for include in includes:
        if include.source.parent != include.target.parent and include.target.is_file():
            links[include.source.parent][include.target.parent].append(include)
    while True:
        try:
            TopologicalSorter(links).prepare()
            return
        except CycleError as error:
            folders = error.args[1][::-1]
        steps = sorted(pairwise(folders), key=lambda step: len(links[step[0]][step[1]]))
        lines = [f"folders include each other in a circle: {' -> '.join(map(str, folders))}"]
        lines += [str(include) for start, end in steps for include in links[start][end]]
        yield "\n".join(lines)
        start, end = steps[0]
        del links[start][end]


def faults(sources: list[Path]) -> list[str]:
    includes = [include for source in sources for include in includes_in(source)]
    upward = [each for each in includes if height(each.target) > height(each.source)]
    order = " -> ".join(reversed(LAYERS))
    found = [f"an include points up, against {order}\n{include}" for include in upward]
    return [*found, *circles([include for include in includes if include not in upward])]


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    sys.exit("\n".join(faults([Path(name) for name in sys.argv[1:]])) or None)
