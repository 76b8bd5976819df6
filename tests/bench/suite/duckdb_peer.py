"""duckdb_peer.py CONTENDER REPORT WORKLOAD FILE [QUOTES]: a query in DuckDB, as a batch.

Its times go to REPORT as JSON. They leave out starting Python, which is not DuckDB's work.
"""

import json
import sys
import time
from pathlib import Path

import duckdb


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def run(contender: str, workload: str, path: str, quotes: str | None = None) -> None:
    query = Path(__file__).parent / "duckdb_queries" / f"{workload.removesuffix('_json')}.sql"
    file = literal(path)
    rows = f"FROM read_csv({file})"
    if workload.endswith("_json"):
        rows = f"SELECT * REPLACE (epoch_us(ts) // 1000000 AS ts) FROM read_json({file})"
    with duckdb.connect(config={"threads": 1} if contender == "duckdb" else {}) as database:
        database.execute("SET enable_progress_bar = false")
        if quotes:
            database.execute(f"CREATE VIEW quotes AS FROM read_csv({literal(quotes)})")
        if contender == "duckdb_lineage":
            # Only a table's rows have numbers.
            database.execute(f"CREATE TABLE file AS {rows}")
            database.execute("CREATE VIEW inputs AS SELECT rowid + 1 AS id, * FROM file")
            columns = "cells, ids"
        else:
            # The optimiser drops the lists of ids, which nothing reads.
            database.execute(f"CREATE VIEW inputs AS SELECT 0 AS id, * FROM ({rows})")
            columns = "cells"
        database.execute(
            f"COPY (SELECT {columns} FROM ({query.read_text()})) "
            "TO '/dev/stdout' (FORMAT csv, HEADER false, DELIMITER ';', QUOTE '')"
        )


def main() -> None:
    contender, report, workload, *paths = sys.argv[1:]
    cpu, wall = time.process_time(), time.monotonic()
    run(contender, workload, *paths)
    times = {"cpu": time.process_time() - cpu, "wall": time.monotonic() - wall}
    Path(report).write_text(json.dumps(times))


if __name__ == "__main__":
    main()
