"""Top-N, ASOF JOIN, a moving average and a pattern, beside DuckDB on one thread."""

from comparison import check, time_rounds
from contenders import MODES, contender_for
from harness import Harness, medians, ratios
from report import MEGABYTE, Table, at_most
from workloads import Data, Workload

TRADES = Data("trades", 1000, 8000)
PATTERN = Workload("pattern", TRADES)
RULES = [
    Workload("top_n", TRADES),
    Workload("asof", TRADES, joined=(Data("quotes", 250, 8000),)),
    Workload("moving_average", TRADES),
    PATTERN,
]


def ordered(harness: Harness) -> Table:
    table = Table(
        "Operators that order rows, in CPU ns a row",
        ["Workload", "Rows", "Results", "Off", "Backward", "Forward", "DuckDB", "Forward peak MB"],
    )
    for workload in RULES:
        names = [*MODES, "duckdb"]
        entries = [entry for name in names if (entry := contender_for(harness, workload, name))]
        results = check(workload, entries)
        # DuckDB has no patterns. Its query only checks the results, and is no fair peer.
        costs = time_rounds(harness, entries[:-1] if workload == PATTERN else entries)
        rows = sum(map(harness.rows, workload.tables))
        cpu = {name: 1e9 * medians(own).cpu / rows for name, own in costs.items()}
        peak = medians(costs["forward"]).peak / MEGABYTE
        table.rows.append([workload.name, rows, results, *map(cpu.get, names), peak])
        if peer := costs.get("duckdb"):
            on = max(ratios(costs[mode], peer).cpu for mode in ("backward", "forward"))
            table.targets.append(at_most(f"{workload.name}, on ÷ `duckdb`", on, 1))
    return table
