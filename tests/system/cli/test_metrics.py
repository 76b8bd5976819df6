"""`run --metrics`, and --stats as JSON."""

import json
import os
import signal
import socket
import time

import pytest
from scraping import ANY_PORT, Metrics

QUERY = """
CREATE TABLE t (ts TIMESTAMP, n BIGINT) WITH (event_time = 'ts', max_future = '1 day');
CREATE VIEW shares AS SELECT ts, 100 / n AS share FROM t;
CREATE VIEW counts AS SELECT count(*) AS n
  FROM HOP(shares, ts, INTERVAL '10 seconds', INTERVAL '20 seconds') GROUP BY window_start;
"""
# One result of two inputs, which stay live, and a row that is rejected for each reason.
ROWS = "ts,n\n1,1\n2,1\n3,0\n11,1\n4,1\n12,x\n9000-01-01,1\n"
ECHO = "CREATE TABLE t (ts TIMESTAMP, n BIGINT) WITH (event_time = 'ts'); SELECT n FROM t"


def run(headwater, source, *flags, sql=QUERY):
    return "run", headwater.write("q.sql", sql), "--input", source, *flags


def send(process, text):
    process.stdin.write(text)
    process.stdin.flush()


def counting(count):
    return "ts,n\n" + "".join(f"{n},{n}\n" for n in range(count))


@pytest.mark.parametrize("flags", [(), ("--provenance", "off"), ("--journal", "j")])
def test_the_figures_of_a_run_that_waits_for_a_pipe(headwater, flags):
    process = headwater.start(*run(headwater, "-", *ANY_PORT, *flags))
    metrics = Metrics(process)
    send(process, ROWS)
    before = time.time()
    scrape = metrics.until(
        lambda scrape: (
            scrape("rows_in_total", stream="t") == 7 and scrape("held_bytes", stream="counts") > 0
        )
    )
    assert scrape("rows_in_total", kind="table") == 7
    assert [scrape("rows_out_total", stream=name) for name in ("t", "shares")] == [4, 3]
    assert scrape("results_total") == scrape("results_total", stream="counts") == 1
    for reason in ("late", "future", "malformed"):
        assert scrape("rows_rejected_total", stream="t", reason=reason) == 1
    assert scrape("rows_rejected_total", stream="shares", reason="error") == 1
    assert scrape("rows_rejected_total") == 4
    assert scrape("watermark_timestamp_seconds", stream="t") == 11
    assert before <= scrape("watermark_lag_seconds", stream="t") + 11.001 <= time.time() + 1
    assert scrape("lagging_partition") == 0
    assert (scrape("healthy"), metrics.health()) == (1, (200, "running"))
    for name in ("live_inputs", "journal_bytes", "subscribers", "checkpoint_age_seconds"):
        assert (scrape(name) is not None) == ("--journal" in flags)
    process.communicate()


def test_a_followed_file_its_journal_and_a_restart(headwater):
    flags = ("--follow", "--journal", "j", "--resume", *ANY_PORT)
    arguments = run(headwater, headwater.write("t.csv", ROWS), *flags, "--checkpoint-every", "1h")
    process = headwater.start(*arguments)
    metrics = Metrics(process)
    age = metrics.until(lambda scrape: scrape("live_inputs") == 2)("checkpoint_age_seconds")
    with open(headwater.folder / "t.csv", "a") as file:
        file.write("21,1\n")
    scrape = metrics.until(
        lambda scrape: scrape("results_total") == 2 and scrape("live_inputs") == 1
    )
    assert scrape("checkpoint_age_seconds") > age
    [segment] = headwater.folder.glob("j/*.segment")
    metrics.until(lambda scrape: scrape("journal_bytes") == segment.stat().st_size)
    process.send_signal(signal.SIGTERM)
    process.wait()

    metrics = Metrics(headwater.start(*arguments))
    scrape = metrics.until(lambda scrape: scrape("checkpoint_age_seconds") is not None)
    assert [scrape(name) for name in ("results_total", "live_inputs")] == [2, 1]
    assert scrape("rows_in_total", stream="t") == 8
    assert scrape("rows_rejected_total", reason="late") == 1


def test_a_run_over_a_file_answers_while_its_output_is_not_read(headwater):
    rows = headwater.write("t.csv", counting(20_000))
    process = headwater.start(*run(headwater, rows, "--journal", "j", *ANY_PORT, sql=ECHO))
    scrape = Metrics(process).until(lambda scrape: scrape("results_total"))
    assert scrape("results_total") == scrape("rows_in_total", stream="t") < 20_000
    assert process.communicate()[0].count("result:") == 20_000


def test_subscribers_are_counted_while_they_are_awaited(headwater):
    flags = ("--serve", "ipc://feed", "--wait-for", "2", "--print", "none", *ANY_PORT)
    process = headwater.start(
        *run(headwater, headwater.write("t.csv", counting(3)), *flags, sql=ECHO)
    )
    metrics = Metrics(process)
    assert metrics.until(lambda scrape: scrape("healthy"))("subscribers") == 0
    headwater.start("tail", "ipc://feed")
    assert metrics.until(lambda scrape: scrape("subscribers") == 1)("rows_in_total") == 0
    assert metrics.health() == (200, "waiting for subscribers")
    headwater("tail", "ipc://feed")
    assert process.wait() == 0


def test_it_is_not_healthy_until_its_outputs_are_open(headwater):
    os.mkfifo(headwater.folder / "out")
    metrics = Metrics(headwater.start(*run(headwater, "-", "--output", "out", *ANY_PORT)))
    assert metrics.health() == (503, "starting")
    assert metrics.scrape()("healthy") == 0
    with open(headwater.folder / "out"):
        metrics.until(lambda scrape: scrape("healthy"))
    assert metrics.ask("/")[0] == 404
    assert metrics.ask("/metrics", "POST")[0] == 405
    assert metrics.ask("/health", "HEAD") == (200, "")


def test_names_stay_text(headwater):
    name = 'é"} 1 \\n{a="\\'
    sql = ECHO.replace("SELECT", 'CREATE VIEW "{}" AS SELECT'.format(name.replace('"', '""')))
    process = headwater.start(*run(headwater, "-", *ANY_PORT, sql=sql))
    metrics = Metrics(process)
    send(process, counting(2))
    scrape = metrics.until(lambda scrape: scrape("results_total") == 2)
    assert scrape("results_total", stream=name) == 2


def test_a_bad_or_busy_address_is_refused_before_any_file_is_touched(headwater):
    flags = ("--journal", "j", "--output", headwater.write("out.csv", "old"), "--metrics")
    arguments = run(headwater, headwater.write("t.csv", ROWS), *flags)
    for address in ("9100", "127.0.0.1", "127.0.0.1:65536", "127.0.0.1:", "127.0.0.1:8x"):
        assert "is not HOST:PORT" in headwater(*arguments, address, status=2).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        busy = f"127.0.0.1:{taken.getsockname()[1]}"
        for command in (arguments, ("collect", "j", "ipc://job", "--metrics")):
            said = headwater(*command, busy, status=1).stderr
            assert f"cannot listen on {busy}: Address already in use" in said
    assert sorted(path.name for path in headwater.folder.iterdir()) == ["out.csv", "q.sql", "t.csv"]
    assert (headwater.folder / "out.csv").read_text() == "old"


def test_stats_follow_the_format(headwater):
    flags = ("--stats", "--format", "jsonl")
    done = headwater(*run(headwater, headwater.write("t.csv", "ts,n\n1,1\n11,1\n"), *flags))
    table, _, counts = json.loads(done.stderr)["streams"]
    assert table.pop("bytes_held") > 0
    assert table == {
        "name": "t",
        "rows_in": 2,
        "rows_out": 2,
        "rejected": 0,
        "oldest_input": "t:1",
        "watermark": "1970-01-01T00:00:11Z",
        "ended": False,
        "lagging_partition": 0,
    }
    assert counts["rows_out"] == len(done.stdout.splitlines()) == 3

    process = headwater.start(*run(headwater, "-", "--stats-every", "50ms", "--format", "jsonl"))
    report = json.loads(process.stderr.readline())
    assert (report["event"], report["streams"][0]["watermark"]) == ("stats", None)
