"""--resume --changed and check --against. Times are seconds since 1970."""

import json
import shutil
import signal
from pathlib import Path

import pytest
from test_resume import QUERY, RUN, as_csv, on_disk, rows, stop_partway

OLD = """
CREATE TABLE t (ts TIMESTAMP, k TEXT, v BIGINT) WITH (event_time = 'ts');
CREATE VIEW sums AS SELECT k, sum(v) AS total FROM TUMBLE(t, ts, INTERVAL '10 seconds')
  WHERE v > 0 GROUP BY k, window_end HAVING sum(v) > 2;
"""
FIRST = "ts,k,v\n1,a,5\n2,b,1\n11,a,2\n12,a,7\n13,b,1\n"
MORE = "14,a,1\n15,b,1\n21,a,3\n"
RECORD = ("--record", "1 day")
CHANGED = ("--resume", "--changed")
FILTER = ("v > 0", "v < 7")
THRESHOLD = ("sum(v) > 2", "sum(v) > 1")
# What follows sums:1, which is a 5 from t:1.
SAME = ["sums:2 a 10 t:3 t:4 t:6", "sums:3 a 3 t:8"]
FILTERED = ["sums:2 a 3 t:3 t:6", "sums:3 a 3 t:8"]
LOWERED = ["sums:2 a 10 t:3 t:4 t:6", "sums:3 b 2 t:5 t:7", "sums:4 a 3 t:8"]


def brief(results):
    return [
        " ".join(map(str, [each["id"], *each["row"].values(), *(i["id"] for i in each["inputs"])]))
        for each in results
    ]


def edit(headwater, *edits):
    sql = (headwater.folder / "q.sql").read_text()
    for old, new in edits:
        assert old in sql
        sql = sql.replace(old, new)
    headwater.write("q.sql", sql)


def append(headwater, more=MORE):
    with open(headwater.folder / "t.csv", "a") as file:
        file.write(more)


def begin(headwater, *flags, sql=OLD):
    headwater.write("q.sql", sql)
    headwater.write("t.csv", FIRST)
    headwater(*RUN, "--input", "t=t.csv", "--keep-open", *flags)
    append(headwater)


def go_on(headwater, *flags, table="t"):
    return brief(headwater.objects(*RUN, "--input", f"{table}=t.csv", *CHANGED, *flags))


def check_feed(headwater, journal="j"):
    """A changed query may announce an input again, but only once that has expired."""
    live, results = set(), set()
    for event in headwater.objects("tail", journal):
        if event["event"] == "input":
            assert event["id"] not in live
            live.add(event["id"])
        elif event["event"] == "expired":
            live.remove(event["id"])
        elif event["event"] == "result":
            assert event["id"] not in results and live.issuperset(event["inputs"])
            results.add(event["id"])
    assert results and not live


def verdicts(headwater, status=0):
    printed = headwater("check", "q.sql", "--against", "j", status=status).stdout
    return [line.rpartition(": ")[2] for line in printed.splitlines()]


def test_words_are_not_meaning(headwater):
    begin(headwater)
    edit(headwater, ("CREATE VIEW", "-- why\nCREATE  VIEW"), ("sums", "s"), ("total", "n"))
    edit(headwater, ("TABLE t", "TABLE r"), ("(t,", "(r,"))
    assert "--changed" in headwater(*RUN, "--input", "r=t.csv", "--resume", status=1).stderr
    assert verdicts(headwater) == ["kept"]
    assert go_on(headwater, table="r") == ["s:2 a 10 r:3 r:4 r:6", "s:3 a 3 r:8"]
    check_feed(headwater)
    assert brief(headwater.objects("why", "j", "s:2")) == ["s:2 a 10 r:3 r:4 r:6"]
    assert brief(headwater.objects("why", "j", "sums:1")) == ["sums:1 a 5 t:1"]


@pytest.mark.parametrize(
    "change, flags, verdict, expected",
    [
        (THRESHOLD, (), "kept", LOWERED),
        (FILTER, RECORD, "rebuilt from the recording", FILTERED),
        (FILTER, (), "cannot be rebuilt from a recording", FILTERED),
        (("10 seconds", "30 seconds"), RECORD, "rebuilt from the recording",
         ["sums:2 a 18 t:1 t:3 t:4 t:6 t:8", "sums:3 b 3 t:2 t:5 t:7"]),
        (("AS total", "AS total, max(v) AS top"), RECORD, "rebuilt from the recording",
         ["sums:2 a 10 7 t:3 t:4 t:6", "sums:3 a 3 3 t:8"]),
        (("k, sum(v) AS total", "k"), (), "kept", ["sums:2 a t:3 t:4 t:6", "sums:3 a t:8"]),
    ],
)  # fmt: skip
def test_later_results_are_the_new_querys(headwater, change, flags, verdict, expected):
    begin(headwater, *flags)
    edit(headwater, change)
    before = on_disk(headwater)
    assert verdicts(headwater, status=int("cannot" in verdict)) == [verdict]
    assert on_disk(headwater) == before
    assert go_on(headwater, *flags) == expected
    assert brief(headwater.objects("results", "j", "--why")) == ["sums:1 a 5 t:1", *expected]
    check_feed(headwater)
    assert headwater("tail", "j", "--format", "jsonl").stdout.count('"event":"changed"') == 1
    assert headwater("query", "j", "sums:1").stdout == OLD
    assert headwater("query", "j", "sums:2").stdout == OLD.replace(*change)


@pytest.mark.parametrize("flags", [(), RECORD])
def test_other_lateness_opens_no_closed_window(headwater, flags):
    begin(headwater, *flags)
    append(headwater, "9,a,9\n16,a,4\n")
    edit(headwater, ("'ts'", "'ts', lateness = '1 minute'"))
    given = go_on(headwater, *flags, "--rejects", "rejects")
    assert given == ["sums:2 a 14 t:3 t:4 t:6 t:10", "sums:3 a 3 t:8"]
    assert [each["reason"] for each in headwater.rejects()] == ["late"]
    check_feed(headwater)


@pytest.mark.parametrize("flags", [(), RECORD])
def test_less_lateness_holds_for_the_windows_that_are_open(headwater, flags):
    headwater.write("q.sql", OLD.replace("'ts'", "'ts', lateness = '1 minute'"))
    headwater.write("t.csv", "ts,k,v\n1,a,5\n12,a,7\n2,a,1\n11,a,1\n")
    assert not headwater.objects(*RUN, "--input", "t.csv", "--keep-open", *flags)
    headwater.write("q.sql", OLD)
    assert go_on(headwater, *flags) == ["sums:1 a 5 t:1", "sums:2 a 7 t:2"]
    check_feed(headwater)


def test_outputs_come_and_go_in_changes_in_a_row(headwater):
    begin(headwater, *RECORD)
    big = "CREATE VIEW big AS SELECT v FROM t WHERE v > 2;"
    headwater.write("q.sql", OLD.split("CREATE VIEW")[0] + big)
    assert go_on(headwater, *RECORD, "--keep-open") == ["big:1 3 t:8"]
    headwater.write("q.sql", OLD + big)
    assert go_on(headwater, *RECORD, "--keep-open") == []
    edit(headwater, FILTER)
    append(headwater, "22,a,8\n23,a,1\n")
    assert go_on(headwater, *RECORD) == ["big:2 8 t:9", "sums:2 a 4 t:8 t:10"]
    check_feed(headwater)
    assert len(headwater.objects("query", "j")) == 4
    found = headwater.objects("why-not", "j", "sums", "k = 'a'")
    assert {(each["finding"], each["count"]) for each in found} == {("result", 2), ("dropped", 1)}


def test_questions_about_a_run_whose_view_was_renamed(headwater):
    begin(headwater, *RECORD, sql=OLD.replace("k, sum", "window_end, k, sum"))
    edit(headwater, ("sums", "s"))
    go_on(headwater, *RECORD)
    assert not headwater.objects("what-if", "j", "q.sql")
    first = "window_end = '1970-01-01T00:00:10Z' AND k = 'b'"
    assert [each["finding"] for each in headwater.objects("why-not", "j", "sums", first)] == [
        "dropped"
    ]
    assert "in force then" in headwater("why-not", "j", "s", first, status=1).stderr


def test_a_column_that_was_not_recorded_is_read_again(headwater):
    begin(headwater, *RECORD, sql=OLD.replace("k TEXT, ", "").replace("k, ", ""))
    headwater.write("q.sql", OLD)
    said = headwater("check", "q.sql", "--against", "j", status=1).stderr
    assert "the column k TEXT of t was not recorded" in said
    assert go_on(headwater, *RECORD) == SAME
    check_feed(headwater)


@pytest.mark.parametrize("flags", [(), RECORD])
def test_a_changed_lookup_file(headwater, flags):
    sql = """CREATE TABLE names (k TEXT, name TEXT);
      CREATE VIEW named AS SELECT name, v FROM t JOIN names n ON t.k = n.k WHERE t.k = 'a';"""
    flags = (*flags, "--input", "names=names.csv")
    headwater.write("names.csv", "k,name\na,Ann\n")
    begin(headwater, *flags, sql=OLD + sql)
    headwater.write("names.csv", "k,name\nb,Bo\na,Amy\n")
    assert "changed" in headwater(*RUN, "--input", "t=t.csv", *flags, "--resume", status=1).stderr
    given = go_on(headwater, *flags)
    assert [each for each in given if "sums" in each] == SAME
    assert [each.split()[:3] for each in given if "named" in each] == [
        ["named:4", "Amy", "1"],
        ["named:5", "Amy", "3"],
    ]
    check_feed(headwater)
    for result, name in ("named:3", "Ann"), ("named:4", "Amy"):
        assert name in str(headwater.objects("why", "j", result)[0]["inputs"])


def test_a_pipe_cannot_be_read_again(headwater):
    headwater.write("q.sql", OLD)
    piped = (*RUN, "--input", "t=-")
    process = headwater.start(*piped, "--format", "jsonl")
    process.stdin.write(FIRST)
    process.stdin.flush()
    assert "sums:1" in process.stdout.readline()
    process.terminate()
    process.wait()
    edit(headwater, FILTER)
    before = on_disk(headwater)
    more = "ts,k,v\n" + MORE
    said = headwater(*piped, *CHANGED, input=more, status=1).stderr
    assert "the state of sums" in said and "--start-empty" in said
    assert on_disk(headwater) == before
    given = headwater.objects(*piped, *CHANGED, "--start-empty", input=more)
    assert brief(given) == ["sums:2 a 3 t:8"]


@pytest.mark.parametrize("flags", [(), RECORD])
def test_a_change_after_a_kill(headwater, flags):
    def results(journal):
        found = headwater.objects("results", journal, "--why")
        return [(each["time"], brief([each])[0].partition(" ")[2]) for each in found]

    headwater.write("t.csv", as_csv(rows(8000)))
    flags = ("--input", "t.csv", "--rejects", "rejects", "--output", "o.jsonl", *flags)
    changed = QUERY.replace("GROUP BY", "WHERE x > 5 GROUP BY")
    for name, sql in ("old", QUERY), ("new", changed):
        headwater("run", headwater.write("q.sql", sql), "--journal", name, *flags)
    rejects = headwater.rejects()
    headwater.write("q.sql", QUERY)
    stop_partway(headwater, *flags, how=signal.SIGKILL, lines=100)
    headwater.write("q.sql", changed)
    headwater(*RUN, *flags, *CHANGED)
    since = headwater.objects("query", "j")[1]["since"][:19]
    assert sorted(results("j")) == sorted(
        [each for each in results("old") if each[0][:19] < since]
        + [each for each in results("new") if each[0][:19] >= since]
    )
    check_feed(headwater)
    assert headwater.rejects() == rejects
    written = (headwater.folder / "o.jsonl").read_text().splitlines()
    assert list(map(json.loads, written)) == headwater.objects("results", "j", "--why")


def test_a_change_before_any_row_has_no_watermark(headwater):
    headwater.write("q.sql", OLD)
    headwater.write("t.csv", "ts,k,v\n")
    headwater(*RUN, "--input", "t=t.csv", "--keep-open")
    append(headwater, FIRST.partition("\n")[2] + MORE)
    edit(headwater, FILTER)
    assert go_on(headwater) == ["sums:1 a 5 t:1", *FILTERED]
    (query,) = headwater.objects("query", "j")  # the old one was never in force for a row
    assert FILTER[1] in query["sql"] and query["since"] is None


@pytest.mark.parametrize("name", ["o.csv", "o.jsonl"])
@pytest.mark.parametrize("change, view", [(FILTER, "sums"), (("sums", "s"), "s")])
def test_an_output_file_goes_on(headwater, name, change, view):
    begin(headwater, "--output", name)
    before = (headwater.folder / name).read_text()
    edit(headwater, change)
    go_on(headwater, "--output", name)
    after = (headwater.folder / name).read_text()
    assert "sums:1" in before and after.startswith(before)
    assert after.count(f"{view}:2") and after.count(f"{view}:3") and after.count("sums:1") == 1


def test_a_renamed_views_file_is_resumed_before_and_after_its_first_result(headwater):
    begin(headwater, "--output", "o.csv")
    headwater.write("t.csv", FIRST)
    edit(headwater, ("sums", "s"))
    for more in "", MORE, "31,a,0\n":
        done = headwater(*RUN, "--input", "t.csv", *CHANGED, "--output", "o.csv", "--keep-open")
        assert "o.csv" not in done.stderr
        append(headwater, more)
    lines = (headwater.folder / "o.csv").read_text().splitlines()
    assert [line.split(",")[0] for line in lines] == ["result_id", "sums:1", "s:2"]


def test_a_new_csv_file_gets_the_results_that_have_its_columns(headwater):
    begin(headwater, "--output", "o.csv")
    edit(headwater, ("total", "n"))
    (headwater.folder / "o.csv").unlink()
    go_on(headwater, "--output", "o.csv")
    lines = (headwater.folder / "o.csv").read_text().splitlines()
    assert [line.split(",")[3] for line in lines] == ["n", "10", "3"]


@pytest.mark.parametrize(
    "change, flags, status, said",
    [
        (("total", "n"), ("--output", "o.csv"), 1, "Move it away"),
        (("sum(v) >", "sum(w) >"), (), 2, "no column w"),
        (THRESHOLD, ("--output", "x=p.csv"), 2, "x"),
        (THRESHOLD, ("--output", "no/p.csv"), 1, "no/p.csv"),
        (THRESHOLD, ("--output", "t.csv"), 2, "t.csv"),
        (THRESHOLD, ("--rejects", "no/rejects"), 1, "no/rejects"),
        (THRESHOLD, ("--input", "t=q.sql"), 1, "partition 1"),
        (THRESHOLD, ("--record", "soon"), 2, "soon"),
        (THRESHOLD, ("--stats-every", "soon"), 2, "soon"),
        (THRESHOLD, ("--provenance", "off"), 2, "forward"),
    ],
)
def test_a_refused_change_leaves_the_old_run(headwater, change, flags, status, said):
    begin(headwater, "--output", "o.csv")
    checkpoint = (headwater.folder / "j/checkpoint").read_bytes()
    edit(headwater, change)
    done = headwater(*RUN, "--input", "t=t.csv", *CHANGED, *flags, status=status)
    assert said in done.stderr
    assert (headwater.folder / "j/checkpoint").read_bytes() == checkpoint
    headwater.write("q.sql", OLD)
    assert brief(headwater.objects(*RUN, "--input", "t.csv", "--resume")) == SAME


@pytest.mark.parametrize("change", [THRESHOLD, FILTER])
def test_a_file_with_other_rows_is_refused(headwater, change):
    begin(headwater)
    checkpoint = (headwater.folder / "j/checkpoint").read_bytes()
    headwater.write("t.csv", FIRST.replace("12,a,7", "12,a,6") + MORE)
    edit(headwater, change)
    assert "t.csv" in headwater(*RUN, "--input", "t.csv", *CHANGED, status=1).stderr
    assert (headwater.folder / "j/checkpoint").read_bytes() == checkpoint


@pytest.mark.parametrize("has_moved_on", [False, True])
def test_a_rotated_log_is_not_read_again(headwater, has_moved_on):
    begin(headwater)
    (headwater.folder / "t.csv").rename(headwater.folder / "t.csv.1")
    headwater.write("t.csv", "ts,k,v\n22,a,4\n")
    run = (*RUN, "--input", "t.csv", "--keep-open")
    if has_moved_on:
        headwater(*run, "--resume")
    edit(headwater, FILTER)
    before = on_disk(headwater)
    assert "t.csv has been rotated" in headwater(*run, *CHANGED, status=1).stderr
    assert on_disk(headwater) == before
    assert "starts empty" in headwater(*run, *CHANGED, "--start-empty").stderr


def test_a_file_that_grew_and_was_then_read_to_its_end_has_not_grown(headwater):
    begin(headwater)
    resumed = (*RUN, "--input", "t.csv", "--resume")
    headwater(*resumed)
    assert "has grown" not in headwater(*resumed).stderr
    append(headwater)
    assert "has grown" in headwater(*resumed).stderr


def test_a_run_that_is_going_or_has_ended_is_not_changed(headwater):
    begin(headwater)
    process = headwater.start(*RUN, "--input", "t.csv", "--resume", "--follow", "--format", "jsonl")
    assert "sums:2" in process.stdout.readline()
    edit(headwater, THRESHOLD)
    headwater(*RUN, "--input", "t.csv", *CHANGED, status=1)
    process.terminate()
    process.wait()
    assert go_on(headwater) == ["sums:3 a 3 t:8"]
    edit(headwater, FILTER)
    before = on_disk(headwater)
    assert "has ended" in headwater(*RUN, "--input", "t.csv", *CHANGED, status=1).stderr
    assert on_disk(headwater) == before


def test_a_run_of_the_first_release_resumes_and_is_then_changed(headwater):
    frozen = Path(__file__).parents[2] / "compat/0.1/stopped"
    shutil.copytree(frozen, headwater.folder, dirs_exist_ok=True)
    old = (frozen / "query.sql").read_text()
    new = headwater.write("new.sql", old.replace("GROUP BY", "WHERE meter = 1 GROUP BY"))
    flags = ("--input", "readings.csv", "--journal", "journal")
    assert "Resume it once" in headwater("run", new, *flags, *CHANGED, status=1).stderr
    headwater("run", "query.sql", *flags, "--resume", "--keep-open")
    before = headwater.objects("results", "journal", "--why")
    after = headwater.objects("run", new, *flags, *CHANGED)
    whole = headwater.objects("run", new, *flags[:2])
    assert after and [each["inputs"] for each in after] == [
        each["inputs"] for each in whole if each["time"] > before[-1]["time"]
    ]
    assert after[0]["id"] == f"result:{len(before) + 1}"
    check_feed(headwater, "journal")
