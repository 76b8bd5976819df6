"""why-not, from files and from a recording. Times are seconds since 1970."""

import json
import signal

import pytest

TABLES = """
CREATE TABLE t (ts TIMESTAMP, k TEXT, v BIGINT) WITH (event_time = 'ts');
CREATE TABLE u (ts TIMESTAMP, k TEXT, v BIGINT) WITH (event_time = 'ts');
CREATE TABLE names (k TEXT, name TEXT);
"""
FILES = {
    "t": "ts,k,v 1,a,1 2,b,5 12,a,2 14,c,0 25,a,9 26,b,3",
    "u": "ts,k,v 3,a,10 13,b,20 27,b,30 28,d,40",
    "names": "k,name a,Ann b,Bo z,Zed",
}
RECORD = ("--journal", "j", "--record", "1 day", "--rejects", "rejects")
TEN = "INTERVAL '10 seconds'"
NEAR = "t.k = u.k AND u.ts BETWEEN t.ts AND t.ts + INTERVAL '5 seconds'"
SUMS = f"SELECT k, window_end, sum(v) AS n FROM TUMBLE(t, ts, {TEN}) GROUP BY k, window_end"


def at(second):
    return f"'1970-01-01T00:00:{second:02}Z'"


def prepare(headwater, sql, **files):
    headwater.write("q.sql", sql)
    flags = []
    for table, rows in (FILES | files).items():
        if f"TABLE {table} " in sql:
            name = headwater.write(f"{table}.csv", rows.replace(" ", "\n") + "\n")
            flags += ["--input", f"{table}={name}"]
    return flags


def ask(headwater, sql, condition, *flags, view="w", **files):
    """The findings, which must be the same from the files and from their recording."""
    inputs = [*prepare(headwater, sql, **files), *flags]
    found = headwater.objects("why-not", "q.sql", view, condition, "--all", *inputs)
    headwater("run", "q.sql", *inputs, *RECORD)
    assert headwater.objects("why-not", "j", view, condition, "--all") == found
    return found


def brief(findings):
    """As "dropped w: t:1 t:2, t:3", with a comma between the inputs of one row and the next."""
    return sorted(
        f"{each['finding']} {each['view']}: "
        + ", ".join(sorted(" ".join(one["id"] for one in row["inputs"]) for row in each["rows"]))
        for each in findings
    )


def grouped(window):
    return f"""SELECT k, window_start, window_end, sum(v) AS n FROM {window}
               GROUP BY k, window_start, window_end HAVING sum(v) > 10"""


def joined(how):
    return f"SELECT t.k, u.k AS uk, t.ts, u.v FROM t {how} JOIN u ON {NEAR}"


OPERATORS = {
    "hop": (
        grouped(f"HOP(t, ts, {TEN}, INTERVAL '20 seconds')"),
        f"k = 'a' AND window_end = {at(20)}",
        ["dropped w: t:1 t:3"],
    ),
    "hop, every window": (
        grouped(f"HOP(t, ts, {TEN}, INTERVAL '20 seconds')"),
        "k = 'a'",
        ["dropped w: t:1, t:1 t:3, t:5", "result w: t:3 t:5"],
    ),
    "cumulate": (
        grouped(f"CUMULATE(t, ts, {TEN}, INTERVAL '30 seconds')"),
        f"k = 'a' AND window_start = {at(0)}",
        ["dropped w: t:1, t:1 t:3", "result w: t:1 t:3 t:5"],
    ),
    "session": (
        grouped("SESSION(t, ts, INTERVAL '12 seconds')"),
        f"k = 'a' AND window_start = {at(1)}",
        ["dropped w: t:1 t:3"],
    ),
    "no such window": (
        grouped(f"TUMBLE(t, ts, {TEN})"),
        f"k = 'b' AND window_end = {at(20)}",
        ["absent t: "],
    ),
    "another sum": (
        SUMS,
        f"window_end = {at(30)} AND n > 5",
        ["different w: t:6", "result w: t:5"],
    ),
    "union": (
        "SELECT k FROM t WHERE v > 4 UNION ALL SELECT k FROM u WHERE v > 25",
        "k = 'b'",
        ["dropped w: t:6", "dropped w: u:2", "result w: t:2, u:3"],
    ),
    "union of constants": (
        "SELECT k, 't' AS side FROM t WHERE v > 4 UNION ALL SELECT k, 'u' FROM u",
        "k = 'd' AND side = 't'",
        ["absent t: ", "different w: u:4"],
    ),
    "inner": (joined(""), "k = 'b'", ["result w: t:6 u:3", "unmatched w: t:2, u:2"]),
    "inner, at a time": (
        joined(""),
        f"k = 'b' AND ts = {at(2)}",
        ["absent u: ", "unmatched w: t:2"],
    ),
    "left": (joined("LEFT"), "k = 'b'", ["result w: t:2, t:6 u:3", "unmatched w: u:2"]),
    "left, of the right": (joined("LEFT"), "uk = 'c'", ["absent u: ", "unmatched w: t:4"]),
    "left, for no partner": (
        joined("LEFT"),
        "k = 'a' AND uk IS NULL",
        ["different w: t:1 u:1", "result w: t:3, t:5"],
    ),
    "silence": (
        joined("LEFT") + " WHERE u.k IS NULL",
        "k = 'b'",
        ["dropped w: t:6", "result w: t:2"],
    ),
    "right": (joined("RIGHT"), "uk = 'b'", ["result w: t:6 u:3, u:2", "unmatched w: t:2"]),
    "full": (joined("FULL"), "k = 'c'", ["absent u: ", "result w: t:4"]),
    "full, for a pair": (
        joined("FULL"),
        "k = 'b' AND uk = 'b'",
        ["result w: t:6 u:3", "unmatched w: t:2, u:2"],
    ),
    "filter of one side": (
        joined("") + " WHERE u.v > 10",
        "k = 'a'",
        ["dropped w: u:1", "unmatched w: t:1, t:3, t:5"],
    ),
    "filter of both sides": (
        joined("") + " WHERE t.v > u.v",
        "k = 'b'",
        ["dropped w: t:6 u:3", "unmatched w: t:2, u:2"],
    ),
    "filter of both sides, after a term of the ON": (
        joined("") + " AND t.v + u.v < 0 WHERE t.v > u.v",
        "k = 'b'",
        ["unmatched w: t:2, t:6, u:2, u:3"],
    ),
    "window join": (
        f"""SELECT a.k, a.window_end FROM TUMBLE(t, ts, {TEN}) a JOIN TUMBLE(u, ts, {TEN}) b
            ON a.k = b.k AND a.window_end = b.window_end""",
        f"window_end = {at(20)}",
        ["unmatched w: t:3, t:4, u:2"],
    ),
    "lookup": (
        "SELECT t.k, name FROM t JOIN names n ON t.k = n.k",
        "k IN ('c', 'z')",
        ["unmatched w: names:3, t:4"],
    ),
    "left lookup": (
        "SELECT t.k FROM t LEFT JOIN names n ON t.k = n.k WHERE name IS NOT NULL",
        "k = 'c'",
        ["absent names: ", "dropped w: t:4"],
    ),
    "asof": (
        "SELECT t.k FROM t ASOF JOIN u ON t.k = u.k AND t.ts >= u.ts",
        "k = 'b'",
        ["result w: t:6 u:2", "unmatched w: t:2, u:3"],
    ),
    "left asof": (
        "SELECT u.k FROM t ASOF LEFT JOIN u ON t.k = u.k AND t.ts >= u.ts",
        "k = 'c'",
        ["absent u: ", "unmatched w: t:4"],
    ),
    "exists": (
        f"SELECT k FROM t WHERE EXISTS (SELECT 1 FROM u WHERE {NEAR})",
        "k = 'b'",
        ["result w: t:6 u:3", "unmatched w: t:2"],
    ),
    "not exists": (
        f"SELECT k FROM t WHERE NOT EXISTS (SELECT 1 FROM u WHERE {NEAR})",
        "k = 'b'",
        ["dropped w: t:6", "result w: t:2"],
    ),
    "in a lookup": (
        "SELECT k FROM t WHERE k IN (SELECT k FROM names)",
        "k = 'c'",
        ["absent names: ", "unmatched w: t:4"],
    ),
    "rank": (
        f"""SELECT k FROM ({SUMS}) s
            QUALIFY rank() OVER (PARTITION BY window_end ORDER BY n DESC) = 1""",
        "k = 'a'",
        ["dropped w: t:1", "result w: t:3, t:5"],
    ),
    "first of each": (
        "SELECT k, v FROM t QUALIFY row_number() OVER (PARTITION BY k ORDER BY ts) = 1",
        "v = 2",
        ["dropped w: t:3"],
    ),
    "over": (
        """SELECT k, v FROM t QUALIFY sum(v) OVER
           (PARTITION BY k ORDER BY ts ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) > 20""",
        "v = 9",
        ["dropped w: t:3 t:5"],
    ),
    "lag": (
        """SELECT * FROM (SELECT k, v - lag(v) OVER (PARTITION BY k ORDER BY ts) AS rise FROM t) r
           WHERE rise > 5""",
        "k = 'a'",
        ["dropped w: t:1, t:1 t:3", "result w: t:3 t:5"],
    ),
    "pattern": (
        """SELECT * FROM t MATCH_RECOGNIZE (PARTITION BY k ORDER BY ts MEASURES y.v AS top
           PATTERN (x y) WITHIN INTERVAL '1 minute' DEFINE x AS x.v < 3, y AS y.v > 8)""",
        "k = 'a'",
        ["dropped w: t:1", "result w: t:3 t:5"],
    ),
    "unnest": (
        """SELECT k, e::text AS e FROM t,
           json_array_elements((CASE v WHEN 1 THEN '[]' WHEN 2 THEN '[1,2]' ELSE '[3]' END)::json) e
           WHERE e::text <> '2'""",
        "k = 'a'",
        ["dropped w: t:1", "dropped w: t:3", "result w: t:3, t:5"],
    ),
    "with": (
        "WITH big AS (SELECT * FROM t WHERE v > 1) SELECT k AS key FROM big WHERE v < 5",
        "key = 'a'",
        ["dropped w: t:1", "dropped w: t:5", "result w: t:3"],
    ),
    "error": ("SELECT k, 10 / v AS share FROM t", "k = 'c'", ["rejected w: t:4"]),
    "error in a filter": ("SELECT k FROM t WHERE 10 / v > 1", "k = 'c'", ["rejected w: t:4"]),
    "error in an argument": (
        SUMS.replace("sum(v)", "sum(10 / v)"),
        "k = 'c'",
        ["rejected w: t:4"],
    ),
    "error in a group": (SUMS.replace("sum(v)", "10 / sum(v)"), "k = 'c'", ["rejected w: t:4"]),
}


@pytest.mark.parametrize("name", OPERATORS)
def test_every_candidate_is_accounted_for(headwater, name):
    select, condition, expected = OPERATORS[name]
    assert brief(ask(headwater, f"{TABLES} CREATE VIEW w AS {select};", condition)) == expected


def test_a_join_says_what_a_partner_had_to_pass(headwater):
    sql = f"{TABLES} CREATE VIEW w AS {joined('')} AND t.v + u.v > 50;"
    (found,) = ask(headwater, sql, "k = 'a'")
    assert brief([found]) == ["unmatched w: t:1, t:3, t:5, u:1"]
    assert found["message"] == "it found no partner with t.v + u.v > 50"


def test_a_pair_that_the_where_drops_names_its_term(headwater):
    sql = f"{TABLES} CREATE VIEW w AS {joined('')} AND t.v < u.v WHERE t.v + u.v > 50;"
    found = {each["finding"]: each for each in ask(headwater, sql, "k = 'a'")}
    assert brief(found.values()) == ["dropped w: t:1 u:1", "unmatched w: t:3, t:5"]
    assert found["dropped"]["condition"] == "t.v + u.v > 50"
    assert 11 in found["dropped"]["rows"][0]["row"].values()
    assert found["unmatched"]["message"] == "it found no partner with t.v < u.v"


def test_flink_dialect(headwater):
    sql = """
      CREATE TABLE t (ts TIMESTAMP(3), k STRING, v BIGINT, WATERMARK FOR ts AS ts);
      CREATE VIEW `W` AS SELECT k AS `Key`, window_end
        FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '10' SECOND))
        GROUP BY k, window_start, window_end HAVING SUM(`v`) > 2.5;"""
    rows = "ts,k,v 1970-01-01T00:00:01,a,1 1970-01-01T00:00:12,a,2"
    condition = "`Key` = 'a' AND window_end = TIMESTAMP '1970-01-01 00:00:20'"
    found = ask(headwater, sql, condition, "--dialect", "flink", view="W", t=rows)
    assert brief(found) == ["dropped W: t:2"]
    assert found[0]["condition"] == "SUM(`v`) > 2.5"


# Each is false for the row 14,c,0.
TERMS = (
    "v BETWEEN 1 AND 4",
    "v NOT BETWEEN -1 AND 4",
    "v BETWEEN SYMMETRIC 4 AND 1",
    "(v = 1 OR v = 2 AND k = 'a')",
    "CASE WHEN v > 0 AND v < 3 THEN true ELSE k = 'a' END",
    "CASE v WHEN 0 THEN 1 END  =  2",
    "NOT (v = 0 AND k = 'c')",
    "NOT v = 0",
    "NOT (k = 'c' OR v = 1)",
    "(v + 1) * 2 > 7",
    "v IN (1, 2)",
    "v IN (v + 1, v + 2)",
    "k NOT IN ('c')",
    "k NOT IN (k, 'x')",
    "k LIKE 'a and%'",
    "left(k, 1) IS DISTINCT FROM 'c'",
    "(v > 0) IS TRUE",
    "(v > 0)::boolean",
    "coalesce(v > 0, false)",
    "t.k IS NULL",
    "extract(second FROM ts) > 20",
    "ts > ts + INTERVAL '1 second'",
)


def test_the_condition_is_in_the_users_own_words(headwater):
    selects = [f"SELECT k FROM t WHERE v < 99 AND {term} AND v > 99" for term in TERMS]
    having = (
        "percentile_cont(0.5) WITHIN GROUP (ORDER BY v) > 1",
        "count(*) FILTER (WHERE v > 0) > 0",
    )
    selects += [
        f"SELECT k FROM TUMBLE(t, ts, {TEN}) GROUP BY k, window_end HAVING {term}"
        for term in having
    ]
    whole = "v = 1 AND k = 'a' OR v = 2 AND k = 'b'"
    selects += [f"SELECT k FROM t WHERE {whole}"]
    found = ask(headwater, f"{TABLES} CREATE VIEW w AS {' UNION ALL '.join(selects)};", "k = 'c'")
    expected = [term[1:-1] if term.startswith("(v = ") else term for term in TERMS]
    assert {each["condition"] for each in found} == {*expected, *having, whole}


def test_the_nearest_come_first(headwater):
    sql = f"""{TABLES} CREATE VIEW few AS SELECT * FROM t WHERE v <> 0;
              CREATE VIEW w AS SELECT k FROM few WHERE v BETWEEN 40 AND 50;"""
    rows = "ts,k,v " + " ".join(f"{n},a,{n * 7 % 40}" for n in range(40)) + " 40,a,90 41,a,52"
    found = ask(headwater, sql, "k = 'a'", t=rows)
    assert [(each["view"], each["count"]) for each in found] == [("w", 41), ("few", 1)]
    assert [row["row"]["v"] for row in found[0]["rows"]][:4] == [39, 38, 52, 37]
    text = headwater("why-not", "j", "w", "k = 'a'").stdout
    assert text.startswith("w: v BETWEEN 40 AND 50 was 39, for k=")
    assert "more dropped (--all shows every row)" in text


def test_rejected_rows_that_were_or_may_have_been_candidates(headwater):
    rows = (
        "ts,k,v 1,a,? 2,a,1 11,a,1 12,a,? 15,b,1 14,a,1 14,b,1 ?,a,1 9999-01-01,a,1 25,a,1 26,a,?"
    )
    sql = f"{TABLES} CREATE VIEW w AS {SUMS};".replace("'ts'", "'ts', max_future = '1 day'")
    found = ask(headwater, sql, f"k = 'a' AND window_end = {at(20)}", t=rows)
    assert brief(found) == ["rejected t: t:4, t:8", "rejected t: t:6", "result w: t:3"]
    (future,) = headwater.objects("why-not", "j", "w", "window_end > '9000-01-01'")[-1:]
    assert future["finding"] == "rejected"


@pytest.mark.parametrize(
    "condition, said",
    [
        ("k = ", "line 1"),
        ("/* none */", "line 1"),
        ("kk = 'a'", "kk"),
        ("n", "BOOLEAN"),
        ("true; DROP TABLE t", "one condition"),
        ("true) FROM t WHERE (true", "one condition"),
        ("k = 'a', n = 1", "line 1"),
        ("k = 'a' FROM t", "line 1"),
        ("SELECT true", "line 1"),
        ("EXISTS (SELECT 1 FROM u)", "line 1"),
        ("k IN (SELECT k FROM names)", "line 1"),
        ("sum(n) > 1", "line 1"),
        ("lag(n) OVER (ORDER BY window_end) > 1", "line 1"),
        ("window_end = 'soon'", "soon"),
    ],
)
def test_a_condition_is_only_ever_an_expression(headwater, condition, said):
    inputs = prepare(headwater, f"{TABLES} CREATE VIEW w AS {SUMS};")
    headwater("run", "q.sql", *inputs, *RECORD)
    for question in (("q.sql", "w", condition, *inputs), ("j", "w", condition)):
        done = headwater("why-not", *question, status=2)
        assert said in done.stderr and "^" in done.stderr and not done.stdout


def test_an_unknown_view_and_a_run_with_no_recording(headwater):
    inputs = prepare(headwater, f"{TABLES} CREATE VIEW w AS {SUMS};")
    assert "t, u, names, w" in headwater("why-not", "q.sql", "x", "true", *inputs, status=1).stderr
    headwater("run", "q.sql", *inputs, "--journal", "j")
    assert "--record" in headwater("why-not", "j", "w", "true", status=1).stderr


LIVE = f"{TABLES.splitlines()[1]} CREATE VIEW w AS {SUMS} HAVING sum(v) > 4;"


def test_following_a_file(headwater):
    inputs = prepare(headwater, LIVE, t="ts,k,v 1,a,1 11,a,2")
    flags = ("--follow", "--format", "jsonl")
    process = headwater.start("why-not", "q.sql", "w", "k = 'a'", *inputs, *flags)
    assert brief([json.loads(process.stdout.readline())]) == ["dropped w: t:1"]
    with open(headwater.folder / "t.csv", "a") as file:
        file.write("12,a,7\n21,a,0\n")
    assert brief([json.loads(process.stdout.readline())]) == ["result w: t:2 t:3"]
    process.send_signal(signal.SIGINT)
    assert brief(map(json.loads, process.stdout)) == ["waiting w: t:4"]


def test_a_run_that_is_still_writing(headwater):
    headwater.write("q.sql", LIVE)
    run = headwater.start("run", "q.sql", "--input", "t=-", "--format", "jsonl", *RECORD)
    run.stdin.write("ts,k,v\n1,a,1\n2,b,9\n11,a,2\n")
    run.stdin.flush()
    assert "w:1" in run.stdout.readline()
    # The last rows are recorded within a second, and until then they are missing from the answer.
    for _ in range(10000):
        asking = headwater.start("why-not", "j", "w", "k = 'a'", "--format", "jsonl")
        found = [json.loads(line) for line in asking.stdout]
        if len(found) == 2:
            break
    assert brief(found) == ["dropped w: t:1", "waiting w: t:3"]
    assert "table t holds time back at 1970-01-01T00:00:11Z" in found[1]["message"]
    assert '"w:2"' in run.communicate("12,a,3\n")[0]
    assert brief(headwater.objects("why-not", "j", "w", "k = 'a'"))[1] == "result w: t:3 t:4"
