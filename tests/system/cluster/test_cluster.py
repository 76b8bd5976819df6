"""headwater-cluster, whose path is in HEADWATER_CLUSTER, against `headwater run`."""

import copy
import json
import os
import signal
import socket
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from network import Network
from scraping import ANY_PORT, Metrics

QUERY = """
CREATE TABLE readings (ts TIMESTAMP, meter BIGINT, wh BIGINT) WITH (event_time = 'ts' {});
CREATE TABLE streets (meter BIGINT, street TEXT);
CREATE MATERIALIZED VIEW quiet AS
  SELECT meter, window_time, 100 / (1 + sum(wh)) AS score
  FROM TUMBLE(readings, ts, INTERVAL '10 seconds') GROUP BY meter, window_time HAVING sum(wh) < 9;
CREATE VIEW located AS SELECT street, window_time FROM quiet JOIN streets USING (meter);
CREATE VIEW dark AS
  SELECT street, window_end, count(*) AS meters
  FROM HOP(located, window_time, INTERVAL '10 seconds', INTERVAL '30 seconds')
  GROUP BY street, window_end;
"""
HEADER = "ts,meter,wh\n"


def readings(seconds, partition=0):
    return "".join(
        f"{ts},{meter},{(ts // 10 + meter) % 7 // 2}\n"
        for ts in seconds
        for meter in range(40)
        if (ts + meter) % 3 == partition
    )


@pytest.fixture
def cluster(headwater):
    command = copy.copy(headwater)
    command.program = os.path.abspath(os.environ["HEADWATER_CLUSTER"])
    return command


@pytest.fixture
def run(headwater):
    """The arguments for three partitions of readings, and a lookup table."""
    headwater.write("q.sql", QUERY.format(""))
    headwater.write("s.csv", "meter,street\n" + "".join(f"{m},é{m % 5}\n" for m in range(40)))
    for part in range(3):
        headwater.write(f"{part}.csv", HEADER + readings(range(600), part))
    inputs = [f"--input=readings={part}.csv" for part in range(3)]
    return ["run", "q.sql", *inputs, "--input=streets=s.csv", "--batch-rows=4", "--format=jsonl"]


def loopback_hosts(command, processes):
    with ExitStack() as stack:
        probes = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(processes)
        ]
        hosts = [f"127.0.0.1:{probe.getsockname()[1]}" for probe in probes]
    command.write("hosts", "\n".join(hosts))
    return hosts


def start_all(cluster, arguments, places):
    processes = []
    for process, place in enumerate(places):
        there = copy.copy(cluster)
        there.program, *words = *place, cluster.program
        processes.append(there.start(*words, *arguments, "--hosts=hosts", f"--process={process}"))
    return processes


def finish(processes):
    outputs = [process.communicate() for process in processes]
    assert [process.returncode for process in processes] == [0] * len(processes), outputs
    assert not any(printed for printed, _ in outputs[1:])
    return outputs[0][0]


def events_in(printed):
    return [json.loads(line) for line in printed.splitlines()]


def results_in(events):
    """Without their numbers, which depend on the workers' timing."""
    return Counter(
        json.dumps(
            [e["id"].split(":")[0], e["time"], e["row"], e.get("inputs"), len(e.get("steps", ""))]
        )
        for e in events
        if e.get("event", "result") == "result"
    )


def check_feed(events, expected):
    live, announced, expired_early = set(), set(), 0
    for event in events:
        if event["event"] == "input":
            assert event["id"] not in announced
            announced.add(event["id"])
            live.add(event["id"])
        elif event["event"] == "result":
            assert live.issuperset(event["inputs"])
            expired_early = len(announced) - len(live)
        elif event["event"] == "expired":
            live.remove(event["id"])
    assert events[-1]["event"] == "end" and not live
    # A reader leads each stage by six turns at most, and has some 250 turns to take.
    assert expired_early > len(announced) / 2
    assert results_in(events) == results_in(expected) != Counter()


def read_until(process, wanted):
    for line in process.stdout:
        if wanted(json.loads(line)):
            return
    pytest.fail(process.stderr.read())


@pytest.mark.parametrize("workers", ["1", "2", "5"])
@pytest.mark.parametrize("mode", ["off", "backward"])
def test_threads_give_the_results_of_one(headwater, cluster, run, workers, mode):
    run += ["--provenance", mode]
    together = events_in(cluster(*run, "--workers", workers).stdout)
    assert results_in(together) == results_in(events_in(headwater(*run).stdout)) != Counter()


def test_process_0_journals_the_merged_feed(headwater, cluster, run):
    loopback_hosts(cluster, 2)
    finish(start_all(cluster, [*run, "--workers=2", "--journal=j", "--print=none"], [[], []]))
    expected = events_in(headwater(*run, "--print=feed").stdout)
    check_feed(headwater.objects("tail", "j"), expected)
    assert headwater.objects("why", "j", "dark:1")[0]["steps"]


def test_rejections_of_all_workers_are_gathered(headwater, cluster, run):
    headwater.write("1.csv", HEADER + '1,1,"a ""b""\nc"\n' + readings(range(600), 1) + "5,1,1\n")
    headwater.write("2.csv", HEADER + readings(range(600), 2) + "601,7,-1\n602,8,-1\n")
    alone = headwater(*run, "--rejects=rejects")
    expected = {(r["id"], r["reason"], r.get("line"), r.get("raw")) for r in headwater.rejects()}
    together = cluster(*run, "--rejects=rejects", "--workers=3", "--print=feed")
    assert {
        (r["id"], r["reason"], r.get("line"), r.get("raw")) for r in cluster.rejects()
    } == expected
    assert sorted(together.stderr.splitlines()) == sorted(alone.stderr.splitlines())
    counts = {
        e["reason"]: e["count"] for e in events_in(together.stdout) if e["event"] == "rejected"
    }
    assert counts == {"malformed": 1, "late": 1, "error": 2}
    assert "1.csv, line 2" in cluster(*run, "--workers=3", status=1).stderr


def test_a_quiet_pipe_holds_back_results_but_not_the_files(cluster, run):
    cluster.write("q.sql", QUERY.format(", idle_timeout = '200ms'"))
    process = cluster.start(*run, "--input=readings=-", "--workers=5")
    read_until(process, lambda result: result["time"] > "1970-01-01T00:09:40")
    finish([process])


def test_a_pipe_idles_while_another_worker_reads(cluster, run):
    cluster.write("q.sql", QUERY.format(", idle_timeout = '100ms'"))
    inputs = ["--input=readings=quiet", "--input=readings=-", "--input=streets=s.csv"]
    flags = ["--workers=2", "--batch-rows=1", "--format=jsonl"]
    os.mkfifo(cluster.folder / "quiet")
    endless = ["awk", 'BEGIN { print "ts,meter,wh"; while (1) print ts++ ",1,0" }']
    with (
        (cluster.folder / "quiet").open("r+b", buffering=0),
        subprocess.Popen(endless, stdout=subprocess.PIPE) as writer,
    ):
        try:
            process = cluster.start("run", "q.sql", *inputs, *flags, stdin=writer.stdout)
            read_until(process, lambda result: True)
        finally:
            writer.kill()


def test_streams_wait_for_a_lookup_table_on_another_worker(cluster, run):
    piped = [word.replace("s.csv", "-") for word in run]
    process = cluster.start(*piped, "--workers=4", "--stats-every=200ms")
    counts = []
    while len(counts) < 12:
        report = json.loads(next(line for line in process.stderr if line.startswith("{")))
        counts.append((report["worker"], report["streams"][0]["rows_in"]))
    assert set(counts) <= {(worker, 0) for worker in range(4)}
    assert process.communicate((cluster.folder / "s.csv").read_text())[0]


def test_metrics_add_up_to_those_of_one_pipeline(headwater, cluster, run):
    rows = HEADER + readings(range(600)) + "0,1,1\nx,1,1\n"
    piped = [*(word.replace("0.csv", "-") for word in run), "--print=none", *ANY_PORT]
    loopback_hosts(cluster, 2)
    alone = headwater.start(*piped, "--journal=alone")
    processes = start_all(cluster, [*piped, "--workers=2", "--journal=j"], [(), ()])
    one, first, second = (Metrics(process) for process in (alone, *processes))
    for process in (alone, processes[0]):
        process.stdin.write(rows)
        process.stdin.flush()
    expected = one.until(lambda scrape: scrape("rows_in_total", stream="readings") == 24_002)
    counters = [each for each in expected.samples if each.name.endswith("_total")]
    assert expected("results_total") > 0 and expected("rows_rejected_total") == 2

    def agrees(scrape):
        both = (scrape, second.scrape())
        return all(
            sum(part(name.removeprefix("headwater_"), **labels) or 0 for part in both) == value
            for name, labels, value, *_ in counters
        )

    scrape = first.until(agrees)
    assert scrape("results_total") == expected("results_total")
    assert scrape("journal_bytes") > 0 and second.scrape()("journal_bytes") is None
    assert first.health() == second.health() == (200, "running")


def start_on_a_pipe(cluster, run, places):
    """Process 0 reads its input, which stays open."""
    piped = [word.replace("0.csv", "-") for word in run]
    processes = start_all(cluster, [*piped, "--print=feed", "--journal=j"], places)
    processes[0].stdin.write(HEADER + readings(range(100)))
    processes[0].stdin.flush()
    read_until(processes[0], lambda event: event["event"] == "expired")
    return processes


@pytest.mark.parametrize(("victim", "cause"), [(2, signal.SIGKILL), (0, signal.SIGTERM)])
def test_the_others_name_a_process_that_dies(headwater, cluster, run, victim, cause):
    hosts = loopback_hosts(cluster, 3)
    processes = start_on_a_pipe(cluster, run, [[], [], []])
    processes[victim].send_signal(cause)
    assert '"end"' not in processes[0].stdout.read()
    for process in processes:
        assert process.wait() == (-cause if process is processes[victim] else 1)
        if process is not processes[victim]:
            assert f"lost process {victim} at {hosts[victim]}" in process.stderr.read()
    journalled = headwater("tail", "j", "--format=jsonl", status=1).stdout
    assert '"result"' in journalled and '"end"' not in journalled


def test_a_failure_stops_every_worker_and_is_said_once(cluster, run):
    cluster.write("rejects", "old")
    outputs = ["--rejects=rejects", "--journal=j"]
    done = cluster(*run, "--input=readings=absent.csv", "--workers=5", *outputs, status=2)
    assert done.stderr.count("absent.csv") == 1
    assert (cluster.folder / "rejects").read_text() == "old"
    assert not (cluster.folder / "j").exists()
    done = cluster(*run, "--workers=2", "--memory-limit=4KiB", "--print=feed", status=1)
    assert "memory" in done.stderr and '"end"' not in done.stdout


@pytest.mark.parametrize("more", ["--workers=2", "--sort=readings"])
def test_processes_that_disagree_do_not_start(cluster, run, more):
    loopback_hosts(cluster, 2)
    other = cluster.start(*run, "--hosts=hosts", "--process=1", more)
    assert "process 1 at" in cluster(*run, "--hosts=hosts", status=1).stderr
    assert "other arguments" in other.communicate()[1] and other.returncode == 1


@pytest.mark.parametrize(
    ("hosts", "flags", "complaint"),
    [
        ("127.0.0.1", [], "is not HOST:PORT"),
        ("127.0.0.1:70000", [], "is not HOST:PORT"),
        ("127.0.0.1:1\n127.0.0.1:1", [], "twice"),
        ("# none\n", [], "no line"),
        ("\ufeff127.0.0.1:1 # first\r\n\r\n 127.0.0.1:2\r\n", ["--process=2"], "are 0 to 1"),
        ("127.0.0.1:1", ["--journal=j", "--resume"], "no checkpoints"),
        ("127.0.0.1:1", ["--journal=j", "--keep-open"], "no checkpoints"),
        ("127.0.0.1:1", ["--rejects=hosts"], "overwrite"),
        ("127.0.0.1:1", ["--workers=4", "--rejects=2.csv"], "overwrite"),
    ],
)
def test_bad_usage(cluster, run, hosts, flags, complaint):
    cluster.write("hosts", hosts)
    assert complaint in cluster(*run, "--hosts=hosts", *flags, status=2).stderr


def test_three_machines(headwater, cluster, run):
    addresses = [f"192.0.2.{number}" for number in (1, 2, 3)]
    cluster.write("hosts", "".join(f"{address}:2101\n" for address in addresses))
    try:
        network = Network()
    except PermissionError as refusal:
        if "CI" in os.environ:
            raise
        pytest.skip(str(refusal))
    with closing(network):
        machines = [network.add_machine(address) for address in addresses]
        printed = finish(start_all(cluster, [*run, "--print=feed", "--workers=2"], machines))
        check_feed(events_in(printed), events_in(headwater(*run, "--print=feed").stdout))

        # One that loses power closes no connection.
        processes = start_on_a_pipe(cluster, run, machines)
        network.unplug(addresses[2])
        assert '"end"' not in processes[0].stdout.read()
        for process in processes[:2]:
            assert process.wait() == 1
            assert "lost process 2 at 192.0.2.3:2101 (it fell silent)" in process.stderr.read()


def test_its_benchmarks_can_be_taken(cluster):
    suite = Path(__file__).parents[2] / "bench" / "suite" / "run.py"
    parts = "--only=cluster,cluster_bytes,cluster_memory"
    small = [sys.executable, suite, Path(cluster.program).parent, "--scale=0.01", "--rounds=1"]
    figures = json.loads(subprocess.check_output([*small, parts, "--json"]))["figures"]
    assert all(0 < row["2 workers"] < row["16 workers"] for row in figures["cluster_bytes"])
