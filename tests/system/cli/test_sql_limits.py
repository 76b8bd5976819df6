"""The limits of SQL are where the manual has them, and what is past one is told so."""

import pytest
from querying import query, refusal, results, spelt, table

TABLE = table("n BIGINT, j JSON")


def matching(pattern, condition="true"):
    return (
        "SELECT * FROM t MATCH_RECOGNIZE (ORDER BY ts MEASURES count(*) AS c "
        f"PATTERN ({pattern}) DEFINE z AS {condition})"
    )


def grouping(window):
    return f"SELECT count(*) FROM {window} GROUP BY window_end"


# Each gives a query of some size, and has the greatest size and the words that state it.
LIMITS = {
    "lag": (lambda n: f"SELECT lag(n, {n}) OVER (ORDER BY ts) FROM t", 10**6, "0 to 1000000"),
    "ROWS": (
        lambda n: f"SELECT sum(n) OVER (ORDER BY ts ROWS {n} PRECEDING) FROM t",
        10**6,
        "0 to 1000000",
    ),
    "PREV": (lambda n: matching("z", f"PREV(n, {n}) > 0"), 10**6, "0 to 1000000"),
    "FIRST": (lambda n: matching("z+", f"FIRST(z.n, {n}) > 0"), 100, "0 to 100"),
    "LAST": (lambda n: matching("z+", f"LAST(z.n, {n}) > 0"), 100, "0 to 100"),
    "steps": (lambda n: matching(f"z{{{n}}}"), 9_999, "10000 steps"),
    "nested steps": (lambda n: matching(f"((z{{{n}}}){{{n}}}){{{n}}}"), 21, "10000 steps"),
    "digits": (lambda n: f"SELECT n::DECIMAL({n}, 2) FROM t", 38, "38 digits"),
    "path": (lambda n: f"SELECT j #> '{{{','.join('a' * n)}}}' FROM t", 16, "16 steps"),
    "arrays": (lambda n: f"SELECT j::BIGINT{'[]' * n} FROM t", 4, "4 deep"),
    "to_char": (lambda n: f"SELECT to_char(ts, '{'-' * n}') FROM t", 1000, "1000 bytes"),
    "months": (lambda n: f"SELECT ts + INTERVAL '{n} months' FROM t", 1200, "100 years"),
    "CUMULATE": (lambda n: grouping(f"CUMULATE(t, ts, '1s', '{n}s')"), 10_000, "10000 windows"),
}


@pytest.mark.parametrize("name", LIMITS)
def test_query_at_a_limit_runs_and_one_past_it_is_refused(headwater, name):
    sized, most, words = LIMITS[name]
    assert query(headwater, TABLE + sized(most), "ts,n,j\n1,1,[]\n")[1] == []
    assert words in refusal(headwater, TABLE + sized(most + 1))


@pytest.mark.parametrize(
    ("select", "words"),
    [
        (matching("((z{2000000000}){2000000000}){2000000000}"), "10000 steps"),
        (matching("(" * 20_000 + "z" + ")+" * 20_000), "256 deep"),
        ("SELECT 'a' ~ '((a{100}){100}){100}' FROM t", "repetition size"),
        ("SELECT j::" + "ROW(a " * 20_000 + "TEXT" + ")" * 20_000 + " FROM t", "256 deep"),
        ("SELECT j" + ".a" * 16 + " FROM t", "16 parts"),
    ],
    ids=["counts", "groups", "regular expression", "ROW", "name"],
)
def test_query_far_past_a_limit(headwater, select, words):
    assert words in refusal(headwater, TABLE + select)


@pytest.mark.parametrize(
    ("expression", "fitting", "too_large", "words"),
    [
        ("(repeat('[', n) || repeat(']', n))::json", 256, 257, "limit of 256"),
        ("json_typeof((repeat('[', n) || repeat(']', n))::json)", 1, 10**6, "limit of 256"),
        ("regexp_replace(repeat('a', n), 'a', repeat('b', 4096), 'g')", 4096, 10**6, "16 MiB"),
        ("regexp_match(repeat('a', n), '((((.*))))')", 1, 5 * 10**6, "16 MiB"),
        ("regexp_split_to_array(repeat('\"', n), ',')", 1, 9 * 10**6, "16 MiB"),
        ("string_to_array(repeat(',', n), ',')", 1, 6 * 10**6, "16 MiB"),
    ],
)
def test_row_past_a_limit_costs_only_itself(headwater, expression, fitting, too_large, words):
    sql = table("n BIGINT") + f"SELECT n FROM t WHERE {expression} IS NOT NULL"
    rows, (rejected,) = query(headwater, sql, f"ts,n\n1,{too_large}\n2,{fitting}\n")
    assert rows == [(fitting,)] and words in rejected


def test_string_agg_past_the_limit_costs_only_its_group(headwater):
    sql = """SELECT length(string_agg(repeat('a', n)))
             FROM TUMBLE(t, ts, INTERVAL '1 second') GROUP BY window_end"""
    content = "ts,n\n1,9000000\n1,9000000\n2,1\n2,1\n"
    rows, (rejected,) = query(headwater, table("n BIGINT") + sql, content)
    assert spelt(rows) == "3" and "16 MiB" in rejected


def powers_of_two(count):
    return "ts,n\n" + "".join(f"{i},{2**i}\n" for i in range(count)) + f"{count},0\n"


def test_partial_matches_past_the_limit_cost_only_their_first_rows(headwater):
    # Each way to share the rows between a and b has another sum, so n rows are in 2^n of them.
    sql = table("n BIGINT") + matching("(a | b)+ z", "n = 0 AND sum(a.n) > 0")
    assert results(headwater, sql, powers_of_two(8)) == "9"
    rows, rejected = query(headwater, sql, powers_of_two(40))
    assert rejected and all("10000 partial matches" in message for message in rejected)
    assert rows == [(41 - len(rejected),)]
