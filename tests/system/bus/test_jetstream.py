"""Streams as they are really set up: shared, replicated and limited."""

import contextlib
import json
import time

import pytest
from following import finish, interrupt, meters, run, start, take
from peers import NatsPeer, until
from servers import Nats, nats_cluster
from workload import ECHO, TABLE, counting, json_lines


@pytest.fixture(scope="module", params=["2.9", "current"])
def servers(request, tmp_path_factory):
    with contextlib.ExitStack() as running:
        three = nats_cluster(tmp_path_factory.mktemp("cluster"), request.param == "current")
        yield [running.enter_context(server) for server in three]


def ask(server, verb, **body):
    """A cluster does not answer while it elects a leader."""
    peer = NatsPeer(server)
    peer.patience = 1

    def answer():
        with contextlib.suppress(TimeoutError):
            return "error" not in (found := peer.api(verb, **body)) and found

    return until(answer)


def replicate(servers, topic):
    ask(servers[0], f"STREAM.CREATE.{topic}", name=topic, subjects=[f"{topic}.*"], num_replicas=3)


def leader_of(servers, topic):
    name = until(lambda: ask(servers[0], f"STREAM.INFO.{topic}")["cluster"].get("leader"))
    return servers[int(name[1:])]


def write_together(headwater, peer, topic, leaves):
    file = headwater.write("rows.jsonl", json_lines(counting(0, 1500)))
    command = run(headwater, ECHO, file, "--print", "none", "--output")
    for process in [start(headwater, *command, peer.url(f"{topic}.{leaf}")) for leaf in leaves]:
        finish(process)
    runs = {}
    for leaf in set(leaves):
        for result in map(json.loads, peer.all(f"{topic}.{leaf}")):
            runs.setdefault(result.get("run", leaf), []).append(result)
    assert [meters(results) for results in runs.values()] == [list(range(1500))] * len(leaves)


@pytest.mark.parametrize("leaves", [("north", "south"), ("all", "all")])
def test_runs_that_share_a_stream_each_keep_their_order(headwater, jetstream, topic, leaves):
    jetstream.create(topic, subjects=[f"{topic}.*"])
    write_together(headwater, jetstream, topic, leaves)


@pytest.mark.parametrize("in_flight", ["0", "256"])
def test_runs_share_a_replicated_stream(headwater, servers, topic, monkeypatch, in_flight):
    monkeypatch.setenv("HEADWATER_NATS_MAX_IN_FLIGHT", in_flight)
    replicate(servers, topic)
    peer = NatsPeer(leader_of(servers, topic))
    write_together(headwater, peer, topic, ("north", "south"))
    peer.publish(f"{topic}.other", [{"the stream": "still works"}])


def test_a_leader_that_dies_costs_no_message_and_repeats_none(headwater, servers, topic):
    replicate(servers, topic)
    url = f"nats://{','.join(f'127.0.0.1:{server.port}' for server in servers)}/{topic}.a"
    fields = ("--field", "ts=time", "--field", "meter=row.meter")
    reader = start(headwater, *run(headwater, ECHO, url, *fields))
    file = headwater.write("rows.jsonl", json_lines(counting(0, 5000)))
    leader = leader_of(servers, topic)
    writer = start(headwater, *run(headwater, ECHO, file, "--print", "none", "--output", url))
    results = take(reader, 100)
    leader.stop()
    try:
        results += take(reader, 4900)
        finish(writer)
    finally:
        leader.start()
    assert meters(results + interrupt(reader)) == list(range(5000))


def test_a_full_stream_fails_the_run(headwater, jetstream, topic):
    jetstream.create(topic, max_msgs=5, discard="new")
    file = headwater.write("rows.jsonl", json_lines(counting(0, 10)))
    said = headwater(*run(headwater, ECHO, file, "--output", jetstream.url(topic)), status=1).stderr
    assert "message echo:6 was refused: maximum messages exceeded" in said


def test_a_streams_own_size_limit_leaves_no_hole(headwater, jetstream, topic):
    jetstream.create(topic, max_msg_size=1000)
    sql = "CREATE TABLE readings (ts TIMESTAMP, s TEXT) WITH (event_time = 'ts'); SELECT s FROM readings"
    rows = json_lines({"ts": 1, "s": "x" * size} for size in (1, 700, 1, 900, 1))
    command = run(headwater, sql, headwater.write("rows.jsonl", rows))
    assert "result:4" in headwater(*command, "--output", jetstream.url(topic), status=1).stderr
    assert len(jetstream.all(topic)) == 3


@pytest.mark.parametrize("retention", ["interest", "workqueue"])
def test_a_stream_that_reading_would_empty_is_refused(headwater, jetstream, topic, retention):
    jetstream.create(topic, retention=retention)
    command = run(headwater, ECHO, jetstream.url(topic), "--stop-at-end")
    assert "reading a message would delete it" in headwater(*command, status=1).stderr
    assert jetstream.api(f"STREAM.INFO.{topic}")["state"]["consumer_count"] == 0


def test_a_quiet_subject_outlives_the_messages_of_others(headwater, jetstream, topic):
    jetstream.create(topic, subjects=[f"{topic}.*"], max_msgs=20)
    arguments = run(headwater, ECHO, jetstream.url(f"{topic}.quiet"), "--journal", "j", "--resume")
    process = start(headwater, *arguments, "--checkpoint-every", "50ms")
    for n in range(3):
        jetstream.publish(f"{topic}.quiet", counting(n, n + 1))
        assert meters(take(process, 1)) == [n]
        jetstream.publish(f"{topic}.busy", counting(0, 100))
        time.sleep(0.6 * n)
    # Its checkpoint moves past the others' messages too: that is its position.
    until(lambda: b" 304 " in (headwater.folder / "j/checkpoint").read_bytes())
    assert interrupt(process) == []
    jetstream.publish(f"{topic}.quiet", counting(3, 4))
    assert meters(headwater.objects(*arguments, "--stop-at-end")) == [3]


def test_a_full_pull_is_no_trouble(headwater, jetstream, topic):
    jetstream.create(topic)
    jetstream.publish(topic, counting(0, 10_000))
    done = headwater(*run(headwater, ECHO, jetstream.url(topic), "--stop-at-end", "--format=jsonl"))
    assert meters(map(json.loads, done.stdout.splitlines())) == list(range(10_000))
    assert done.stderr == ""


@pytest.mark.parametrize("is_current", [False, True])
def test_pulls_keep_within_the_servers_limits(headwater, tmp_path, topic, is_current):
    (folder := tmp_path / "server").mkdir()
    limits = "limits { max_request_batch: 1000 }"
    with Nats(folder, is_current=is_current, jetstream=limits) as server:
        peer = NatsPeer(server)
        peer.create(
            topic, **({"consumer_limits": {"inactive_threshold": 10**10}} if is_current else {})
        )
        peer.publish(topic, counting(0, 2500))
        done = headwater(*run(headwater, ECHO, peer.url(topic), "--stop-at-end", "--format=jsonl"))
    assert meters(map(json.loads, done.stdout.splitlines())) == list(range(2500))
    assert done.stderr == ""


def test_a_bucket_fills_a_lookup_table_with_its_latest_values(headwater, jetstream, topic):
    jetstream.create(topic, subjects=[f"$KV.{topic}.>"], max_msgs_per_subject=5)
    for meter, street in ((0, "Old"), (1, "Gone"), (0, "New")):
        jetstream.publish(f"$KV.{topic}.{meter}", [{"meter": meter, "street": street}])
    jetstream.publish(f"$KV.{topic}.1", [b""], headers={"KV-Operation": "DEL"})
    sql = TABLE.format("") + (
        "CREATE TABLE meters (meter BIGINT, street TEXT);"
        "SELECT m.street FROM readings r JOIN meters m ON r.meter = m.meter"
    )
    file = headwater.write("rows.jsonl", json_lines(counting(0, 2)))
    lookup = f"--input=meters={jetstream.url(f'$KV.{topic}.>')}"
    results = headwater.objects(*run(headwater, sql, file, lookup))
    assert [each["row"]["street"] for each in results] == ["New"]
