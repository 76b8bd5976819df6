"""The values of functions. They are PostgreSQL 15's, but where the manual states a difference."""

import pytest
from querying import query, refusal, results, spelt, table

NOW = "ts\n2024-01-31T15:04:05.123456Z\n"
NINES = "9" * 38

REGULAR_EXPRESSIONS = [
    ("'Abc' ~ '^a', 'Abc' ~* '^a', 'Abc' !~ 'c$', 'É' !~* 'é'", "False|True|False|False"),
    (r"E'a\nb' ~ 'a.b', regexp_like(E'a\nb', '^b', 'n'), 'a' ~ NULL", "True|True|-"),
    (
        r"regexp_like('a.', '.', 'q') AS a, '\C' ~ '\\C', regexp_like('\C', '\C', 'q')",
        "True|True|True",
    ),
    ("regexp_replace('abc', 'b*', 'X', 'g')", "XaXXcX"),
    (r"regexp_replace('abcb', '(x)?(b)', '[\1\2\&\\]')", r"a[bb\]cb"),
    ("regexp_replace('éaaa', 'a', 'X', 3)", "éaXa"),
    ("regexp_replace('aaa', 'a', 'X', 1, 3)", "aaX"),
    ("regexp_replace('aAa', 'a', 'X', 2, 0, 'i')", "aXX"),
    ("regexp_replace('a', '$', 'X', 5)", "a"),
    ("regexp_count('abab', 'a', 3)", "1"),
    ("regexp_count('abc', 'x*')", "4"),
    ("regexp_instr('héllo', 'l', 1, 2, 1)", "5"),
    ("regexp_instr('hello', 'x')", "0"),
    ("regexp_substr('a1 b22', '([a-z])([0-9]+)', 1, 2, '', 2)", "22"),
    (
        "regexp_extract('/shop/north', '/shop/([a-z]+)', 1), substring('a12' FROM '[0-9]+')",
        "north|12",
    ),
    ("regexp_match('abc', '(a)(x)?')", '["a",null]'),
    ("regexp_match('abc', 'x')", "-"),
    (r"regexp_split_to_array('a  bc', '\s*')", '["a","b","c"]'),
]

TIMES_AS_TEXT = [
    ("to_char(ts, 'YYYY-MM-DD\"T\"HH24:MI:SS.US')", "2024-01-31T15:04:05.123456"),
    ("to_char(ts, 'Day Month DY mon HH12 am')", "Wednesday January   WED jan 03 pm"),
    ("to_char(ts, 'FMMonth FMMM, YY')", "January 1, 24"),
    ("to_char(ts, 'IYYY-IW-ID DDD D Q MS FF1')", "2024-05-3 031 4 1 123 1"),
    ("to_char(ts, 'OF TZH:TZM TZHTZM TZH')", "+00 +00:00 +0000 +00"),
    (r"""to_char(ts, '"a\"d" \"YY')""", 'a"d "24'),
    ("to_timestamp('20240301101112', 'YYYYMMDDHH24MISS')", "2024-03-01T10:11:12Z"),
    ("to_timestamp('1 march 2024 3:04 pm', 'DD Month YYYY HH12:MI AM')", "2024-03-01T15:04:00Z"),
    ("to_timestamp('2024-03-01 10:11 -0530', 'YYYY-MM-DD HH24:MI TZHTZM')", "2024-03-01T15:41:00Z"),
    ("to_timestamp('2024-03-01 10:11 -05', 'YYYY-MM-DD HH24:MI TZH')", "2024-03-01T15:11:00Z"),
    ("to_timestamp('2024-061', 'YYYY-DDD')", "2024-03-01T00:00:00Z"),
    ("to_timestamp('2024-09-5', 'IYYY-IW-ID')", "2024-03-01T00:00:00Z"),
    ("to_timestamp(to_char(ts, 'Month, DD YYYY'), 'Month, DD YYYY')", "2024-01-31T00:00:00Z"),
]

MONTHS = [
    ("ts + INTERVAL '1 month'", "2024-02-29T15:04:05.123456Z"),
    ("ts + INTERVAL '+1 year +1 month'", "2025-02-28T15:04:05.123456Z"),
    ("ts - INTERVAL '1-2' YEAR TO MONTH", "2022-11-30T15:04:05.123456Z"),
    ("ts + 2 * INTERVAL '1' MONTH", "2024-03-31T15:04:05.123456Z"),
    ("ts + INTERVAL '1 month' + INTERVAL '1 month'", "2024-03-29T15:04:05.123456Z"),
]

DECIMALS = [
    ("1.005::DECIMAL(5, 2), (-2.5)::DECIMAL(5), ' 1e2 '::DECIMAL(5, 2)", "1.01|-3|100.00"),
    (
        "0.1::DECIMAL(2, 1) + 0.2, 1.10::DECIMAL(5, 2) * 3, 1.10::DECIMAL(5, 2) * -1.19",
        "0.3|3.30|-1.3090",
    ),
    ("1.10::DECIMAL(5, 2) * '1e-3', 1.10::DECIMAL(5, 2) < ' 1.104'", "0.00110|True"),
    ("2::DECIMAL(10, 2) / 3, (-7.5)::DECIMAL(5, 1) % 2", "0.6666666666667|-1.5"),
    ("round(1.255::DECIMAL(5, 3), 2), trunc(-1.29::DECIMAL(5, 2), 1)", "1.26|-1.2"),
    (
        "round(1255::DECIMAL(5), -1), floor(-1.2::DECIMAL(5, 1)), ceil(-0.2::DECIMAL(5, 1))",
        "1260|-2|0",
    ),
    ("2.5::DECIMAL(5, 1)::BIGINT, 2.5::DECIMAL(5, 2) || 'x'", "3|2.50x"),
    ("greatest(1.1::DECIMAL(5, 2), 1.101, 1), TRY_CAST('1000' AS DECIMAL(3))", "1.101|-"),
    (f"{NINES}::DECIMAL(38) - 1", NINES[1:] + "8"),
]

DOCUMENT = """'{"a": {"b": [1, 2.50, "x\\u00e9"]}, "n": null}'::json"""
JSON = [
    (f"{DOCUMENT} -> 'a' -> 'b' ->> 1, {DOCUMENT} #>> '{{a,b,-1}}'", "2.50|xé"),
    (f"{DOCUMENT} -> 'n', {DOCUMENT} ->> 'n', {DOCUMENT} -> 'z', {DOCUMENT} -> 0", "null|-|-|-"),
    (f"{DOCUMENT} #> '{{a,b,{NINES}}}', json_extract_path_text({DOCUMENT}, 'a', 'b', '0')", "-|1"),
    (f"json_typeof({DOCUMENT} -> 'a'), json_array_length({DOCUMENT} #> '{{a,b}}')", "object|3"),
    (
        """'{"a": null}'::jsonb ? 'a', '["\\n", "a"]'::jsonb ? 'a', '[1]'::jsonb ? '1'""",
        "True|True|False",
    ),
    (
        """'{"a": 1, "a": 1e999}'::json ->> 'a', '[[1], [ ]]'::json -> 1, ' 1 '::json -> 0""",
        "1e999|[ ]|-",
    ),
    ("(string_to_array('a,,b', ','))[3], cardinality(string_to_array('', ','))", "b|0"),
]


def selecting(expressions):
    return table() + f"SELECT {expressions} FROM t"


@pytest.mark.parametrize(
    ("expressions", "expected"), REGULAR_EXPRESSIONS + TIMES_AS_TEXT + MONTHS + DECIMALS + JSON
)
def test_value(headwater, expressions, expected):
    assert results(headwater, selecting(expressions), NOW) == expected


def test_times_follow_the_zone_of_the_query(headwater):
    sql = "SET timezone = 'America/St_Johns';" + selecting(
        "to_char(ts, 'HH24:MI OF TZH'), to_timestamp('2024-07-01', 'YYYY-MM-DD'), "
        "ts + INTERVAL '2 months'"
    )
    assert results(headwater, sql, NOW) == (
        "11:34 -03:30 -03|2024-07-01T02:30:00Z|2024-03-31T14:04:05.123456Z"
    )


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("999.995::DECIMAL(5, 2)", "too many digits"),
        (f"{NINES}::DECIMAL(38) + 1", "too many digits"),
        ("7.5::DECIMAL(5, 1) % 0", "division by zero"),
        ("to_timestamp('2024-02-30', 'YYYY-MM-DD')", "not a time that fits the pattern"),
        ("ts + INTERVAL '1 year' * 8000", "outside the years 1 to 9999"),
        ("json_array_length('{}')", "not a JSON array"),
        ("'a' ~ ('(' || 'a')", "missing )"),
        (r"regexp_extract('é', '\' || 'C')", "whole characters"),
    ],
)
def test_failure_rejects_the_row(headwater, expression, message):
    rows, (rejected,) = query(headwater, selecting(expression), NOW)
    assert rows == [] and message in rejected


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        (r"regexp_replace('é', '\C', 'x')", "whole characters"),
        ("regexp_match('a', 'a', 'g')", "only regexp_replace takes the flag g"),
        ("'ab' ~ 'a(?=b)'", "RE2"),
        ("to_char(ts, 'HH12 A.M.')", "A.M. is not supported"),
        ("to_char(ts, 'IYY')", "IYY is not supported"),
        ("to_char(ts, 'DDTHH24')", "double quotes"),
        ("to_char(ts, '%Y-%m-%d')", "with no %"),
        ("to_timestamp('', 'YYYY-MM-DD HH:MI')", "HH12 counts 12 hours, so it needs AM"),
        ("to_timestamp('', 'yyyy-MM-dd HH24:mm')", "minutes are MI"),
        ("to_timestamp('', 'DD Mon')", "no year"),
        ("to_timestamp('', 'YYYY Q')", "Q and D cannot be read"),
        ("string_agg(DISTINCT 'a', ',' ORDER BY ts)", "only by its own text"),
    ],
)
def test_refusal(headwater, expression, message):
    assert message in refusal(headwater, selecting(expression))


def test_only_one_whole_value_is_json(headwater):
    sound = ["1", " -0.5E+3 ", '"a"', "[]", '{"a": [true, null, {}]} ', "1e999"]
    unsound = [" ", "01", "1.", "tru", "NaN", "1]", "1,2", "[1],[2]", "[1]]", "{}]", '"a"]', "[1,]"]
    cells = "".join('1,"{}"\n'.format(text.replace('"', '""')) for text in sound + unsound)
    rows, _ = query(
        headwater, table("s TEXT") + "SELECT s FROM t WHERE s IS JSON", "ts,s\n" + cells
    )
    assert rows == [(text,) for text in sound]


@pytest.mark.parametrize(
    "types", [("38, 0", "38, 37"), ("38, 37", "38, 0"), ("38, 0", "3, 1"), ("38, 2", "38, 2")]
)
def test_any_two_decimals_can_be_compared(headwater, types):
    def fitting(digits):
        large = ["10", "-10", "9" * 36] if digits in ("38, 0", "38, 2") else []
        return ["0", "1", "-1", "9", *large, *([] if digits == "38, 0" else ["0.5", "-0.5", "1.5"])]

    pairs = [(a, b) for a in fitting(types[0]) for b in fitting(types[1])]
    sql = table("a DECIMAL({}), b DECIMAL({})".format(*types))
    sql += "SELECT a, b, a = b, a <> b, a < b, a >= b, a IN (b, 0.125, 1000) FROM t"
    rows, rejected = query(headwater, sql, "ts,a,b\n" + "".join(f"1,{a},{b}\n" for a, b in pairs))
    assert rejected == [] and len(rows) == len(pairs)
    assert rows == [(a, b, a == b, a != b, a < b, a >= b, a == b) for a, b, *_ in rows]


def test_any_two_decimals_can_be_a_key(headwater):
    sql = table("a DECIMAL(38), b DECIMAL(38, 2)")
    sql += "SELECT u.b FROM t ASOF LEFT JOIN t u ON t.a = u.b AND t.ts >= u.ts"
    assert results(headwater, sql, f"ts,a,b\n1,{NINES},5\n2,5,0\n") == "- 5.00"


COLUMNS = table("k TEXT, n BIGINT, x DOUBLE PRECISION, d DECIMAL(8, 2)")
ROWS = """ts,k,n,x,d
0,a,3,1.5,10.10
1,b,1,,9
2,a,,-2,-0.05
3,,7,4,
4,c,3,1.5,100
5,b,10,0.25,-20
"""


# PostgreSQL lacks some of these, and IGNORE NULLS. Their values are DuckDB's.
@pytest.mark.parametrize(
    ("aggregate", "expected"),
    [
        ("percentile_cont(0.875) WITHIN GROUP (ORDER BY n)", "8.5"),
        ("percentile_cont(0.875) WITHIN GROUP (ORDER BY n DESC)", "2.0"),
        ("percentile_cont(1) WITHIN GROUP (ORDER BY x)", "4.0"),
        ("percentile_disc(0.3) WITHIN GROUP (ORDER BY d)", "-0.05"),
        ("percentile_disc(0.3) WITHIN GROUP (ORDER BY d DESC)", "10.10"),
        ("percentile_disc(0) WITHIN GROUP (ORDER BY k)", "a"),
        ("percentile_disc(0.5) WITHIN GROUP (ORDER BY n) FILTER (WHERE k = 'z')", "-"),
        ("median(n) AS a, median(DISTINCT n) AS b", "3.0|5.0"),
        ("arg_max(k, d), arg_min(d, x), max_by(k, x), min_by(n, x)", "c|-0.05|a|10"),
        ("string_agg(k, '/')", "a/b/a/c/b"),
        ("string_agg(k, n::text)", "a1ba3c10b"),
        ("string_agg(k, '' ORDER BY n NULLS FIRST, k DESC)", "abcab"),
        ("string_agg(DISTINCT k ORDER BY k DESC)", "c,b,a"),
        ("count(DISTINCT k), sum(DISTINCT n), avg(DISTINCT n)", "3|21|5.25"),
        ("first_value(x), last_value(k) FILTER (WHERE n < 10)", "1.5|c"),
        ("sum(d), avg(d), min(d), max(d)", "99.05|19.810000|-20.00|100.00"),
        ("sum(d * n), avg(d) FILTER (WHERE n > 10)", "139.30|-"),
    ],
)
def test_aggregate(headwater, aggregate, expected):
    sql = f"SELECT {aggregate} FROM TUMBLE(t, ts, INTERVAL '1 day') GROUP BY window_end"
    assert results(headwater, COLUMNS + sql, ROWS) == expected


@pytest.mark.parametrize(
    ("function", "frame", "expected"),
    [
        ("first_value(n)", "ROWS 1 PRECEDING", "3 3 1 - 7 3"),
        ("first_value(n IGNORE NULLS)", "ROWS 1 PRECEDING", "3 3 1 7 7 3"),
        ("last_value(n)", "", "3 1 - 7 3 10"),
        ("last_value(n) IGNORE NULLS", "", "3 1 1 7 3 10"),
        ("lag(n, 2) IGNORE NULLS", "", "- - 3 3 1 7"),
        ("lag(d, 1, 0)", "", "0.00 10.10 9.00 -0.05 - 100.00"),
        ("sum(d)", "ROWS 1 PRECEDING", "10.10 19.10 8.95 -0.05 100.00 80.00"),
        ("count(DISTINCT k)", "", "1 2 2 2 3 3"),
        ("string_agg(k, '')", "RANGE INTERVAL '2 seconds' PRECEDING", "a ab aba ba ac cb"),
        ("median(n)", "ROWS 2 PRECEDING", "3.0 2.0 2.0 4.0 5.0 7.0"),
        ("arg_max(k, d)", "ROWS 2 PRECEDING", "a a a b c c"),
    ],
)
def test_window_function(headwater, function, frame, expected):
    sql = f"SELECT {function} OVER (ORDER BY ts {frame}) FROM t"
    assert results(headwater, COLUMNS + sql, ROWS) == expected


def test_sum_of_decimals_fails_only_if_its_total_overflows(headwater):
    sql = table("d DECIMAL(38)") + "SELECT sum(d) FROM TUMBLE(t, ts, '1s') GROUP BY window_end"
    content = "ts,d\n" + f"0,{NINES}\n" * 3 + f"0,-{NINES}\n" * 2 + f"1,{NINES}\n1,1\n"
    rows, (rejected,) = query(headwater, sql, content)
    assert spelt(rows) == NINES and "more than 38 digits" in rejected
