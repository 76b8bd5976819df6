"""duckdb_peer.py WORKLOAD FILE: a query in DuckDB, each result with its inputs' row numbers."""

import sys
from pathlib import Path

import duckdb


def main() -> None:
    workload, path = sys.argv[1:]
    has_iso_times = workload.endswith("_text")
    query = Path(__file__).parent / "duckdb_queries" / f"{workload.removesuffix('_text')}.sql"
    seconds = "epoch_us(ts) // 1000000" if has_iso_times else "ts"
    with duckdb.connect() as database:
        database.execute("SET enable_progress_bar = false")
        database.execute("CREATE TABLE file AS FROM read_csv(?)", [path])
        database.execute(
            f"CREATE VIEW inputs AS SELECT rowid + 1 AS id, * REPLACE ({seconds} AS ts) FROM file"
        )
        database.execute(
            f"COPY (SELECT cells, ids FROM ({query.read_text()})) "
            "TO '/dev/stdout' (FORMAT csv, HEADER false, DELIMITER ';', QUOTE '')"
        )


if __name__ == "__main__":
    main()
