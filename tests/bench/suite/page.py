"""Puts figures in docs/performance.md, each between a pair of comments with its part's name."""

import re

from harness import Failure
from workloads import SUITE

DOCS = SUITE.parents[2] / "docs"
CHART = "images/performance.svg"


def write_sections(sections: dict[str, str]) -> None:
    page = DOCS / "performance.md"
    text = page.read_text()
    for name, section in sections.items():
        found = re.search(f"<!-- {name}: begin -->\n(.*)<!-- {name}: end -->", text, re.DOTALL)
        if not found:
            raise Failure(f"{page} has no section for {name}")
        text = f"{text[: found.start(1)]}\n{section}\n{text[found.end(1) :]}"
    page.write_text(text)
