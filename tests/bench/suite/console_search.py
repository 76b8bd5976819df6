"""How soon the console answers on journals of ten million inputs, and in how much memory."""

import json
import re
import subprocess
import time
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Any
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from harness import Failure, Harness, medians, peak_bytes
from report import MEGABYTE, Table, at_most
from workloads import DAILY, Data, Workload

GRID = Data("grid", 10_000, 42)
JOURNALS = {"daily totals": replace(DAILY, data=GRID), "every row": Workload("copies", GRID)}
# What the page asks for: the route, its parameters, and how many results make it stop.
SEARCHES: dict[str, tuple[str, dict[str, str], int | None]] = {
    "the newest": ("results", {}, 20),
    "one meter": ("results", {"q": "meter=137"}, 20),
    "a word that none has": ("results", {"q": "nowhere"}, None),
    "the timeline": ("timeline", {}, None),
}


def timed(url: str, route: str, parameters: dict[str, str]) -> tuple[float, Any]:
    start = time.perf_counter()
    with build_opener(ProxyHandler({})).open(f"{url}api/{route}?{urlencode(parameters)}") as reply:
        answer = json.load(reply)
    return time.perf_counter() - start, answer


def search(url: str, route: str, parameters: dict[str, str], enough: int | None) -> list[float]:
    """The seconds that each answer took, as `next` is followed."""
    seconds, found, answer = [], 0, {"next": ""}
    while answer["next"] is not None and found != enough:
        took, answer = timed(url, route, {**parameters, "next": answer["next"]})
        seconds.append(took)
        found += len(answer.get("results", []))
    return seconds


def measure(harness: Harness, name: str, journal: Path, table: Table) -> None:
    listing = medians(harness.measure_rounds([harness.command, "results", journal])[0]).wall
    command = [str(harness.command), "console", str(journal), "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http://\S+", server.stderr.readline() if server.stderr else "")
            if not url:
                raise Failure("the console did not start")
            results = timed(url[0], "run", {})[1]["results"]
            slowest = 0.0
            for title, request in SEARCHES.items():
                rounds = [search(url[0], *request) for _ in range(harness.rounds)]
                whole, longest = median(map(sum, rounds)), max(map(max, rounds))
                slowest = max(slowest, longest)
                peak = peak_bytes(server.pid) / MEGABYTE
                table.rows.append([name, results, title, longest, whole / listing, peak])
        finally:
            server.terminate()
    table.targets.append(at_most(f"The slowest answer on {name}", slowest, 1, " s"))


def console(harness: Harness) -> Table:
    table = Table(
        f"Searching the results of {harness.rows(GRID):,} inputs",
        ["Journal", "Results", "Search for", "Slowest answer, s", "× `results`", "Peak MB"],
    )
    for name, workload in JOURNALS.items():
        harness.measure(harness.forward(workload))
        journal = harness.journal.rename(harness.scratch / workload.name)
        measure(harness, name, journal, table)
    return table
