"""Reads the manual's Markdown: its fenced blocks, its links, and the output that it shows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

FENCE = re.compile(r"(?P<indent>[ >]*)(?P<marks>`{3,}|~{3,})(?P<info>[^`]*)")


class Fault(Exception):
    """The page is wrong."""


@dataclass(frozen=True)
class Block:
    line: int
    language: str
    options: dict[str, str]  # from `file=a.sql no_run`
    text: str


def read(page: Path) -> tuple[list[Block], list[str]]:
    """Gives the blocks, and the page's lines with those of the blocks left empty."""
    blocks: list[Block] = []
    prose: list[str] = []
    lines = iter(page.read_text("utf-8").splitlines())
    for line in lines:
        fence = FENCE.fullmatch(line)
        if fence is None:
            prose.append(line)
            continue
        start, indent, body = len(prose) + 1, len(fence["indent"]), []
        for inner in lines:
            if inner[indent:].strip() == fence["marks"]:
                break
            body.append(inner[indent:] + "\n")
        else:
            raise Fault(f"the block at line {start} never ends")
        language, *words = fence["info"].split() or [""]
        options = {name: value for name, _, value in (word.partition("=") for word in words)}
        blocks.append(Block(start, language, options, "".join(body)))
        prose += [""] * (len(body) + 2)
    return blocks, prose


def anchors(page: Path) -> set[str]:
    """As GitHub makes them of headings."""
    headings = (line.lstrip("#").strip() for line in read(page)[1] if line.startswith("#"))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page: Path) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(read(page)[1], 1):
        for link in re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]*`", "", line)):
            if "://" in link:
                continue
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                yield number, link


def compare(shown: str, printed: str) -> None:
    """`…` stands for any text within a line, or, alone on one, for any lines."""
    pattern = ""
    for line in shown.splitlines():
        if line.strip() == "…":
            pattern += r"(?:.*\n)*?"
        else:
            pattern += ".*".join(map(re.escape, line.rstrip().split("…"))) + r"\n"
    trimmed = "".join(line.rstrip() + "\n" for line in printed.rstrip().splitlines())
    if not re.fullmatch(pattern, trimmed):
        raise Fault(f"it shows\n{shown}but the output is\n{printed}")


def commands(console: str) -> Iterator[tuple[str, str]]:
    """Gives each `$ ` command of a console block, with the output that is shown after it."""
    before, *entries = re.split(r"^\$ ", console, flags=re.MULTILINE)
    if before or not entries:
        raise Fault("a console block starts with `$ `")
    for entry in entries:
        command, shown = re.split(r"(?<!\\)\n", entry, maxsplit=1)
        yield command, shown
