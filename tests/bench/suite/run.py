#!/usr/bin/env python3
"""Measure Headwater against a floor, its peers and its targets; see docs/performance.md."""

import argparse
import json
import os
import platform
import re
import sys
import tempfile
import textwrap
import time
import tomllib
from dataclasses import asdict, dataclass, field, replace
from importlib import metadata, util
from pathlib import Path
from subprocess import CalledProcessError

import chart
import page
from comparison import Comparison, compare
from contenders import NAMES, PEERS
from figures import FIGURES
from harness import Failure, Harness
from report import Table, verdicts
from workload_tables import overheads, workload_table
from workloads import SUITE, WORKLOADS, Workload

WORKLOAD_NAMES = {workload.name: workload for workload in WORKLOADS}
PARTS = [*WORKLOAD_NAMES, *FIGURES]
NEED_TOOLS = [
    "ordered",
    "nexmark",
    "push",
    "buses",
    "cluster",
    "cluster_bytes",
    "cluster_memory",
    "flink",
    "flink_rocksdb",
    "flink_growth",
]
LEAST_ROUNDS = 5


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("build", type=Path, help="a build folder in which bench_programs has been built")
    add("--scale", type=float, default=1.0, help="multiplies the number of keys (default: 1)")
    add("--seed", type=int, default=1, help="of the simulated data (default: 1)")
    add("--rounds", type=int, default=LEAST_ROUNDS, help="for every figure (default: 5)")
    add("--only", metavar="NAME,...", default="", help=f"of: workloads, {', '.join(PARTS + NAMES)}")
    add("--no-peers", action="store_true", help="leave out what needs DuckDB, Rust, Go or Java")
    add("--floor", type=Path, metavar="PROGRAM", help="takes blackouts|accidents FILE")
    add("--json", action="store_true", help="print JSON instead of tables")
    add("--write-docs", action="store_true", help="put these parts in docs/performance.md")
    arguments = parser.parse_args()

    only = set(arguments.only.split(",")) - {""}
    if "workloads" in only:
        only = only - {"workloads"} | {*WORKLOAD_NAMES}
    if unknown := only - {*PARTS, *NAMES}:
        parser.error(f"--only does not know {', '.join(sorted(unknown))}")
    if not (0 < arguments.scale <= 100 and arguments.rounds > 0 and arguments.seed >= 0):
        parser.error("--scale (up to 100) and --rounds must be positive, and --seed not negative")
    arguments.is_full_size = arguments.scale == 1 and arguments.rounds >= LEAST_ROUNDS
    chosen = [name for name in NAMES if name in only]
    if arguments.write_docs and (chosen or arguments.no_peers or not arguments.is_full_size):
        parser.error(
            f"--write-docs needs every contender, scale 1, and {LEAST_ROUNDS} rounds or more"
        )
    arguments.parts = [part for part in PARTS if part in only] or [
        part
        for part in PARTS
        if not (chosen and part in FIGURES or arguments.no_peers and part in NEED_TOOLS)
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
        f"Scale {arguments.scale:g}, seed {arguments.seed}, {arguments.rounds} rounds"
        f"{', with a floor given by `--floor`' if arguments.floor else ''}."
    )


@dataclass
class Run:
    comparisons: dict[Workload, Comparison] = field(default_factory=dict)
    tables: dict[str, Table] = field(default_factory=dict)  # by part
    failed: list[str] = field(default_factory=list)


def measure(arguments: argparse.Namespace) -> Run:
    """A part that fails gives no figures, and the others go on."""
    build = arguments.build.resolve()
    floor = arguments.floor and arguments.floor.resolve()
    run = Run()
    with tempfile.TemporaryDirectory(prefix="bench-data-", dir=build) as scratch:
        harness = Harness(build, Path(scratch), arguments.scale, arguments.seed, arguments.rounds)
        for part in arguments.parts:
            start = time.monotonic()
            try:
                if workload := WORKLOAD_NAMES.get(part):
                    comparison = compare(harness, workload, arguments.names, floor)
                    run.comparisons[workload] = comparison
                    table = workload_table(workload, comparison)
                else:
                    table = FIGURES[part](harness)
            except (Failure, CalledProcessError) as failure:
                print(f"bench: {part}: {failure}", file=sys.stderr)
                run.failed.append(part)
                continue
            run.tables[part] = table
            print(f"bench: {part} took {time.monotonic() - start:.0f} s", file=sys.stderr)
            print(table.section(), file=sys.stderr if arguments.json else None, flush=True)
            if arguments.write_docs:
                page.write_sections({part: table.section()})
    return run


def write_overview(setting: str, comparisons: dict[Workload, Comparison]) -> None:
    (page.DOCS / page.CHART).write_text(chart.draw(comparisons))
    picture = f"![CPU over the floor, by workload and contender]({page.CHART})\n"
    overview = [overheads(comparisons).markdown(), picture, textwrap.fill(setting, 100) + "\n"]
    page.write_sections({"overview": "\n".join(overview)})


def main() -> None:
    arguments = parse_arguments()
    setting = describe_run(arguments)
    run = measure(arguments)
    targets = [target for table in run.tables.values() for target in table.targets]
    if arguments.json:
        figures = {
            part: [dict(zip(table.headings, row, strict=True)) for row in table.rows]
            for part, table in run.tables.items()
            if part in FIGURES
        }
        everything = {
            "setting": setting,
            "workloads": {each.name: asdict(found) for each, found in run.comparisons.items()},
            "figures": figures,
            "targets": [asdict(target) for target in targets],
        }
        print(json.dumps(everything, indent=2, ensure_ascii=False))
    else:
        missed = replace(verdicts([each for each in targets if not each.met]), title="Missed")
        summaries = (overheads(run.comparisons), missed)
        print(*(table.section() for table in summaries if table.rows), setting, sep="\n")
        if not arguments.is_full_size:
            print(f"The targets are meant for scale 1, and for {LEAST_ROUNDS} rounds or more.")
    if arguments.write_docs and run.comparisons.keys() == WORKLOADS.keys():
        write_overview(setting, run.comparisons)
    if run.failed:
        raise Failure(f"no figures for {', '.join(run.failed)}")


if __name__ == "__main__":
    try:
        main()
    except (Failure, OSError) as failure:
        sys.exit(f"bench: {failure}")
