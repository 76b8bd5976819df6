"""How fast rows get in: from files on two cores, and from a program in each language."""

from agreement import digest, read_command_csv, require_agreement
from harness import Harness, lines_of, medians, pinned, ratios
from report import Table, at_least, at_most
from workloads import ACCIDENTS, BLACKOUTS, BLACKOUTS_JSON, SUITE, Data

BUILD_TOOL = SUITE.parents[1] / "system" / "interop" / "build.sh"
NANOSECONDS_FOR_ONE_ROW = {"C": 80, "Rust": 80, "Go": 200}


def threads(harness: Harness) -> Table:
    table = Table(
        "Reading on two threads, in backward mode, by the wall clock",
        ["Workload", "1 thread, s", "2 threads, s", "Speed-up"],
    )
    for workload in (BLACKOUTS, ACCIDENTS, BLACKOUTS_JSON):
        runs = {f"{n} threads": harness.headwater(workload, "--threads", str(n)) for n in (1, 2)}
        digests = {
            name: digest(
                read_command_csv(lines_of([*run, "--format=csv"]), workload.data.table), True
            )
            for name, run in runs.items()
        }
        require_agreement(workload.name, digests)
        one, two = harness.measure_rounds(*([*run, "--format=jsonl"] for run in runs.values()))
        gain = ratios(one, two).wall
        table.rows.append([workload.name, medians(one).wall, medians(two).wall, gain])
        table.targets.append(at_least(f"{workload.name}, two threads over one", gain, 1.5))
    return table


def push(harness: Harness) -> Table:
    """Links the library that pkg-config finds, as a program of yours would."""
    table = Table(
        "Pushing blackouts' rows from a program, in CPU ns a row",
        ["Language", "One row at a time", "4,096 structs", "4,096 rows as columns"],
    )
    data = Data("grid", 10_000, 10).scaled(harness.scale)
    for language, limit in NANOSECONDS_FOR_ONE_ROW.items():
        tool = harness.scratch / f"push_{language}"
        harness.measure([BUILD_TOOL, language.lower(), "push_bench", tool])
        cost = harness.probe(pinned([tool, str(data.keys), str(data.length)]))
        table.rows.append([language, cost["row"], cost.get("structs"), cost["columns"]])
        table.targets.append(
            at_most(f"A push of one row from {language}", cost["row"], limit, " ns")
        )
    return table
