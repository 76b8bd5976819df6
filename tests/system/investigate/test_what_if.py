"""what-if. Times are seconds since 1970."""

import pytest

OLD = """
CREATE TABLE t (ts TIMESTAMP, k TEXT, v BIGINT) WITH (event_time = 'ts');
CREATE TABLE names (k TEXT, name TEXT);
CREATE VIEW w AS SELECT name, sum(v) AS n FROM TUMBLE(t, ts, INTERVAL '10 seconds') a
  JOIN names b ON a.k = b.k WHERE v > 0 GROUP BY name, window_end HAVING sum(v) > 4;
"""
ROWS = "ts,k,v,x 1,a,5,0 2,b,3,0 11,a,7,0 12,a,-4,0 9,b,2,0 21,b,4,0 22,b,?,0"


@pytest.fixture(autouse=True)
def recorded(headwater):
    headwater.write("q.sql", OLD)
    headwater.write("t.csv", ROWS.replace(" ", "\n"))
    headwater.write("names.csv", "k,name\na,Ann\nb,Bo\n")
    inputs = ("--input", "t=t.csv", "--input", "names=names.csv", "--rejects", "rejects")
    headwater("run", "q.sql", *inputs, "--journal", "j", "--record", "1 day")


def what_if(headwater, old, new, *flags):
    assert old in OLD
    found = headwater.objects(
        "what-if", "j", headwater.write("n.sql", OLD.replace(old, new)), *flags
    )
    return sorted(
        " ".join(map(str, [each["change"], *each["row"].values()]))
        + "".join(f" {one['id']}" for one in each["inputs"] if one["id"].startswith("t:"))
        for each in found
    )


@pytest.mark.parametrize(
    "old, new, expected",
    [
        ("VIEW w", "VIEW /* renamed */ x", []),
        ("AS n", "AS total", []),
        ("> 4", "> 2", ["added Bo 3 t:2", "added Bo 4 t:6"]),
        ("> 4", "> 5", ["removed Ann 5 t:1"]),
        ("v > 0", "true", ["removed Ann 7 t:3"]),
        ("'ts'", "'ts', lateness = '5 seconds'", ["added Bo 5 t:2 t:5"]),
        ("a.k = b.k", "a.k = b.k AND name <> 'Ann'", ["removed Ann 5 t:1", "removed Ann 7 t:3"]),
        (
            "10 seconds",
            "1 minute",
            [
                "added Ann 12 t:1 t:3",
                "added Bo 7 t:2 t:6",
                "removed Ann 5 t:1",
                "removed Ann 7 t:3",
            ],
        ),
        ("> 4;", "> 4; CREATE VIEW low AS SELECT v FROM t WHERE v < 0;", ["added -4 t:4"]),
    ],
)
def test_results_that_only_one_query_gives(headwater, old, new, expected):
    assert what_if(headwater, old, new) == expected


def test_a_span_of_time(headwater):
    assert what_if(headwater, "> 4", "> 2", "--from", "1970-01-01T00:00:10Z") == ["added Bo 4 t:6"]
    assert what_if(headwater, "> 4", "> 2", "--to", "1970-01-01T00:00:10Z") == ["added Bo 3 t:2"]


@pytest.mark.parametrize(
    "old, new, flags, status, said",
    [
        ("v BIGINT", "v BIGINT, x BIGINT", (), 1, "the column x BIGINT of t was not recorded"),
        (
            "v BIGINT",
            "v DOUBLE PRECISION",
            (),
            1,
            "the recording has ts TIMESTAMP, k TEXT, v BIGINT",
        ),
        ("name TEXT", "name TEXT, age BIGINT", (), 1, "age BIGINT of names was not recorded"),
        ("sum(v) >", "sum(y) >", (), 2, "n.sql: line 5"),
        ("> 4", "> 2", ("--to", "1969-01-01T00:00:00Z"), 1, "covers 1970-01-01T00:00:01Z to"),
        ("> 4", "> 2", ("--from", "1980-01-01T00:00:00Z"), 1, "covers 1970-01-01T00:00:01Z to"),
        ("> 4", "> 2", ("--view", "x"), 1, "x"),
    ],
)
def test_what_cannot_be_answered_is_refused(headwater, old, new, flags, status, said):
    headwater.write("n.sql", OLD.replace(old, new))
    done = headwater("what-if", "j", "n.sql", *flags, status=status)
    assert said in done.stderr and not done.stdout
