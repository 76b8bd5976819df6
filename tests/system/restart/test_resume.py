"""Checkpoints and --resume."""

import gzip
import json
import os
import random
import signal
import stat
import time

import pytest
from kill_trial import graph_of, trial

TABLE = "CREATE TABLE t (ts TIMESTAMP, k TEXT, x DOUBLE PRECISION) WITH (event_time = 'ts'{});"
SUMS = """CREATE MATERIALIZED VIEW sums AS SELECT window_time AS ts, k, sum(x) AS x
          FROM HOP(t, ts, INTERVAL '10 seconds', INTERVAL '30 seconds') GROUP BY k, window_time;"""
QUERY = TABLE.format(", lateness = '5 seconds'") + SUMS
RUN = ("run", "q.sql", "--journal", "j")


def rows(count, seed=1):
    """Some are late, and some malformed."""
    rng = random.Random(seed)
    for i in range(count):
        second = i // 4 - (rng.randrange(4) if rng.random() < 0.99 else 30)
        yield second, rng.choice("abc"), "?" if rng.random() < 0.01 else rng.randrange(100) / 4


def as_csv(some, end="\n"):
    return f"ts,k,x{end}" + "".join(f"{ts},{k},{x}{end}" for ts, k, x in some)


def as_jsonl(some):
    return "".join(json.dumps({"ts": ts, "k": k, "x": x}) + "\n" for ts, k, x in some)


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def on_disk(headwater):
    return {path: path.read_bytes() for path in headwater.folder.rglob("*") if path.is_file()}


def graph(headwater, journal="j"):
    return graph_of(headwater("tail", journal, "--format", "jsonl").stdout.splitlines())


def stop_partway(headwater, *arguments, how=signal.SIGTERM, lines=3000):
    """The run cannot get far ahead of the reader of its output."""
    process = headwater.start(*RUN, "--format", "jsonl", "--batch-rows", "50", *arguments)
    printed = [process.stdout.readline() for _ in range(lines)]
    # The journal has a thread of its own, so it may lag behind what is printed.
    until(lambda: headwater("results", "j").stdout)
    process.send_signal(how)
    printed += process.stdout.readlines()
    assert process.wait() == -how, process.stderr.read()
    return printed


@pytest.fixture(autouse=True)
def query(headwater):
    headwater.write("q.sql", QUERY)


@pytest.fixture
def stopped(headwater):
    headwater.write("t.csv", as_csv(rows(8000)))
    stop_partway(headwater, "--input", "t.csv", "--rejects", "rejects", lines=100)
    return headwater


def padded(some):
    return [(ts, k * 20, x) for ts, k, x in some]


FILES = {
    "csv": lambda some: as_csv(some).encode(),
    "crlf": lambda some: b"\xef\xbb\xbfa title\r\n\r\n" + as_csv(some, "\r\n").encode(),
    "gzip": lambda some: gzip.compress(as_csv(some).encode()),
    "jsonl": lambda some: as_jsonl(some).encode(),
    "utf-16": lambda some: as_csv(some).encode("utf-16"),
    "commas": lambda some: as_csv(some).replace(",", ";").replace(".", ",").encode(),
    "sorted": lambda some: as_csv(reversed(some)).encode(),
}


@pytest.mark.parametrize("kind", FILES)
def test_a_clean_stop_repeats_and_loses_nothing(headwater, kind):
    headwater.write("t", FILES[kind](padded(rows(14000))))
    flags = {"utf-16": ["--encoding", "utf-16"], "sorted": ["--sort", "t"]}.get(kind, [])
    flags += ["--input", "t", "--rejects", "rejects"]
    whole = headwater.objects("run", "q.sql", "--journal", "unbroken", *flags)
    rejects = headwater.rejects()

    printed = stop_partway(headwater, *flags, lines=50)
    printed += stop_partway(headwater, *flags, "--resume", lines=800, how=signal.SIGINT)
    assert [*map(json.loads, printed), *headwater.objects(*RUN, *flags, "--resume")] == whole
    assert rejects and headwater.rejects() == rejects
    assert graph(headwater) == graph(headwater, "unbroken")


def test_what_earlier_rows_told_the_reader_survives(headwater):
    """The open array, which key is a neighbour, and the year."""
    headwater.write("q.sql", TABLE.format(", time_year = '2023'") + "SELECT * FROM t")
    some = [{"ts": "Dec 31 23:59:59", "x": 1}, {"ts": "Dec 31 23:59:59", "x": 1, "x_": 2}]
    some += [{"ts": "Jan  1 00:00:00", "k": "k" * 50, "x_": 2}] * 9000
    headwater.write("t", json.dumps(some))
    printed = [*map(json.loads, stop_partway(headwater, "--input", "t", lines=50))]
    rest = headwater.objects(*RUN, "--input", "t", "--resume")
    assert rest and len(printed + rest) == len(some)
    assert {(r["row"]["ts"], r["row"]["x"]) for r in rest} == {("2024-01-01T00:00:00Z", None)}


def test_threads_may_change_on_resuming(headwater):
    headwater.write("t", as_csv((n // 4, "k", n) for n in range(40_000)))
    flags = "--input", "t", "--batch-rows", "200", "--format", "jsonl"
    whole = headwater("run", "q.sql", "--journal", "unbroken", *flags, "--threads", "1").stdout
    process = headwater.start(*RUN, *flags, "--threads", "4")
    printed = [process.stdout.readline() for _ in range(200)]
    process.terminate()
    printed += process.stdout.readlines()
    assert process.wait() == -signal.SIGTERM
    assert "".join(printed) + headwater(*RUN, *flags, "--threads", "2", "--resume").stdout == whole


@pytest.mark.parametrize("kind", ["one file", "partitions", "sorted with a lookup table"])
def test_kills_at_random_moments_change_nothing(headwater, kind):
    def path(name, content):
        return str(headwater.folder / headwater.write(name, content))

    query, flags = QUERY, ["--input", "t=" + path("0.csv", as_csv(rows(4000)))]
    if kind == "partitions":
        query = QUERY.replace("lateness", "idle_timeout = '1 minute', lateness")
        flags += ["--input", "t=" + path("1.jsonl", as_jsonl(rows(3000, seed=2)))]
        flags += ["--input", "t=" + path("2.gz", gzip.compress(as_csv(rows(900, 3)).encode()))]
    elif kind != "one file":
        query += "CREATE TABLE n (k TEXT, name TEXT); SELECT name, x FROM sums JOIN n USING (k)"
        flags += ["--sort", "t", "--input", "n=" + path("n.csv", "k,name\na,A\nb,B\n")]
    kills, seed = int(os.getenv("HEADWATER_KILLS", "6")), int(os.getenv("HEADWATER_SEED", "1"))
    assert trial(headwater.program, [path("q.sql", query), *flags], kills, seed)["kills"] == kills


def test_a_subscriber_carries_on_across_a_kill(headwater):
    headwater.write("t.csv", as_csv(rows(8000)))
    endpoint = f"ipc://{headwater.folder}/socket"
    flags = ["--input", "t.csv", "--rejects", "rejects", "--serve", endpoint, "--wait-for", "1"]
    with (headwater.folder / "seen").open("w") as seen:
        subscriber = headwater.start("tail", endpoint, "--format", "jsonl", stdout=seen)
    stop_partway(headwater, *flags, how=signal.SIGKILL, lines=200)
    headwater(*RUN, *flags, "--resume")
    assert subscriber.wait() == 0
    printed = headwater("tail", "j", "--format", "jsonl").stdout
    assert (headwater.folder / "seen").read_text() == printed
    assert graph_of(printed.splitlines()).results


def test_without_a_checkpoint_it_starts_and_once_finished_it_is_quiet(headwater):
    headwater.write("t.csv", as_csv([(1, "a", 1), (2, "a", "?")]))
    first = headwater(*RUN, "--input", "t.csv", "--resume", status=1)
    assert "from the beginning" in first.stderr and "sums:1" in first.stdout
    assert stat.S_IMODE((headwater.folder / "j/checkpoint").stat().st_mode) == 0o600
    before = on_disk(headwater)
    again = headwater(*RUN, "--input", "t.csv", "--resume", "--format", "csv")
    assert (again.stdout, again.stderr) == ("", "")
    assert on_disk(headwater) == before


def test_rows_rejected_before_the_restart_still_count(stopped):
    said = stopped(*RUN, "--input", "t.csv", "--resume", status=1).stderr
    assert "before the restart" in said


def test_retention_goes_on_and_spares_what_resuming_needs(headwater):
    headwater.write("t.csv", as_csv(rows(30000)))
    flags = ["--input", "t.csv", "--rejects", "rejects", "--retain-size", "100KiB"]
    whole = headwater.objects("run", "q.sql", *flags[:4])
    printed = stop_partway(headwater, *flags, how=signal.SIGKILL, lines=1000)
    rest = headwater.objects(*RUN, *flags, "--resume")
    assert len(printed) + len(rest) >= len(whole) > len(rest) and rest == whole[-len(rest) :]
    assert sum(path.stat().st_size for path in headwater.folder.glob("j/*.segment")) < 150_000


def test_a_file_may_have_grown_or_moved(stopped):
    (stopped.folder / "t.csv").unlink()
    flags = ["--input", stopped.write("moved.csv", as_csv(rows(9000))), "--rejects", "rejects"]
    stopped(*RUN, *flags, "--resume")
    stopped("run", "q.sql", "--journal", "unbroken", *flags)
    assert graph(stopped) == graph(stopped, "unbroken")


def flip(path, place):
    content = bytearray(path.read_bytes())
    content[place] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize(
    ("change", "flags", "reason"),
    [
        (
            lambda f: (f / "q.sql").write_text(QUERY.replace("sum(", "max(")),
            [],
            "query has changed",
        ),
        (lambda f: flip(f / "t.csv", -2), [], "t.csv has changed"),
        (lambda f: os.truncate(f / "t.csv", 50_000), [], "it has 50000 bytes"),
        (lambda f: flip(f / "j/checkpoint", 300), [], "checkpoint is damaged"),
        (lambda f: os.truncate(f / "j/checkpoint", 0), [], "damaged"),
        (lambda f: next(f.glob("j/*.segment")).unlink(), [], "does not have the checkpoint's run"),
        (lambda f: None, ["--input", "t.csv"], "the checkpoint has no partition 1 of t"),
        (lambda f: None, ["--sort", "t"], "was a file, and is now a file with --sort"),
        (lambda f: None, ["--field", "k=x"], "flags for reading inputs have changed"),
    ],
)
def test_a_change_is_refused_and_nothing_is_altered(stopped, change, flags, reason):
    change(stopped.folder)
    before = on_disk(stopped)
    done = stopped(*RUN, "--input", "t.csv", "--rejects", "rejects", "--resume", *flags, status=1)
    assert reason in done.stderr and not done.stdout
    assert on_disk(stopped) == before


@pytest.mark.parametrize("added", ["", "9000,a,1\n"], ids=["same size", "grown"])
def test_an_edit_deep_in_a_large_file_is_refused(headwater, added):
    headwater.write("t.csv", as_csv(rows(8000)) + (" " * 999 + "\n") * 9000)
    flags = ("--input", "t.csv", "--rejects", "rejects", "--resume")
    stop_partway(headwater, *flags, lines=100)
    stop_partway(headwater, *flags, lines=100)  # whose checkpoint answers for what the first read
    with (headwater.folder / "t.csv").open("a") as file:
        file.write(added)
    flip(headwater.folder / "t.csv", 10_000)
    assert "has changed" in headwater(*RUN, *flags, status=1).stderr
    if added:
        flip(headwater.folder / "t.csv", 10_000)
        headwater(*RUN, *flags)


def test_a_new_run_names_its_predecessor(stopped):
    old = next(stopped.folder.glob("j/*.segment")).name.split("-")[1]
    stopped(*RUN, "--input", "t.csv", "--rejects", "rejects", "--checkpoint-every", "off")
    first = stopped.objects("tail", "j")[0]
    assert (first["event"], first["predecessor"]) == ("predecessor", old)
    assert f"run {old}, whose live inputs are void" in stopped("tail", "j").stdout
    assert not (stopped.folder / "j/checkpoint").exists()
    assert "--run" in stopped("why", "j", "sums:1", status=2).stderr
    said = stopped.start("tail", "j", "--run", old, "--format", "jsonl").stdout
    last = [event for event in map(json.loads, said) if event["event"] == "input"][-1]
    assert "made it void" in stopped("impact", "j", last["id"], "--run", old).stdout


def test_after_a_pipe_the_feed_says_which_times_may_be_missing(headwater):
    headwater.write("q.sql", TABLE.format("") + SUMS.replace("30 sec", "10 sec"))
    first = headwater.start(*RUN, "--input", "-")
    first.stdin.write(as_csv([(1, "a", 1), (11, "a", 2)]))
    assert "sums:1" in first.stdout.readline()
    first.terminate()
    first.wait()

    done = headwater(*RUN, "--input", "-", "--resume", input=as_csv([(15, "a", 4)]))
    assert "may be missing" in done.stderr
    events = headwater.objects("tail", "j")
    spans = [(e["from"][-3:], e["to"] and e["to"][-3:]) for e in events if e["event"] == "missing"]
    assert spans == [("11Z", None), ("11Z", "15Z")]
    last = [event for event in events if event["event"] == "result"][-1]
    assert (last["id"], last["row"]["x"], last["inputs"]) == ("sums:2", 6, ["t:2", "t:3"])
    assert "00:00:11Z to 1970-01-01T00:00:15Z" in headwater("tail", "j").stdout


def test_rows_of_a_pipe_are_numbered_past_those_that_a_kill_lost(headwater):
    first = headwater.start(*RUN, "--input", "-")
    first.stdin.write(as_csv([(1, "a", 1), (50, "a", 2)]))
    assert first.stdout.readline()
    until(lambda: "sums:3" in headwater.start("results", "j").stdout.read())
    first.kill()
    first.wait()
    text = as_csv([(60, "a", 4), (61, "a", "?")])
    results = headwater.objects(
        *RUN, "--input", "-", "--resume", "--rejects", "rejects", input=text
    )
    assert (results[0]["id"], results[0]["inputs"][0]["id"]) == ("sums:4", "t:3")
    assert [(each["id"], each["line"]) for each in headwater.rejects()] == [("t:4", 3)]


def test_a_lookup_table_from_a_pipe_is_read_again(headwater):
    lookup = "CREATE TABLE n (k TEXT, name TEXT); SELECT name, x FROM t JOIN n USING (k)"
    headwater.write("q.sql", TABLE.format("") + lookup)
    flags = ["--input", "n=-", "--input", "t=" + headwater.write("t.csv", as_csv([(1, "a", 1)]))]
    first = headwater.start(*RUN, *flags, "--checkpoint-every", "50ms")
    first.stdin.write("k,name\na,A\n")
    checkpoint = headwater.folder / "j/checkpoint"
    until(lambda: checkpoint.exists() and b'"a pipe" 0 1 ' in checkpoint.read_bytes())
    first.kill()
    first.wait()
    results = headwater.objects(*RUN, *flags, "--resume", input="k,name\na,A\na,B\n")
    assert [each["row"]["name"] for each in results] == ["A", "B"]


@pytest.mark.parametrize("period", ["49ms", "10", "soon", "-1s", "nan s"])
def test_a_period_that_cannot_work_is_bad_usage(headwater, period):
    done = headwater(*RUN, "--input", "-", f"--checkpoint-every={period}", status=2)
    assert "50ms or more" in done.stderr
