"""DECIMAL, JSON, nested and generated columns, from the file to the result."""

import pytest
from querying import query, results, spelt, table


def lines(column, *values):
    return "".join(f'{{"ts": 1, "{column}": {value}}}\n' for value in values)


def cells(column, *values):
    return f"ts,{column}\n" + "".join('1,"{}"\n'.format(v.replace('"', '""')) for v in values)


@pytest.mark.parametrize(("spell", "name"), [(cells, "t.csv"), (lines, "t.jsonl")])
def test_decimals_are_read_exactly(headwater, spell, name):
    given = ["1.005", "-1.005", "123456789012345678901234567.125", "1e3", "-0.001", "null"]
    content = spell("d", *given, "1e28", "NaN", "true")
    rows, rejected = query(headwater, table("d DECIMAL(30, 2)") + "SELECT d FROM t", content, name)
    assert spelt(rows) == "1.01 -1.01 123456789012345678901234567.13 1000.00 0.00 -"
    assert len(rejected) == 3 and all("DECIMAL" in message for message in rejected)


def test_decimal_commas(headwater):
    content = "ts;d\n1;1,25\n2;12.345.678.901.234.567.890,25\n"
    sql = table("d DECIMAL(25, 2)") + "SELECT d FROM t"
    assert results(headwater, sql, content) == "1.25 12345678901234567890.25"


def test_rejected_decimals_are_reported_as_json(headwater):
    content = cells("d", ".5", "-5.", "007", "+00.25", "5.e1", "0")
    query(headwater, table("d DECIMAL(5, 2)") + "SELECT d / 0 FROM t", content)
    assert [each["row"]["d"] for each in headwater.rejects()] == [0.5, -5, 7, 0.25, 50, 0]


def test_json_keeps_its_spelling(headwater):
    content = lines("j", "1.10", '"a"', '"a"', '""', "null", '{"a": [1.10, NaN]}')
    sql = table("j JSON") + "SELECT j, json_typeof(j), j #>> '{a,1}' FROM t"
    assert results(headwater, sql, content, "t.jsonl") == (
        '1.10|number|- "a"|string|- "a"|string|- ""|string|- -|-|- {"a":[1.10,NaN]}|object|NaN'
    )


@pytest.mark.parametrize("expression", ["j ->> 'a'", "j -> 0", "j ? 'a'", "json_typeof(j)"])
def test_a_cell_that_is_not_json_is_rejected_when_read(headwater, expression):
    unsound = [
        "hello",
        '{"a": tru}',
        '{"a": 1',
        '{"a": 1} x',
        '{"a": 1}]',
        "[1",
        "[1],[2]",
        "{1,2}",
    ]
    content = cells("j", *unsound, "NA", "null", " ")
    rows, rejected = query(headwater, table("j JSON") + f"SELECT {expression} FROM t", content)
    assert spelt(rows) == "- - -"
    assert rejected == [f"not JSON: '{text}'" for text in unsound]


NESTED = table(
    "c ROW(id BIGINT, home ROW(city TEXT), tags TEXT[]), m MAP<TEXT, BIGINT>, j JSON, "
    "items ROW(sku TEXT, price DECIMAL(6, 2))[]"
)
MESSAGES = """
{"ts": 1, "c": {"id": 7, "home": {"city": "Rome"}, "tags": ["x", "y"]}, "m": {"k": 5},
 "j": [1, "a", null], "items": [{"sku": "tea", "price": 1.005}, {"sku": "jam"}]}
{"ts": 2, "c": null, "j": [], "items": []}
"""


@pytest.mark.parametrize(
    ("select", "expected"),
    [
        (
            "c.id, (c).home.city, t.c.tags[2], m['k'], items[1].price FROM t",
            "7|Rome|y|5|1.01 -|-|-|-|-",
        ),
        ("c, c IS NULL AS absent FROM t", '7|Rome|["x","y"]|False -|-|-|True'),
        ("c.tags[0] AS a, c.tags[3] AS b, array_length(items, 1) FROM t", "-|-|2 -|-|-"),
        ("c.id, tag FROM t, UNNEST(c.tags) AS tag", "7|x 7|y"),
        ("i.* FROM t, UNNEST(items) WITH ORDINALITY AS i", "tea|1.01|1 jam|-|2"),
        ("e FROM t, json_array_elements(j) AS e", '1 "a" null'),
        ("value FROM t CROSS JOIN json_array_elements_text(j)", "1 a -"),
        ("c.id, sku FROM t LEFT JOIN UNNEST(items) AS i ON true", "7|tea 7|jam -|-"),
        (
            "tag, sku FROM t, UNNEST(c.tags) AS tag JOIN UNNEST(items) AS i ON price > 1",
            "x|tea y|tea",
        ),
        (
            "tag, u.c.id FROM t, UNNEST(t.c.tags) AS tag LEFT JOIN t u ON u.ts = t.ts AND tag = 'x'",
            "x|7 y|-",
        ),
        ("part FROM t, regexp_split_to_table(c.home.city, 'o') AS part", "R me"),
    ],
)
def test_nested(headwater, select, expected):
    assert results(headwater, f"{NESTED}SELECT {select}", MESSAGES, "t.jsonl") == expected


def test_times_inside_json_are_in_the_zone_of_the_query(headwater):
    sql = "SET timezone = 'Asia/Tokyo';" + table("a TIMESTAMP[], r ROW(at TIMESTAMP)[]")
    sql += "SELECT a[1] AS x, r[1].at, (a::json -> 0)::timestamp AS y, e FROM t, UNNEST(a) AS e"
    content = '{"ts": 1, "a": ["2024-03-01 09:00"], "r": [{"at": "2024-03-01 09:00"}]}'
    assert query(headwater, sql, content, "t.jsonl") == ([("2024-03-01T00:00:00Z",) * 4], [])


def test_row_from_csv(headwater):
    sql = table("c ROW(id BIGINT, name TEXT)") + "SELECT c.name, c.id FROM t"
    assert results(headwater, sql, "ts,c.id,c_name\n1,7,ann\n") == "ann|7"


def test_generated_columns(headwater):
    sql = """
      SET timezone = 'Europe/Berlin';
      CREATE TABLE t (
        ts TIMESTAMP GENERATED ALWAYS AS (to_timestamp(day || clock, 'DD/MM/YYYYHH24:MI')) STORED,
        day TEXT, clock TEXT, n BIGINT,
        third DECIMAL(4, 1) GENERATED ALWAYS AS (n / 3.0) STORED,
        whole DECIMAL(5, 1) GENERATED ALWAYS AS (3 * third) STORED
      ) WITH (event_time = 'ts');
      SELECT ts, whole FROM t"""
    given = [("10:00", 1), (None, 2), ("noon", 3), ("09:00", 4), ("13:00", 40000), ("12:00", 5)]
    content = "day,clock,n\n" + "".join(f"01/03/2024,{clock or ''},{n}\n" for clock, n in given)
    rows, _ = query(headwater, sql, content)
    assert spelt(rows) == "2024-03-01T09:00:00Z|0.9 2024-03-01T11:00:00Z|5.1"
    reasons = ["malformed", "malformed", "late", "malformed"]
    assert [(each["reason"], each["row"]) for each in headwater.rejects()] == [
        (reason, {"day": "01/03/2024", "clock": clock, "n": n})
        for reason, (clock, n) in zip(reasons, given[1:5], strict=True)
    ]


@pytest.mark.parametrize(
    "name",
    [
        "qualify",
        "pattern",
        "define",
        "measures",
        "asof",
        "match_recognize",
        "match",
        "skip",
        "per",
        "one",
        "after",
        "ordinality",
        "json",
        "generated",
        "stored",
        "watermark",
        "system_time",
        "ignore",
        "nulls",
        "unnest",
        "rows",
        "range",
        "prev",
        "cumulate",
    ],
)
def test_a_keyword_can_still_be_a_name(headwater, name):
    sql = f"""
      CREATE VIEW aliased AS SELECT {name}.ts, {name}.{name} + 0 {name}
        FROM t {name} WHERE 1 = {name};
      CREATE VIEW {name} AS SELECT ts, {name} FROM aliased JOIN t USING ({name}, ts)
        QUALIFY row_number() OVER (PARTITION BY {name} ORDER BY ts, {name}) = {name};
      SELECT * FROM {name} MATCH_RECOGNIZE (
        PARTITION BY {name} ORDER BY ts MEASURES a.{name} AS n
        PATTERN (a) DEFINE a AS {name} = 1)"""
    assert results(headwater, table(f"{name} BIGINT") + sql, f"ts,{name}\n1,1\n") == "1|1"
