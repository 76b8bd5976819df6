"""Holds random expressions against PostgreSQL: the same value for each row, or a failure in both.

HEADWATER_SEEDS is how many seeds to try. Each has its own rows, expressions and time zone.
"""

import json
import math
import os
from datetime import datetime

import pytest
from forms import POSTGRES_FUNCTIONS
from generator import COLUMNS, Expression, Generator, quoted
from server import running_postgres
from values import ZONES

ROWS = 24
FAILS = {"failed": True}
UNDERFLOWS = {"failed": "underflow"}  # where Headwater goes on with 0, as its manual says

# Gives an expression's value for each row. It tries the rows one by one only if some fail.
EVALUATE = """
CREATE FUNCTION evaluate(expression text, first int, last int) RETURNS json[] LANGUAGE plpgsql AS $$
DECLARE found json[];
BEGIN
  EXECUTE format('SELECT array_agg(to_json(%s) ORDER BY n) FROM t WHERE n BETWEEN %s AND %s',
                 expression, first, last) INTO found;
  RETURN found;
EXCEPTION WHEN data_exception THEN
  IF first < last THEN
    RETURN ARRAY(SELECT (evaluate(expression, n, n))[1] FROM generate_series(first, last) n);
  END IF;
  IF SQLERRM LIKE '%underflow' THEN RETURN ARRAY['{"failed": "underflow"}'::json]; END IF;
  RETURN ARRAY['{"failed": true}'::json];
END $$;
"""
DECLARED = ", ".join(f"{name} {kind.sql_type}" for name, kind in COLUMNS.items())


@pytest.fixture(scope="module")
def postgres():
    with running_postgres() as server:
        server.execute(f"CREATE TABLE t (n int, {DECLARED}); {POSTGRES_FUNCTIONS} {EVALUATE}")
        yield server


def ask_postgres(postgres, zone, rows, expressions):
    sql = f"SET timezone = '{zone or 'UTC'}'; TRUNCATE t;"
    for n, row in enumerate(rows):
        cells = ", ".join("NULL" if cell is None else quoted(cell) for cell in row.values())
        sql += f"INSERT INTO t VALUES ({n}, {cells});"
    for one in expressions:
        sql += f"SELECT to_json(evaluate({quoted(one.postgres)}, 0, {len(rows) - 1}));"
    return [json.loads(line) for line in postgres.execute(sql)]


def ask_headwater(headwater, zone, rows, expressions):
    sql = f"SET timezone = '{zone}';\n" if zone else ""
    sql += f"CREATE TABLE t (n TIMESTAMP, {DECLARED}) WITH (event_time = 'n');\n"
    for index, one in enumerate(expressions):
        sql += f"CREATE VIEW e{index} AS SELECT {one.headwater} AS value FROM t;\n"
    headwater.write("q.sql", sql)
    headwater.write("t.jsonl", "".join(json.dumps({"n": 1, **row}) + "\n" for row in rows))
    answers = [[FAILS] * len(rows) for _ in expressions]
    for result in headwater.objects("run", "q.sql", "--input", "t.jsonl", "--rejects", "rejects"):
        index = int(result["id"][1:].split(":")[0])
        answers[index][int(result["inputs"][0]["id"][2:]) - 1] = result["row"]["value"]
    assert {rejection["reason"] for rejection in headwater.rejects()} <= {"error"}
    return answers


def agree(ours, theirs, is_exact):
    if ours == theirs or theirs == UNDERFLOWS:
        return True
    if isinstance(ours, str) and isinstance(theirs, str) and ours[10:11] == "T":
        return datetime.fromisoformat(ours) == datetime.fromisoformat(theirs)
    are_numbers = isinstance(ours, int | float) and isinstance(theirs, int | float)
    return not is_exact and are_numbers and math.isclose(ours, theirs, abs_tol=1e-9)


def differences(headwater, postgres, zone, rows, expressions):
    """The first row on which each expression differs, shortest expression first."""
    ours = ask_headwater(headwater, zone, rows, expressions)
    theirs = ask_postgres(postgres, zone, rows, expressions)
    found = []
    for one, our_values, their_values in zip(expressions, ours, theirs, strict=True):
        for row, our, their in zip(rows, our_values, their_values, strict=True):
            if not agree(our, their, one.is_exact):
                used = {name: cell for name, cell in row.items() if name in one.headwater}
                found.append(f"{one.headwater} on {used}: {our!r}, but PostgreSQL has {their!r}")
                break
    return sorted(found, key=len)


@pytest.mark.parametrize("seed", range(int(os.environ.get("HEADWATER_SEEDS", "4"))))
def test_random_expressions_agree(headwater, postgres, seed):
    generator = Generator(seed)
    zone = ZONES[seed // 2 % len(ZONES) - 1] if seed % 2 else None
    rows = [generator.row() for _ in range(ROWS)]
    found = differences(headwater, postgres, zone, rows, generator.expressions())
    assert not found, f"in the zone {zone}:\n" + "\n".join(found)


def test_a_difference_is_noticed(headwater, postgres):
    pairs = [("1", "2"), ("1 / 0", "1"), ("1", "1 / 0"), ("NULL::int", "0"), ("0.3", "0.30000001")]
    expressions = [Expression(*pair) for pair in pairs]
    assert len(differences(headwater, postgres, None, [Generator(0).row()], expressions)) == 5
