"""why --summary and impact --where. Times are seconds since 1970."""

import shutil
from pathlib import Path

import pytest

TABLE = "CREATE TABLE t (ts TIMESTAMP, k TEXT, v BIGINT) WITH (event_time = 'ts');"
ROWS = "ts,k,v 1,a,40 2,b,10 3,a,90 4,c, 5,b,20 6,c,90 7,a,30 61,a,1000"
MINUTE = "FROM TUMBLE(t, ts, INTERVAL '1 minute') GROUP BY window_end"
RECORD = ("--record", "1 day")


def run(headwater, sql, *flags, rows=ROWS):
    headwater.write("q.sql", sql)
    headwater.write("t.csv", rows.replace(" ", "\n"))
    return headwater.objects("run", "q.sql", "--input", "t=t.csv", "--journal", "j", *flags)


def deciding(headwater, result="w:1"):
    (summary,) = headwater.objects("why", "j", result, "--summary")
    return [" ".join(one["id"] for one in each["inputs"]) for each in summary["deciding"]]


AGGREGATES = {
    "min(v)": "t:2",
    "max(v)": "t:3 t:6",
    "max(k)": "t:4 t:6",
    "max(-v)": "t:2",
    "arg_min(k, v)": "t:2",
    "arg_max(k, v + length(k) * extract(second FROM ts))": "t:6",
    "first(v)": "t:1",
    "last(v)": "t:7",
    "median(v)": "t:1 t:7",
    "percentile_cont(0.2) WITHIN GROUP (ORDER BY v)": "t:5",
    "percentile_disc(0.5) WITHIN GROUP (ORDER BY v)": "t:7",
    "percentile_disc(0.5) WITHIN GROUP (ORDER BY v DESC)": "t:1",
    "count(*) FILTER (WHERE v < 30)": "t:2 t:5",
    "min(v) FILTER (WHERE k = 'a')": "t:7",
    "sum(v) FILTER (WHERE k = 'z')": "",
}


def test_each_aggregate_names_the_inputs_that_gave_its_value(headwater):
    columns = ", ".join(f"{each} AS c{n}" for n, each in enumerate(AGGREGATES))
    run(headwater, f"{TABLE} CREATE VIEW w AS SELECT sum(v), {columns} {MINUTE};")
    assert deciding(headwater) == list(AGGREGATES.values())
    assert headwater("why", "j", "w:1").stdout.startswith("w: min(v) was decided by 1 input\n")


@pytest.mark.parametrize(
    "select, result, expected",
    [
        ("""SELECT max(n) FROM TUMBLE(sums, window_time, INTERVAL '1 hour')
            WHERE n < 999 GROUP BY window_end""", "w:1", ["t:1 t:3 t:7"]),
        ("""SELECT min(v) FROM HOP(t, ts, INTERVAL '2 seconds', INTERVAL '4 seconds')
            GROUP BY window_end""", "w:3", ["t:2"]),
        ("""SELECT min(v) FROM CUMULATE(t, ts, INTERVAL '2 seconds', INTERVAL '8 seconds')
            GROUP BY window_end""", "w:4", ["t:2"]),
        ("""SELECT max(v) FROM SESSION(t, ts, INTERVAL '9 seconds') WHERE k = 'b'
            GROUP BY window_end""", "w:1", ["t:5"]),
        ("""SELECT max(v) OVER (PARTITION BY k ORDER BY ts ROWS BETWEEN 1 PRECEDING AND CURRENT ROW)
            FROM t""", "w:7", ["t:3"]),
        ("""SELECT max(rise) FROM TUMBLE(rises, ts, INTERVAL '1 minute') GROUP BY window_end""",
         "w:1", ["t:1 t:3"]),
        ("""SELECT * FROM t MATCH_RECOGNIZE (PARTITION BY k ORDER BY ts MEASURES max(x.v) AS top
            PATTERN (x{3}) WITHIN INTERVAL '9 seconds' DEFINE x AS x.v > 0)""", "w:1", []),
    ],
)  # fmt: skip
def test_deciding_inputs_of_other_operators(headwater, select, result, expected):
    views = f"""CREATE VIEW sums AS SELECT k, window_time, sum(v) AS n {MINUTE}, k, window_time;
      CREATE VIEW rises AS
        SELECT ts, v - lag(v) OVER (PARTITION BY k ORDER BY ts) AS rise FROM t;"""
    run(headwater, f"{TABLE} {views} CREATE VIEW w AS {select};")
    assert deciding(headwater, result) == expected


def test_traits_need_a_recording(headwater):
    sql = f"""{TABLE.replace("k TEXT", "k TEXT, fw TEXT")}
      CREATE VIEW w AS SELECT count(*) {MINUTE.replace("GROUP", "WHERE v = 0 GROUP")};"""
    # Rows 0 to 9 are zero. Nine of them have the new firmware, as have two of the other 20.
    rows = "ts,k,fw,v " + " ".join(
        f"{second},k{n % 2},{'new' if 0 < n < 12 else 'old'},{int(n > 9)}"
        for second in (1, 2)
        for n in range(30)
    )
    run(headwater, sql, rows=rows)
    (summary,) = headwater.objects("why", "j", "w:1", "--summary")
    assert not summary["traits"] and "--record" in summary["notes"][0]
    (table,) = summary["tables"]
    assert (table["count"], table["last"]) == (20, "1970-01-01T00:00:02Z")
    assert table["columns"][2]["commonest"][0] == {"value": "new", "count": 18}
    shutil.rmtree(headwater.folder / "j")
    run(headwater, sql, *RECORD, rows=rows)
    assert headwater.objects("why", "j", "w:1", "--summary")[0]["traits"] == [
        {"table": "t", "column": "fw", "value": "new", "share": 0.9, "share_elsewhere": 0.1}
    ]


def test_impact_of_all_the_inputs_that_match(headwater):
    results = run(headwater, f"{TABLE} CREATE VIEW w AS SELECT k, sum(v) {MINUTE}, k;")
    for condition, keys in ("k = 'a'", "aa"), ("v IS NULL OR t.v < 20", "bc"), ("v / 0 = 1", ""):
        found = headwater.objects("impact", "j", "t", "--where", condition)
        assert "".join(sorted(each["row"]["k"] for each in found)) == keys
        assert all(each in results for each in found)
    for condition in "x = 1", "true; SELECT 1", "max(v) > 1":
        assert "^" in headwater("impact", "j", "t", "--where", condition, status=2).stderr
    assert "w" in headwater("impact", "j", "w", "--where", "true", status=1).stderr


def test_a_journal_without_sql_answers_what_it_can(headwater):
    shutil.copytree(
        Path(__file__).parents[2] / "compat/golden/feed/1/journal", headwater.folder / "j"
    )
    result = headwater.objects("results", "j", "--why")[0]
    (summary,) = headwater.objects("why", "j", result["id"], "--summary")
    assert sum(each["count"] for each in summary["tables"]) == len(result["inputs"])
    assert "tracker's" in summary["notes"][0]
    assert result in headwater.objects("impact", "j", "readings", "--where", "true")
    headwater.write("q.sql", TABLE + "SELECT k FROM t;")
    for question in ("why-not", "j", "v", "true"), ("what-if", "j", "q.sql"), ("query", "j"):
        assert "tracker's" in headwater(*question, status=1).stderr
