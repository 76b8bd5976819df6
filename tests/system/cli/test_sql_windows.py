"""Windows on the calendar, and state_ttl."""

import pytest
from querying import results, table

TABLE = table("k TEXT, n BIGINT")

# Each n is a power of two, so a sum tells which rows a window has.
DAYS = """ts,k,n
2023-12-31T23:30:00Z,a,1
2024-01-01T04:59:59Z,a,2
2024-01-01T05:00:00Z,b,4
2024-02-29T12:00:00Z,a,8
2024-03-31T22:30:00Z,b,16
"""
BERLIN = "time_zone => 'Europe/Berlin'"


@pytest.mark.parametrize(
    ("window", "expected"),
    [
        ("TUMBLE(t, ts, INTERVAL '1 month')", "01-01T00|1 02-01T00|6 03-01T00|8 04-01T00|16"),
        ("TUMBLE(t, ts, INTERVAL '3 months')", "01-01T00|1 04-01T00|30"),
        ("TUMBLE(t, ts, INTERVAL '1' YEAR)", "01-01T00|1 01-01T00|30"),
        ("TUMBLE(t, ts, '1 month', '14 days')", "01-15T00|7 03-15T00|8 04-15T00|16"),
        (f"TUMBLE(t, ts, '1 month', {BERLIN})", "01-31T23|7 02-29T23|8 04-30T22|16"),
        ("TUMBLE(t, ts, '1 day', '5 hours')", "01-01T05|3 01-02T05|4 03-01T05|8 04-01T05|16"),
        (
            f"TUMBLE(t, ts, '1 day', '5 hours', {BERLIN})",
            "01-01T04|1 01-02T04|6 03-01T04|8 04-01T03|16",
        ),
        ("TUMBLE(t, ts, '1 week', '4 days')", "01-01T00|1 01-08T00|6 03-04T00|8 04-01T00|16"),
        (
            "HOP(t, ts, '1 month', '2 months')",
            "01-01T00|1 02-01T00|7 03-01T00|14 04-01T00|24 05-01T00|16",
        ),
        ("CUMULATE(t, ts, '1 month', '3 months')", "01-01T00|1 02-01T00|6 03-01T00|14 04-01T00|30"),
        (
            "CUMULATE(t, ts, '12 hours', '1 day', '5 hours')",
            "01-01T05|3 01-01T17|4 01-02T05|4 02-29T17|8 03-01T05|8 04-01T05|16",
        ),
    ],
)
def test_window_ends(headwater, window, expected):
    select = """SELECT to_char(window_end, 'MM-DD"T"HH24'), sum(n)"""
    assert (
        results(headwater, f"{TABLE}{select} FROM {window} GROUP BY window_end", DAYS) == expected
    )


def test_group_by_a_window_that_a_view_passed_on(headwater):
    sql = """
      CREATE VIEW totals AS SELECT k, window_start AS month, sum(n) AS n
        FROM TUMBLE(t, ts, INTERVAL '1 month') GROUP BY k, window_start;
      SELECT to_char(month, 'Mon'), count(*), arg_max(k, n) FROM totals GROUP BY month"""
    assert results(headwater, TABLE + sql, DAYS) == "Dec|1|a Jan|2|b Feb|1|a Mar|1|b"


SECONDS = "ts,k,n\n0,a,1\n6,a,2\n10,a,4\n20,a,8\n29,a,16\n"
BY_KEY = "OVER (PARTITION BY k ORDER BY ts)"


@pytest.mark.parametrize(
    ("select", "expected"),
    [
        (f"n FROM t QUALIFY row_number() {BY_KEY} = 1", "1 4 8"),
        (f"lag(n) {BY_KEY} FROM t", "- 1 2 - 8"),
        (f"sum(n) {BY_KEY} FROM t", "1 3 7 8 24"),
        ("a.n + b.n FROM t a JOIN t b ON a.k = b.k AND a.n = 4 AND b.n <> 4", "5 6 12"),
        (
            "a.n, b.n AS m FROM t a ASOF LEFT JOIN (SELECT * FROM t WHERE n = 1) b USING (k, ts)",
            "1|1 2|1 4|1 8|- 16|-",
        ),
        (
            "n FROM t MATCH_RECOGNIZE (ORDER BY ts MEASURES sum(n) AS n PATTERN (a b))",
            "3 24",
        ),
    ],
)
def test_state_ttl(headwater, select, expected):
    sql = f"SET state_ttl = '10 seconds'; {TABLE}SELECT {select}"
    assert results(headwater, sql, SECONDS) == expected


def test_state_ttl_can_be_reset(headwater):
    sql = f"SET state_ttl = '1 second'; RESET state_ttl; {TABLE}SELECT sum(n) {BY_KEY} FROM t"
    assert results(headwater, sql, SECONDS) == "1 3 7 15 31"
