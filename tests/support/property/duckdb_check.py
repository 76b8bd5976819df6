"""Hold the model of the seeded property test against DuckDB: duckdb_check.py PRINT_MODELS

The property test holds Headwater against the model, with the same seeds.
"""

import re
import subprocess
import sys
from collections import Counter

import duckdb


def rows_from_duckdb(sql: str) -> Counter[str]:
    # It takes rows far faster in one statement than in many.
    sql = re.sub(
        r"(INSERT INTO \w+ VALUES )[^;]*;(?:\1[^;]*;)+",
        lambda run: run[0].replace(";" + run[1], ", "),
        sql,
    )
    with duckdb.connect(config={"threads": 1}) as database:
        return Counter(
            row for (row,) in database.execute("SET integer_division = true;" + sql).fetchall()
        )


def main() -> int:
    printed = subprocess.check_output([sys.argv[1]], text=True)
    agreed = 0
    for case in re.split(r"^sql ", printed, flags=re.MULTILINE)[1:]:
        head, *lines = case.splitlines()
        seed, sql = head.split(" ", 1)
        expected, got = Counter(line.removeprefix("row ") for line in lines), rows_from_duckdb(sql)
        if got != expected:
            print(
                f"HEADWATER_SEED={seed}: only the model has {list(expected - got)[:3]}, only DuckDB {list(got - expected)[:3]}"
            )
            return 1
        agreed += len(lines)
    print(f"the model and DuckDB agree on {agreed} rows")
    return 0 if agreed else 1


if __name__ == "__main__":
    sys.exit(main())
