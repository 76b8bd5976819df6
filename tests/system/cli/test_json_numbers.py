"""JSON puts no limit on a number's size, and how one is written can be part of the data."""

import pytest

HUGE = "123456789012345678901234567890"


def read(headwater, declared, values, other="0"):
    """The column v of each row, and the messages for the rows that were rejected."""
    sql = f"CREATE TABLE t (ts TIMESTAMP, v {declared}) WITH (event_time = 'ts'); SELECT * FROM t"
    rows = "".join(f'{{"other": {other}, "ts": 1.5e1, "v": {value}}}\n' for value in values)
    run = "run", headwater.write("q.sql", sql), "--input", headwater.write("t.jsonl", rows)
    results = [result["row"] for result in headwater.objects(*run, "--rejects", "rejects")]
    assert all(row["ts"] == "1970-01-01T00:00:15Z" for row in results)
    return [row["v"] for row in results], [each["message"] for each in headwater.rejects()]


@pytest.mark.parametrize("other", ["0", HUGE, f'[-1e999, {{"a\\" 1": -{HUGE}}}]'])
def test_a_number_in_an_undeclared_field_changes_nothing(headwater, other):
    values = ["7", "-9223372036854775808", "1.000", "1e18", '"8"', "null"]
    assert read(headwater, "BIGINT", values, other) == ([7, -(2**63), 1, 10**18, 8, None], [])
    assert read(headwater, "DOUBLE", ["0.1", "-2E-3", "3"], other) == ([0.1, -0.002, 3], [])


def test_text_keeps_a_number_as_it_was_written(headwater):
    values = ["1.10", "1E3", "-0", "0", "-0.0", "42", str(2**64 - 1), HUGE, "1e999", "true"]
    values += ['[1.50,"2.50 \\\\",{"3.0":4e0}]']
    assert read(headwater, "TEXT", values) == (values, [])


def test_a_number_that_does_not_fit_its_column_is_named(headwater):
    kept, (complaint,) = read(headwater, "BIGINT", [HUGE, "1"])
    assert kept == [1] and f"'{HUGE}' is not a BIGINT" in complaint
    kept, (complaint,) = read(headwater, "DOUBLE", [HUGE, "1e999"])
    assert kept == [float(HUGE)] and "'1e999' is not a DOUBLE PRECISION" in complaint


def test_a_misspelt_number_is_still_not_json(headwater):
    values = ["01", "1.", "-", "1e", "1e+", "1.2.3", "--1", "+1", ".5", "1x", "1 2", "-NaN"]
    kept, complaints = read(headwater, "TEXT", values, HUGE)
    assert kept == [] and [each[:14] for each in complaints] == ["not valid JSON"] * len(values)
