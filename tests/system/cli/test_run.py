"""`run` and the other subcommands, as a user meets them."""

import contextlib
import csv
import gzip
import json
import os
import pty
import random
import signal
import stat
import time

import pytest

COUNTS = """
CREATE TABLE t (ts TIMESTAMP, n BIGINT) WITH (event_time = 'ts'{});
SELECT count(*) AS rows, sum(n) AS total
FROM TUMBLE(t, ts, INTERVAL '10 seconds') GROUP BY window_start
"""
ROWS = "ts,n\n1,1\n2,2\n11,4\n"


def counts(headwater, content=None, options=""):
    source = "-" if content is None else headwater.write("t.csv", content)
    return "run", headwater.write("q.sql", COUNTS.format(options)), "--input", f"t={source}"


def ids(result):
    return [row["id"] for row in result["inputs"]]


def endpoint_of(server):
    line = server.stderr.readline()
    assert "tcp://127.0.0.1:" in line
    return line[line.index("tcp://") :].split()[0]


def kinds(events):
    return [event["event"] for event in events]


def test_check_and_run_print_warnings_and_succeed(headwater):
    headwater.write(
        "q.sql",
        "CREATE TABLE t (ts TIMESTAMP, v BIGINT) WITH (event_time = 'ts');\n"
        "SELECT sum(v) / count(*) AS mean FROM TUMBLE(t, ts, '1m') GROUP BY window_end",
    )
    headwater.write("t.csv", "ts,v\n1,1\n2,2\n")
    checked = headwater("check", "q.sql")
    ran = headwater("run", "q.sql", "--input", "t.csv")
    assert checked.stderr == ran.stderr
    assert ran.stderr.startswith("headwater: q.sql: warning: line 2, column 15: sum(v) / count(*)")
    assert ran.stderr.endswith("\n              ^\n")
    assert "mean=1\n" in ran.stdout


def test_text_shows_each_result_over_its_inputs(headwater):
    assert headwater(*counts(headwater, ROWS)).stdout.startswith(
        "result:1  1970-01-01T00:00:09.999999Z  rows=2 total=3\n"
        "  from 2 inputs\n"
        "  ├─ t:1  1970-01-01T00:00:01Z  n=1\n"
        "  └─ t:2  1970-01-01T00:00:02Z  n=2\n"
    )


def test_provenance_off_prints_rows_alone(headwater):
    assert headwater.objects(*counts(headwater, ROWS), "--provenance", "off")[1] == {
        "id": "result:2",
        "time": "1970-01-01T00:00:19.999999Z",
        "row": {"rows": 1, "total": 4},
    }


def test_csv_holds_one_view(headwater):
    sql = "CREATE TABLE t (ts TIMESTAMP, s TEXT) WITH (event_time = 'ts');"
    sql += "CREATE VIEW a AS SELECT s FROM t; CREATE VIEW b AS SELECT ts FROM t"
    run = ("run", headwater.write("q.sql", sql), "--input", "-", "--format", "csv")
    assert "--view" in headwater(*run, input="", status=2).stderr
    printed = headwater(*run, "--view", "a", input='ts,s\n0,"=cmd(1,2)"\n').stdout
    assert list(csv.reader(printed.splitlines())) == [
        ["result_id", "result_time", "s", "result_inputs"],
        ["a:1", "1970-01-01T00:00:00Z", "'=cmd(1,2)", "t:1"],
    ]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--input", "u=t.csv"], "no table u"),
        (["--input", "t=absent.csv"], "absent.csv"),
        (["--input", "t=-", "--input", "t=-"], "standard input"),
        (["--sort", "u"], "no table u"),
        (["--provenance", "off", "--journal", "j"], "forward"),
        (["--wait-for", "1"], "--serve"),
        (["--batch-rows", "0"], "--batch-rows"),
        (["--memory-limit", "lots"], "--memory-limit"),
        (["--format", "xml"], "--format"),
        (["--encoding", "klingon"], "klingon"),
        (["--journal", "j", "--retain-age", "long"], "retain_age"),
    ],
)
def test_bad_usage(headwater, flags, message):
    done = headwater(*counts(headwater, ROWS), *flags, status=2)
    assert message in done.stderr
    assert done.stdout == ""


def test_check_prints_a_plan_or_points_at_the_error(headwater):
    assert "10 seconds" in headwater("check", "-", input=COUNTS.format("")).stdout
    bad = headwater.write("bad.sql", COUNTS.format("").replace("sum(n)", "sum(m)"))
    complaint = headwater("check", bad, status=2).stderr
    assert all(part in complaint for part in ("bad.sql", "line 3", "^"))


def test_version(headwater):
    assert headwater("--version").stdout.startswith("headwater 0.")


def test_rejected_rows_are_placed_and_summed_up(headwater):
    run = counts(headwater, b"ts,n\n\n100,1\n97,2\n40,3\n101,\x1b\xff\n99999999999,5\n102,6\n")
    done = headwater(*run, status=1)
    assert "rows=2 total=7" in done.stdout
    assert "t.csv, line 6, column 2 (n): t:4 is malformed: '\\x1b\\xff'" in done.stderr
    assert "t.csv, line 4, column ts: t:2 is late" in done.stderr
    assert "2 late; lateness = '1 minute' would have taken them all" in done.stderr
    assert "t:3, after t:1 moved the watermark" in done.stderr

    headwater(*run, "--rejects", "rejects")
    late, _, malformed, future = headwater.rejects()
    assert (late["reason"], late["row"]["n"], late["moved_by"]) == ("late", 2, "t:1")
    assert malformed["raw_bytes"] == "\\x" + b"101,\x1b\xff".hex()
    assert (future["id"], future["reason"], future["line"]) == ("t:5", "future", 7)


def test_failed_expression_names_its_inputs(headwater):
    query = headwater.write("q.sql", COUNTS.format("").replace("sum(n)", "1 / (sum(n) - 3)"))
    assert (
        len(headwater.objects("run", query, "--input", "-", "--rejects", "rejects", input=ROWS))
        == 1
    )
    (reject,) = headwater.rejects()
    assert (reject["reason"], reject["inputs"]) == ("error", ["t:1", "t:2"])


def test_no_output_overwrites_an_input(headwater):
    run = counts(headwater, ROWS)
    data = headwater.folder / "t.csv"
    os.link(data, headwater.folder / "alias")
    for target in ("t.csv", "alias", "q.sql"):
        assert "overwrite" in headwater(*run, "--rejects", target, status=2).stderr
    with data.open("a") as appended:
        headwater(*run, stdout=appended, status=2)
    with data.open() as redirected:
        headwater(*counts(headwater), "--rejects", "t.csv", stdin=redirected, status=2)
    assert data.read_text() == ROWS


@pytest.mark.parametrize("flags", [[], ["--memory-limit", "1MiB"]], ids=["in memory", "spilled"])
def test_sorted_rows_keep_their_numbers(headwater, flags):
    times = random.Random(1).choices(range(10_000), k=40_000)
    content = "ts,n\n" + "".join(f"{t},{number}\n" for number, t in enumerate(times, 1))
    results = headwater.objects(*counts(headwater, content), "--sort", "t", *flags)
    inputs = [row for result in results for row in result["inputs"]]
    assert len(inputs) == len(times)
    assert all(row["id"] == f"t:{row['row']['n']}" for row in inputs)


def test_partitions_are_read_side_by_side(headwater):
    """Reading either file first, or both at one pace, would pass the limit."""
    dense = "ts,n\n" + "".join(f"{t // 4},1\n" for t in range(200_000))
    sparse = "ts,n\n99999999999,1\n" + "".join(f"{t},1\n" for t in range(50_000))
    results = headwater.objects(
        *counts(headwater, dense),
        *("--input", "t=" + headwater.write("sparse.csv", sparse), "--rejects", "rejects"),
        *("--memory-limit", "256KiB", "--batch-rows", "50", "--provenance", "off"),
    )
    assert [result["row"]["rows"] for result in results] == [50] * 5000


def test_lookup_table_is_loaded_first_even_from_a_pipe(headwater):
    sql = """CREATE TABLE t (ts TIMESTAMP, n BIGINT) WITH (event_time = 'ts');
        CREATE TABLE names (n BIGINT, name TEXT);
        SELECT name FROM t JOIN names ON names.n = t.n"""
    inputs = ("--input", "t=" + headwater.write("t.csv", ROWS), "--input", "names=-")
    process = headwater.start("run", headwater.write("q.sql", sql), *inputs, "--format", "jsonl")
    time.sleep(0.2)
    result = json.loads(process.communicate("n,name\n4,four\n")[0])
    assert {row["id"]: row["time"] for row in result["inputs"]} == {
        "t:3": "1970-01-01T00:00:11Z",
        "names:1": None,
    }


def test_memory_limit_fails_with_the_view_named(headwater):
    done = headwater(
        *counts(headwater, "ts,n\n" + "1,1\n" * 200_000), "--memory-limit", "1MiB", status=1
    )
    assert "result" in done.stderr
    assert done.stdout == ""


def test_stats(headwater):
    lines = headwater(*counts(headwater, ROWS), "--stats", "--print", "none").stderr.splitlines()
    table = next(line.split() for line in lines if line.split()[0] == "t")
    assert table[1:4] == ["3", "3", "0"]
    assert table[6] == "1970-01-01T00:00:11Z"


def test_idle_timeout_closes_a_window_on_an_open_pipe(headwater):
    process = headwater.start(
        *counts(headwater, options=", idle_timeout = '50 ms'"), "--format", "jsonl"
    )
    process.stdin.write("ts,n\n9.9,5\n")
    assert ids(json.loads(process.stdout.readline())) == ["t:1"]


def test_a_slow_consumer_makes_no_row_late(headwater):
    content = "ts,n\n" + "".join(f"{t / 1000},1\n" for t in range(30_000))
    run = counts(headwater, content, ", idle_timeout = '10 ms'")
    process = headwater.start(
        *run, "--input", "t=t.csv", "--batch-rows", "100", "--format", "jsonl"
    )
    time.sleep(0.3)
    printed, complaints = process.communicate()
    assert [json.loads(line)["row"]["rows"] for line in printed.splitlines()] == [20_000] * 3
    assert complaints == ""


def test_interrupt_keeps_the_journal_and_emits_no_open_window(headwater):
    process = headwater.start(*counts(headwater), "--format", "jsonl", "--journal", "j")
    process.stdin.write(ROWS)
    assert ids(json.loads(process.stdout.readline())) == ["t:1", "t:2"]
    process.send_signal(signal.SIGINT)
    printed, complaints = process.communicate()
    assert (process.returncode, printed) == (-signal.SIGINT, "")
    assert "interrupted" in complaints
    events = kinds(headwater.objects("tail", "j", status=1))
    assert events.count("result") == 1
    assert "end" not in events


def test_closed_pipe_ends_quietly(headwater):
    process = headwater.start(
        *counts(headwater, "ts,n\n" + "".join(f"{t},1\n" for t in range(50_000)))
    )
    process.stdout.readline()
    process.stdout.close()
    assert (process.wait(), process.stderr.read()) == (0, "")


def test_full_disk_is_a_failure(headwater):
    with open("/dev/full", "w") as full:
        assert "No space" in headwater(*counts(headwater, ROWS), stdout=full, status=1).stderr


@pytest.mark.parametrize("flags", [(), ("--sort", "t")])
@pytest.mark.parametrize("is_gzipped", [False, True])
def test_progress_bar_on_a_terminal(headwater, is_gzipped, flags):
    screen, terminal = pty.openpty()
    content = b"ts,n\n" + b"".join(b"%d,1\n" % t for t in range(600_000))
    content = gzip.compress(content, 0) if is_gzipped else content
    arguments = (*counts(headwater, content), *flags, "--provenance", "off")
    process = headwater.start(*arguments, stderr=terminal)
    os.close(terminal)
    process.stdout.readline()
    time.sleep(0.6)  # the unread output holds the run up for long enough
    process.stdout.read()
    shown = b""
    with contextlib.suppress(OSError), open(screen, "rb", buffering=0) as reading:
        while chunk := reading.read(4096):
            shown += chunk
    assert b"% of 5 MB" in shown
    assert shown.endswith(b"\r\x1b[K")


def test_feed_is_the_same_printed_journalled_and_served_again(headwater):
    printed = headwater.objects(*counts(headwater, ROWS), "--print", "feed", "--journal", "j")
    assert [kinds(printed).count(kind) for kind in ("input", "result", "expired", "end")] == [
        3,
        2,
        3,
        1,
    ]
    server = headwater.start("serve", "j", "tcp://127.0.0.1:*")
    endpoint = endpoint_of(server)
    for address in ("j", endpoint):
        assert headwater.objects("tail", address) == printed
    assert "expired   t:1 t:2\n" in headwater("tail", "j").stdout


def test_keys_guard_a_served_feed(headwater):
    for name in ("server", "client"):
        headwater("keygen", name)
    assert stat.S_IMODE((headwater.folder / "server.key").stat().st_mode) == 0o600
    assert "never replaced" in headwater("keygen", "server", status=2).stderr

    serve = ("--serve", "tcp://127.0.0.1:*", "--wait-for", "1", "--print", "none")
    keys = ("--secret-key", "server.key", "--allowed-keys", "client.pub")
    server = headwater.start(*counts(headwater, ROWS), *serve, *keys)
    endpoint = endpoint_of(server)
    events = headwater.objects(
        "tail", endpoint, "--server-key", "server.pub", "--secret-key", "client.key"
    )
    assert kinds(events).count("result") == 2
    assert server.wait() == 0


def test_interrupt_ends_the_wait_for_subscribers(headwater):
    server = headwater.start(
        *counts(headwater, ROWS), "--serve", "tcp://127.0.0.1:*", "--wait-for", "1"
    )
    endpoint_of(server)
    server.terminate()
    assert server.wait() == -signal.SIGTERM
