"""Runs a query on one table t, for the tests of SQL."""

import json
from decimal import Decimal
from typing import Any


def table(columns: str = "") -> str:
    declared = ", ".join(filter(None, ["ts TIMESTAMP", columns]))
    return f"CREATE TABLE t ({declared}) WITH (event_time = 'ts');\n"


def query(
    headwater: Any, sql: str, content: str, name: str = "t.csv"
) -> tuple[list[tuple[Any, ...]], list[str]]:
    """The results, in which a fraction keeps its digits, and the messages for the rejected rows."""
    run = "run", headwater.write("q.sql", sql), "--input", "t=" + headwater.write(name, content)
    printed = headwater(*run, "--format", "jsonl", "--rejects", "rejects").stdout
    rows = [json.loads(line, parse_float=Decimal)["row"] for line in printed.split("\n")[:-1]]
    return [tuple(row.values()) for row in rows], [each["message"] for each in headwater.rejects()]


def spelt(rows: list[tuple[Any, ...]]) -> str:
    """With | between cells, a space between rows, and - for NULL."""
    return " ".join("|".join("-" if cell is None else str(cell) for cell in row) for row in rows)


def results(headwater: Any, sql: str, content: str, name: str = "t.csv") -> str:
    rows, rejected = query(headwater, sql, content, name)
    assert rejected == []
    return spelt(rows)


def refusal(headwater: Any, sql: str) -> str:
    """The message, without the line of SQL that it quotes."""
    message: str = headwater("check", headwater.write("q.sql", sql), status=2).stderr
    return message.split("\n")[0]
