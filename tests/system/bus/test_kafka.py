"""Transactions, compaction, limits, new partitions and consumer groups."""

import json
import signal
from concurrent import futures

import pytest
from following import await_words, causes, finish, interrupt, meters, run, start, take
from peers import until
from workload import ECHO, TABLE, counting, json_lines

COUNTS = "SELECT count(*) AS n FROM TUMBLE(readings, ts, INTERVAL '10 seconds') GROUP BY window_end"
COMPACTED = {"cleanup.policy": "compact"}


def open_transaction(kafka, topic, row, partition=0):
    producer = kafka.transaction(topic)
    producer.begin_transaction()
    producer.produce(topic, json.dumps(row), partition=partition)
    producer.flush()
    return producer


def test_a_partition_with_an_open_transaction_is_not_idle(headwater, kafka, topic):
    kafka.create(topic, partitions=2)
    transaction = open_transaction(kafka, topic, {"ts": 1}, partition=1)
    kafka.publish(topic, [{"ts": 2}, {"ts": 50}])
    sql = TABLE.format(", idle_timeout = '1 second'") + COUNTS
    process = start(headwater, *run(headwater, sql, kafka.url(topic)))
    with futures.ThreadPoolExecutor() as pool:
        window = pool.submit(take, process, 1)
        futures.wait([window], 3)
        transaction.commit_transaction()
        assert causes(window.result()) == ["readings:0", "readings.1:0"]


@pytest.mark.parametrize("end, expected", [("commit", [0, 1, 2]), ("abort", [0, 2])])
def test_the_end_is_after_an_open_transaction(headwater, kafka, topic, end, expected):
    kafka.create(topic)
    kafka.publish(topic, counting(0, 1))
    transaction = open_transaction(kafka, topic, *counting(1, 2))
    kafka.publish(topic, counting(2, 3))
    process = start(headwater, *run(headwater, ECHO, kafka.url(topic), "--stop-at-end"))
    await_words(process, "waits for an open transaction, at offset 1")
    kafka.publish(topic, counting(3, 4))
    getattr(transaction, f"{end}_transaction")()
    assert meters(finish(process)) == expected


@pytest.mark.parametrize(
    "config, expected", [(COMPACTED, ["New", "Back"]), ({}, ["Old", "New", "Gone", "Gone", "Back"])]
)
def test_the_latest_value_of_a_compacted_key_is_looked_up(
    headwater, kafka, topic, config, expected
):
    kafka.create(topic, config=config)
    changes = (0, "Old"), (1, "Gone"), (2, "Gone"), (0, "New"), (1, None), (2, None), (2, "Back")
    for meter, street in changes:
        kafka.publish(topic, [street and {"meter": meter, "street": street}], key=str(meter))
    sql = TABLE.format("") + (
        "CREATE TABLE meters (meter BIGINT, street TEXT);"
        "SELECT m.street FROM readings r JOIN meters m ON r.meter = m.meter"
    )
    file = headwater.write("rows.jsonl", json_lines(counting(0, 3)))
    results = headwater.objects(*run(headwater, sql, file, f"--input=meters={kafka.url(topic)}"))
    assert [each["row"]["street"] for each in results] == expected


def test_a_tombstone_in_a_stream_is_counted_and_skipped(headwater, kafka, topic):
    kafka.create(topic, config=COMPACTED)
    kafka.publish(topic, [*counting(0, 1), None, None, *counting(1, 2)], key="k")
    done = headwater(*run(headwater, ECHO, kafka.url(topic), "--stop-at-end", "--format=jsonl"))
    assert causes(map(json.loads, done.stdout.splitlines())) == ["readings:0", "readings:3"]
    assert "skipped 2 tombstones" in done.stderr and "compaction" not in done.stderr


def test_it_says_when_compaction_has_removed_unread_rows(headwater, kafka, topic):
    eager = {"segment.ms": "100", "min.cleanable.dirty.ratio": "0"}
    kafka.create(topic, config=COMPACTED | eager)
    kafka.publish(topic, counting(0, 1), key="k")
    arguments = run(headwater, ECHO, kafka.url(topic), "--journal", "j", "--resume")
    first = start(headwater, *arguments)
    take(first, 1)
    interrupt(first)
    kafka.publish(topic, counting(1, 4), key="k")

    def is_compacted():
        kafka.publish(topic, counting(9, 10), key="other")  # which closes the segment
        return json.loads(kafka.all(topic)[0])["meter"] == 3

    until(is_compacted)
    said = headwater(*arguments, "--stop-at-end").stderr
    assert "lacks offsets 1 to 2" in said and "compaction has removed rows" in said


@pytest.mark.parametrize("limit", ["262144", "2000"])
def test_batches_keep_within_the_topics_limit(headwater, kafka, topic, limit):
    kafka.create(topic, config={"max.message.bytes": limit})
    file = headwater.write("rows.jsonl", json_lines(counting(0, 20_000)))
    headwater(*run(headwater, ECHO, file, "--print", "none", "--output", kafka.url(topic)))
    assert meters(map(json.loads, kafka.all(topic))) == list(range(20_000))


def test_time_waits_for_a_partition_that_the_topic_gains(headwater, kafka, topic):
    kafka.create(topic)
    sql = TABLE.format("") + COUNTS
    process = start(headwater, *run(headwater, sql, kafka.url(topic)))
    kafka.publish(topic, [{"ts": 1}, {"ts": 11}])
    take(process, 1)
    process.send_signal(signal.SIGSTOP)  # so it finds the old partition's next row first
    kafka.grow(topic, 2)
    kafka.publish(topic, [{"ts": 12}, {"ts": 30}], partition=1)
    kafka.publish(topic, [{"ts": 30}])
    process.send_signal(signal.SIGCONT)
    assert causes(take(process, 1)) == ["readings:1", "readings.1:0"]


def test_partitions_keep_their_numbers_as_a_topic_grows(headwater, kafka, topic):
    other = topic + "x"
    for name in (topic, other):
        kafka.create(name)
    inputs = (kafka.url(topic), "--input", kafka.url(other))
    arguments = run(headwater, ECHO, *inputs, "--journal", "j", "--resume")
    time = iter(range(100))

    def id_of_next(process, name, partition):
        kafka.publish(name, [{"ts": next(time)}], partition)
        return causes(take(process, 1))[0]

    process = start(headwater, *arguments)
    assert id_of_next(process, other, 0) == "readings.1:0"
    kafka.grow(other, 2)
    assert id_of_next(process, other, 1) == "readings.2:0"
    interrupt(process)
    kafka.grow(topic, 2)
    for offset in (0, 1):
        process = start(headwater, *arguments)
        assert id_of_next(process, topic, 1) == f"readings.3:{offset}"
        assert id_of_next(process, other, 1) == f"readings.2:{offset + 1}"
        assert id_of_next(process, other, 0) == f"readings.1:{offset + 1}"
        assert interrupt(process) == []


def test_a_group_has_the_offsets_of_each_checkpoint(headwater, kafka, topic):
    kafka.create(topic, partitions=2)
    kafka.publish(topic, counting(0, 3))
    arguments = run(headwater, ECHO, kafka.url(topic), "--group", topic, "--resume", "--journal=j")
    process = start(headwater, *arguments, "--checkpoint-every", "100ms")
    until(lambda: kafka.committed(topic, topic, 2) == [3, 0])
    interrupt(process)

    process = start(headwater, *arguments, "--checkpoint-every", "1 hour")
    kafka.publish(topic, counting(3, 5), partition=1)
    take(process, 2)
    interrupt(process)
    assert kafka.committed(topic, topic, 2) == [3, 2]


def test_a_missing_column_is_reported_once_for_a_topic(headwater, kafka, topic):
    kafka.create(topic, partitions=3)
    for partition in range(3):
        kafka.publish(topic, [{"ts": 1, "meter": 1}], partition)
    said = headwater(*run(headwater, ECHO, kafka.url(topic), "--stop-at-end")).stderr
    assert said.count("no message so far has wh") == 1
