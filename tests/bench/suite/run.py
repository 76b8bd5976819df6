#!/usr/bin/env python3
"""Measure Headwater against a floor, its peers and its targets; see docs/performance.md."""

import argparse
import json
import os
import platform
import re
import sys
import tempfile
import tomllib
from dataclasses import asdict
from importlib import metadata, util
from pathlib import Path
from subprocess import CalledProcessError

import chart
from contenders import NAMES, PEERS
from figures import FIGURES
from lab import Failure, Lab
from race import Race, race
from report import Table, race_table, verdicts, worst_cases
from workloads import SUITE, WORKLOADS

DOCS = SUITE.parents[2] / "docs"
BEGIN, END = "<!-- figures: begin -->\n", "<!-- figures: end -->\n"
PARTS = [*(workload.name for workload in WORKLOADS), *FIGURES]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("build", type=Path, help="a build folder in which bench_programs has been built")
    add("--scale", type=float, default=1.0, help="multiplies the number of keys (default: 1)")
    add("--seed", type=int, default=1, help="of the simulated data (default: 1)")
    add("--rounds", type=int, default=7, help="slow contenders get fewer (default: 7)")
    add("--only", metavar="NAME,...", default="", help=f"of: {', '.join(PARTS + NAMES)}")
    add("--no-peers", action="store_true", help="leave out DuckDB, Timely and the cluster")
    add("--floor", type=Path, metavar="PROGRAM", help="takes blackouts|accidents FILE")
    add("--json", action="store_true", help="print JSON instead of tables")
    add("--write-docs", action="store_true", help="put this run in docs/performance.md")
    arguments = parser.parse_args()

    only = set(arguments.only.split(",")) - {""}
    if unknown := only - {*PARTS, *NAMES}:
        parser.error(f"--only does not know {', '.join(sorted(unknown))}")
    if not (0 < arguments.scale <= 100 and arguments.rounds > 0 and arguments.seed >= 0):
        parser.error("--scale (up to 100) and --rounds must be positive, and --seed not negative")
    if arguments.write_docs and (only or arguments.no_peers):
        parser.error("--write-docs needs a whole run")
    chosen = [name for name in NAMES if name in only]
    arguments.parts = [part for part in PARTS if part in only] or [
        part
        for part in PARTS
        if not (chosen and part in FIGURES or arguments.no_peers and part.startswith("cluster"))
    ]
    arguments.names = [n for n in chosen or NAMES if not (arguments.no_peers and n in PEERS)]
    if set(arguments.parts) <= set(FIGURES):
        arguments.names = []
    if "duckdb" in arguments.names and not util.find_spec("duckdb"):
        parser.error(f"install {SUITE / 'requirements.txt'}, or give --no-peers")
    return arguments


def describe_run(arguments: argparse.Namespace) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    options = json.loads((arguments.build / "meson-info" / "intro-buildoptions.json").read_text())
    level = next(option["value"] for option in options if option["name"] == "optimization")
    software = [f"Headwater at -O{level}"]
    if "duckdb" in arguments.names:
        software.append(f"DuckDB {metadata.version('duckdb')}")
    if "timely" in arguments.names:
        crates = tomllib.loads((SUITE / "timely" / "Cargo.lock").read_text())["package"]
        software += [f"Timely {crate['version']}" for crate in crates if crate["name"] == "timely"]
    return (
        f"Measured on {len(os.sched_getaffinity(0))} cores of "
        f"{model[1] if model else platform.machine()} with {memory:.0f} GiB, under "
        f"{platform.freedesktop_os_release()['PRETTY_NAME']}; {', '.join(software)}. "
        f"Scale {arguments.scale:g}, seed {arguments.seed}, "
        f"and {'another' if arguments.floor else 'its own'} floor."
    )


def measure(arguments: argparse.Namespace) -> tuple[dict[str, Race], list[Table]]:
    build = arguments.build.resolve()
    floor = arguments.floor and arguments.floor.resolve()
    workloads = {workload.name: workload for workload in WORKLOADS}
    races, tables = {}, []
    with tempfile.TemporaryDirectory(prefix="bench-data-", dir=build) as scratch:
        lab = Lab(build, Path(scratch), arguments.scale, arguments.seed)
        for part in arguments.parts:
            if part in FIGURES:
                tables.append(FIGURES[part](lab, arguments.rounds))
            else:
                races[part] = race(lab, workloads[part], arguments.names, arguments.rounds, floor)
                tables.append(race_table(part, races[part]))
            print(tables[-1].markdown(), file=sys.stderr if arguments.json else None, flush=True)
    return races, tables


def write_docs(setting: str, races: dict[str, Race], tables: list[Table]) -> None:
    page = DOCS / "performance.md"
    before, rest = page.read_text().split(BEGIN)
    _, after = rest.split(END)
    picture = "![CPU over the floor, by workload and contender](images/performance.svg)\n"
    block = "\n".join([f"{setting}\n", picture, *(table.markdown() for table in tables)])
    (DOCS / "images" / "performance.svg").write_text(chart.draw(races))
    page.write_text(f"{before}{BEGIN}\n{block}\n{END}{after}")


def main() -> None:
    arguments = parse_arguments()
    setting = describe_run(arguments)
    races, tables = measure(arguments)
    summaries = [table for table in (verdicts(tables), worst_cases(races)) if table.rows]
    if arguments.json:
        run = {
            "setting": setting,
            "workloads": {name: asdict(outcome) for name, outcome in races.items()},
            "figures": {
                part: [dict(zip(table.headings, row, strict=True)) for row in table.rows]
                for part, table in zip(arguments.parts, tables, strict=True)
                if part in FIGURES
            },
            "targets": [asdict(target) for table in tables for target in table.targets],
        }
        print(json.dumps(run, indent=2, ensure_ascii=False))
    else:
        print(*(table.markdown() for table in reversed(summaries)), setting, sep="\n")
        if arguments.scale != 1:
            print("The targets are meant for scale 1; in a small run, start-up outweighs the work.")
    if arguments.write_docs:
        write_docs(setting, races, summaries + tables)


if __name__ == "__main__":
    try:
        main()
    except (Failure, OSError, CalledProcessError) as failure:
        sys.exit(f"bench: {failure}")
