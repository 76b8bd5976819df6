"""Input that is endless, or larger than all of the command's memory, meets a stated limit."""

import gzip

import pytest

TABLE = "CREATE TABLE t (ts TIMESTAMP, k TEXT) WITH (event_time = 'ts');"
QUERY = TABLE + "SELECT k FROM t"


@pytest.mark.parametrize(
    ("arguments", "status", "limit"),
    [
        ("check /dev/zero", 2, "16 MiB"),
        ("check long.sql", 2, "100000 tokens"),
        ("check deep.sql", 2, "256 deep"),
        ("run q.sql --input t=/dev/zero", 1, "16 MiB"),
        ("describe /dev/zero", 1, "16 MiB"),
    ],
)
def test_refusal_states_the_limit(headwater, arguments, status, limit):
    headwater.write("q.sql", QUERY)
    headwater.write("long.sql", TABLE + "SELECT 1" + "+1" * 100_000 + " FROM t")
    headwater.write("deep.sql", TABLE + "SELECT 1" + "+1" * 40_000 + " FROM t")
    assert limit in headwater(*arguments.split(), status=status, capped=True).stderr


def test_row_larger_than_memory_costs_only_itself(headwater):
    parts = [b"ts,k\n1,", b"a" * 10_000_000, b"\n2,b\n"]
    first, filler, last = (gzip.compress(part) for part in parts)
    data = headwater.write("data.gz", first + filler * 101 + last)
    run = "run", headwater.write("q.sql", QUERY), "--input", "t=" + data, "--rejects", "rejects"
    assert [result["row"] for result in headwater.objects(*run, capped=True)] == [{"k": "b"}]
    (reject,) = headwater.rejects()
    assert "limit of 16 MiB" in reject["message"]
