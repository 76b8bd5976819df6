"""Flink SQL gives the rows here that it gave in Flink. flink_cases.py stores those."""

import json
import re
from decimal import Decimal

import pytest
from flink_cases import FOLDER, TOPICS, copy_inputs, sections, with_tables

CASES = {
    f"{topic}/{case}": sql
    for topic in TOPICS
    for case, sql in sections(FOLDER / f"{topic}.sql").items()
}

# These give other rows, as docs/flink-sql.md says under "Where results differ from Flink's".
DIFFERENT = {
    "json/order_of_keys",
    "numbers/decimal_by_an_int",
    "numbers/narrow_types",
    "text/fixed_length",
    "times/days_that_do_not_exist",
    "times/digits_of_a_time_as_text",
    "times/fields_before_1970",
    "windows/lag_among_equal_times",
    "windows/last_row_among_equal_times",
    "windows/spread_of_whole_numbers",
}

# The exit status and the message of those that Headwater refuses, or of which it rejects a row.
FAILING = {
    "joins/temporal_left_of_a_view": (2, "row_number would be revised by later rows"),
    "joins/unnest_a_map": (2, "UNNEST takes an array or JSON"),
    "json/size_of_a_map": (2, "cardinality counts the elements of an array"),
    "numbers/double_by_zero": (1, "division by zero"),
    "numbers/power_that_overflows": (1, "out of range"),
}


def spelt_as_flink(value, model):
    """A cell of Headwater's, as Flink's JSON would have it. `model` is Flink's for that column."""
    if isinstance(value, str) and isinstance(model, list):
        return json.loads(value)
    if isinstance(value, str) and (time := re.fullmatch(r"(.{10})T(.{8})(\.\d+)?Z", value)):
        fraction = (time[3] or "").rstrip("0")
        return f"{time[1]} {time[2]}{fraction}" + ("Z" if str(model).endswith("Z") else "")
    return value


def comparable(value):
    """Java's and C's maths may differ in the last bit, and Flink's JSON drops trailing zeros."""
    if isinstance(value, Decimal | int) and not isinstance(value, bool):
        return Decimal(value if value == int(value) else f"{value:.14g}")
    return repr(value)


def parse(line):
    return json.loads(line, parse_float=Decimal)


def in_order(rows):
    cells = [[(name, comparable(value)) for name, value in row.items()] for row in rows]
    return sorted(cells, key=lambda row: [(type(cell).__name__, cell) for _, cell in row])


def stored_rows(name):
    """By output."""
    topic, case = name.split("/")
    return {
        title.split("/")[1]: [parse(line) for line in text.splitlines()]
        for title, text in sections(FOLDER / f"{topic}.rows").items()
        if title.split("/")[0] == case
    }


def run_of(headwater, name):
    sql = with_tables(CASES[name])
    copy_inputs(headwater.folder)
    arguments = ["run", headwater.write("job.sql", sql), "--dialect", "flink", "--format", "jsonl"]
    for table, path in re.findall(r"CREATE TABLE (\w+)[^;]*'path' = '(\w+\.jsonl)'", sql):
        arguments += ["--input", f"{table}={path}"]
    return arguments


def given_and_expected(headwater, name):
    stored = stored_rows(name)
    assert stored, "no rows are stored; run flink_cases.py --write"
    given = {output: [] for output in stored}
    for result in map(parse, headwater(*run_of(headwater, name)).stdout.splitlines()):
        output = result["id"].split(":")[0]
        models = {
            key: cell for row in stored[output] for key, cell in row.items() if cell is not None
        }
        given[output].append(
            {key: spelt_as_flink(cell, models.get(key)) for key, cell in result["row"].items()}
        )
    return [{output: in_order(rows) for output, rows in side.items()} for side in (given, stored)]


@pytest.mark.parametrize("name", sorted(CASES.keys() - {*DIFFERENT, *FAILING}))
def test_the_rows_are_flinks(headwater, name):
    given, expected = given_and_expected(headwater, name)
    assert given == expected


@pytest.mark.parametrize("name", sorted(DIFFERENT))
def test_a_stated_difference_still_holds(headwater, name):
    given, expected = given_and_expected(headwater, name)
    assert given != expected


@pytest.mark.parametrize("name", FAILING)
def test_what_only_flink_can_do_fails_with_a_message(headwater, name):
    status, message = FAILING[name]
    assert message in headwater(*run_of(headwater, name), status=status).stderr
