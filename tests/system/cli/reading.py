"""Reads one file through a table, for the tests of the readers."""

import json
from typing import Any


def run_of(
    headwater: Any, content: str | bytes, columns: str = "", options: str = "", name: str = "t.csv"
) -> tuple[str, ...]:
    """The arguments that print every row of a table t, whose event time is ts."""
    declared = ", ".join(filter(None, ["ts TIMESTAMP", columns]))
    given = ", ".join(filter(None, ["event_time = 'ts'", options]))
    sql = f"CREATE TABLE t ({declared}) WITH ({given}); SELECT * FROM t"
    return "run", headwater.write("q.sql", sql), "--input", "t=" + headwater.write(name, content)


def read(
    headwater: Any, run: tuple[str, ...], column: str, *flags: str
) -> tuple[list[Any], list[str], str]:
    """A column's values, the messages for the rejected rows, and what else was said."""
    done = headwater(*run, *flags, "--format", "jsonl", "--rejects", "rejects")
    values = [json.loads(line)["row"][column] for line in done.stdout.split("\n")[:-1]]
    return values, [each["message"] for each in headwater.rejects()], done.stderr
