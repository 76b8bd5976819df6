"""`bridge`, and `tail` of a bus."""

import itertools
import json

import pytest
from following import await_words, finish, interrupt, run, start, take
from workload import BLACKOUTS, json_lines, readings

SMALL_BATCHES = ("--batch-rows", "12", "--print", "none")


def write_journal(headwater, days=5):
    rows = headwater.write("rows.jsonl", json_lines(readings(days)))
    headwater(*run(headwater, BLACKOUTS, rows, "--journal", "journal", *SMALL_BATCHES))
    return headwater.objects("tail", "journal")


def start_journal(headwater):
    flags = ("--input-format", "jsonl", "--journal", "journal", *SMALL_BATCHES)
    return headwater.start(*run(headwater, BLACKOUTS, "-", *flags))


def through_result(process):
    events = take(process, 1)
    while events[-1]["event"] != "result":
        events += take(process, 1)
    return events


def without_positions(messages):
    events = [json.loads(message) for message in messages]
    positions = [[int(n) for n in event.pop("position").split(":")[1:]] for event in events]
    assert all(a < b for a, b in itertools.pairwise(positions))
    return events


def test_tail_waits_for_the_topic_and_prints_what_the_journal_has(headwater, bus, topic):
    expected = write_journal(headwater)
    tail = start(headwater, "tail", bus.url(topic))
    await_words(tail, "waiting for a")
    headwater("bridge", "journal", bus.url(topic))
    assert finish(tail) == expected


def test_json_events_are_those_that_tail_prints(headwater, bus, topic):
    expected = write_journal(headwater)
    listener = bus.listen(topic)
    headwater("bridge", "journal", bus.url(topic), "--format", "json")
    assert without_positions(listener(len(expected))) == expected


@pytest.mark.parametrize("form", ["frames", "json"])
def test_a_killed_bridge_resumes_where_the_bus_ends(headwater, log, topic, form):
    rows, producer = readings(9), start_journal(headwater)
    command = ("bridge", "journal", log.url(topic), "--format", form)
    for part in (rows[:120], rows[120:240]):
        before = len(log.all(topic))
        producer.stdin.write(json_lines(part))
        bridge = headwater.start(*command)
        log.listen(topic)(before + 2)
        bridge.kill()
        bridge.wait()
    producer.communicate(json_lines(rows[240:]))
    headwater(*command)
    headwater(*command)  # which finds nothing left to do

    headwater("bridge", "journal", log.url(topic + "whole"), "--format", form)
    assert log.all(topic) == log.all(topic + "whole")


def test_a_bridge_follows_a_server(headwater, nats, topic):
    rows = headwater.write("rows.jsonl", json_lines(readings(5)))
    endpoint = f"ipc://{headwater.folder}/feed"
    bridge = headwater.start("bridge", endpoint, nats.url(topic))
    flags = ("--serve", endpoint, "--wait-for", "1", "--print", "feed")
    expected = headwater.objects(*run(headwater, BLACKOUTS, rows, *flags))
    finish(bridge)
    assert headwater.objects("tail", nats.url(topic)) == expected


def test_tail_drops_repeats_and_skips_strangers(headwater, log, topic):
    expected = write_journal(headwater)
    headwater("bridge", "journal", log.url(topic))
    frames = log.all(topic)
    log.create(topic + "twice")
    log.publish(topic + "twice", [*frames[:3], b"hello", *frames[1:-1], *frames])
    done = headwater("tail", log.url(topic + "twice"), "--format", "jsonl")
    assert [json.loads(line) for line in done.stdout.splitlines()] == expected
    assert f"skipping message {log.first_number + 3}" in done.stderr


def test_tail_takes_the_latest_run_unless_told(headwater, log, topic):
    runs = []
    for days in (3, 5):
        runs.append(write_journal(headwater, days))
        headwater("bridge", "journal", log.url(topic))
    assert headwater.objects("tail", log.url(topic)) == runs[1]
    assert headwater.objects("tail", log.url(topic), "--run", runs[0][-1]["run"]) == runs[0]


def test_a_late_reader_begins_with_a_snapshot(headwater, mqtt, topic):
    rows, producer = readings(9), start_journal(headwater)
    early = start(headwater, "tail", mqtt.url(topic))
    await_words(early, "subscribed")
    bridge = headwater.start("bridge", "journal", mqtt.url(topic), "--snapshot-every", "1ms")
    producer.stdin.write(json_lines(rows[:120]))
    through_result(early)
    interrupt(early)
    late = start(headwater, "tail", mqtt.url(topic))
    await_words(late, "subscribed")
    producer.communicate(json_lines(rows[120:]))
    finish(bridge)
    events = finish(late)
    assert "snapshot" in [event["event"] for event in events]
    results = [event["id"] for event in events if event["event"] == "result"]
    assert results == ["blackouts:2", "blackouts:3", "blackouts:4"]


def test_a_new_kafka_topic_has_one_partition(headwater, kafka, topic):
    write_journal(headwater)
    headwater("bridge", "journal", kafka.url(topic))
    assert kafka.partitions(topic) == 1  # the broker's own default is 2


def test_formats_are_not_mixed(headwater, nats, topic):
    write_journal(headwater)
    headwater("bridge", "journal", nats.url(topic), "--format", "json")
    assert "holds JSON" in headwater("tail", nats.url(topic), status=1).stderr
    assert "another topic" in headwater("bridge", "journal", nats.url(topic), status=2).stderr


def test_a_bridge_resumes_inside_a_result_that_spans_frames(headwater, nats, topic):
    sql = (
        "CREATE TABLE readings (ts TIMESTAMP, s TEXT) WITH (event_time = 'ts');"
        "SELECT s FROM readings"
    )
    rows = headwater.write("rows.jsonl", json_lines([{"ts": 1, "s": "x" * (1200 << 10)}]))
    headwater(*run(headwater, sql, rows, "--journal", "journal", "--print", "none"))
    headwater("bridge", "journal", nats.url(topic + "whole"), "--snapshot-every", "0s")
    frames = nats.all(topic + "whole")
    assert len(frames) > 6

    # A full stream refuses the next frame, which stops the bridge after each frame in turn.
    settings = {"name": topic, "subjects": [topic], "discard": "new"}
    nats.create(topic, **settings)
    for count in range(1, len(frames) + 1):
        assert "error" not in nats.api(f"STREAM.UPDATE.{topic}", max_msgs=count, **settings)
        headwater("bridge", "journal", nats.url(topic), status=int(count < len(frames)))
    assert nats.all(topic) == frames
