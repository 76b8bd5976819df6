"""simulate.py SHAPE KEYS LENGTH SEED: prints KEYS × LENGTH rows of simulations/SHAPE.sql as CSV."""

import sys
from pathlib import Path

import duckdb


def main() -> None:
    shape, keys, length, seed = sys.argv[1:]
    query = (Path(__file__).parent / "simulations" / f"{shape}.sql").read_text()
    with duckdb.connect() as database:
        database.execute("SET enable_progress_bar = false")
        database.execute(f"CREATE VIEW numbers(n) AS FROM range({int(keys) * int(length)})")
        # A hash of the row and the draw's number, so that threads do not change the data.
        database.execute(
            "CREATE MACRO draw(n, nth, bound) AS "
            f"(hash(({int(seed)}::BIGINT << 40) + 16 * n + nth) >> 1)::BIGINT % bound"
        )
        header = shape != "auctions"  # Flink's CSV format cannot skip one
        database.execute(f"COPY ({query}) TO '/dev/stdout' (FORMAT csv, HEADER {header})")


if __name__ == "__main__":
    main()
