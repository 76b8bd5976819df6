"""Rows from a bus, and results to one."""

import json

import pytest
from following import await_words, causes, finish, follow, interrupt, run, start, take
from peers import until
from workload import BLACKOUTS, ECHO, TABLE, counting, json_lines, readings


@pytest.mark.parametrize("to", ["nats", "kafka", "mqtt"])
def test_blackouts_from_each_bus_to_each(headwater, request, bus, to, topic):
    target, rows = request.getfixturevalue(to), readings(5)
    alerts = target.listen(topic + "out")
    process = follow(
        headwater, bus, topic, BLACKOUTS, "--output", f"blackouts={target.url(topic + 'out')}"
    )
    bus.publish(topic, rows)

    results = take(process, 2)
    assert [result["row"] for result in results] == [
        {"day": "1970-01-02T00:00:00Z", "meters": 9},
        {"day": "1970-01-04T00:00:00Z", "meters": 9},
    ]
    unused = [n for n, row in enumerate(rows, bus.first_number) if row["wh"] == 0]
    assert causes(results) == [f"readings:{n}" for n in unused]
    sent = [json.loads(alert) for alert in alerts(2)]
    assert sent == [
        {key: result[key] for key in ("id", "time", "row")} | {"run": sent[0]["run"]}
        for result in results
    ]
    assert interrupt(process) == []


def test_a_message_that_is_not_json_is_a_malformed_row(headwater, bus, topic):
    process = follow(headwater, bus, topic, ECHO, "--rejects", "rejects")
    bad = [b"\xff not json", b"", [1], {"ts": 1, "wh": "lots"}]
    bus.publish(topic, [*counting(0, 1), *bad, *counting(1, 2)])
    ids = [f"readings:{bus.first_number + n}" for n in range(6)]
    assert causes(take(process, 2)) == [ids[0], ids[5]]
    interrupt(process)
    assert [(each["id"], each["reason"]) for each in headwater.rejects()] == [
        (each, "malformed") for each in ids[1:5]
    ]


def test_stops_at_what_the_topic_held(headwater, log, topic):
    log.create(topic)
    command = run(headwater, ECHO, log.url(topic), "--stop-at-end")
    assert headwater.objects(*command) == []
    log.publish(topic, counting(0, 9000))
    process = start(headwater, *command)
    results = take(process, 1)  # it cannot finish, as its output is not being read
    log.publish(topic, counting(9000, 9010))
    assert [each["row"]["meter"] for each in results + finish(process)] == list(range(9000))


def test_waits_for_a_topic_unless_it_is_to_stop(headwater, log, topic):
    command = run(headwater, ECHO, log.url(topic))
    assert "there is no" in headwater(*command, "--stop-at-end", status=1).stderr
    process = start(headwater, *command)
    await_words(process, "waiting for a")
    log.create(topic)
    log.publish(topic, counting(0, 1))
    assert causes(take(process, 1)) == [f"readings:{log.first_number}"]


def test_a_topic_fills_a_lookup_table_and_can_be_sorted(headwater, log, topic):
    sql = TABLE.format("") + (
        "CREATE TABLE meters (meter BIGINT, street TEXT);"
        "SELECT r.ts, m.street FROM readings r JOIN meters m ON r.meter = m.meter"
    )
    streets = [{"meter": 0, "street": "High"}, {"meter": 1, "street": "Low"}]
    for name, messages in ((topic, counting(0, 2)[::-1]), (topic + "m", streets)):
        log.create(name)
        log.publish(name, messages)
    lookup = ("--input", f"meters={log.url(topic + 'm')}")
    file = headwater.write("rows.jsonl", json_lines(counting(0, 2)))
    for source in ([file], [log.url(topic), "--sort", "readings", "--stop-at-end"]):
        results = headwater.objects(*run(headwater, sql, *source, *lookup))
        assert [each["row"]["street"] for each in results] == ["High", "Low"]


@pytest.mark.parametrize("name, wildcard, joint", [("nats", ">", "."), ("mqtt", "#", "/")])
def test_the_topic_and_its_levels_are_columns(headwater, request, topic, name, wildcard, joint):
    bus = request.getfixturevalue(name)
    if name == "nats":
        bus.create(topic, subjects=[f"{topic}.>"])
    sql = (
        "CREATE TABLE readings (ts TIMESTAMP, meter BIGINT, topic TEXT) WITH (event_time = 'ts');"
        "SELECT meter, topic FROM readings"
    )
    fields = ("--field", "topic=@topic", "--field", "meter=@topic.1")
    process = start(headwater, *run(headwater, sql, bus.url(topic + joint + wildcard), *fields))
    if name == "mqtt":
        await_words(process, "subscribed")
    bus.publish(f"{topic}{joint}x", [{"ts": 1}])
    bus.publish(f"{topic}{joint}42", [{"ts": 1, "meter": "ignored", "topic": "ignored"}])
    assert take(process, 1)[0]["row"] == {"meter": 42, "topic": f"{topic}{joint}42"}
    await_words(process, "column meter")


def test_a_subject_keeps_the_sequence_numbers_of_its_stream(headwater, nats, topic):
    nats.create(topic, subjects=[f"{topic}.*"])
    for n, leaf in enumerate("abbab"):
        nats.publish(f"{topic}.{leaf}", counting(n, n + 1))
    results = headwater.objects(*run(headwater, ECHO, nats.url(f"{topic}.a"), "--stop-at-end"))
    assert causes(results) == ["readings:1", "readings:4"]


def test_each_kafka_partition_has_its_own_numbers_and_watermark(headwater, kafka, topic):
    kafka.create(topic, partitions=3)
    sql = TABLE.format("") + (
        "SELECT count(*) AS n FROM TUMBLE(readings, ts, INTERVAL '10 seconds') GROUP BY window_end"
    )
    process = start(headwater, *run(headwater, sql, kafka.url(topic)))
    # Each partition starts long before the time that the one before it has reached.
    for partition in range(3):
        kafka.publish(topic, [{"ts": 1}, {"ts": 2}, {"ts": 500}], partition)
    assert causes(take(process, 1)) == [
        f"readings{partition}:{offset}" for partition in ("", ".1", ".2") for offset in (0, 1)
    ]


def test_aborted_kafka_transactions_are_not_rows(headwater, kafka, topic):
    kafka.create(topic)
    producer = kafka.transaction(topic)
    for meter, end in enumerate([producer.abort_transaction, producer.commit_transaction]):
        producer.begin_transaction()
        producer.produce(topic, json.dumps({"ts": 1, "meter": meter}))
        producer.flush()
        end()
    command = run(headwater, ECHO, kafka.url(topic), "--stop-at-end")
    assert causes(until(lambda: headwater.objects(*command))) == ["readings:2"]


def test_fails_when_retention_overtakes_it(headwater, jetstream, topic):
    jetstream.create(topic)
    jetstream.publish(topic, [row | {"padding": "x" * 20_000} for row in counting(0, 1500)])
    sql = TABLE.format("") + f"SELECT '{'y' * 5000}' AS wide FROM readings"
    process = start(headwater, *run(headwater, sql, jetstream.url(topic)))
    take(process, 1)  # and now it is held up by its output
    assert jetstream.api(f"STREAM.PURGE.{topic}", keep=1)["success"]
    finish(process, status=1)
    assert "is no longer kept; the oldest is 1500" in process.stderr.read()


def test_only_the_chosen_view_is_sent_and_none_is_lost_at_the_end(headwater, log, topic):
    sql = ECHO + "CREATE VIEW other AS SELECT wh FROM readings;"
    file = headwater.write("rows.jsonl", json_lines(counting(0, 3000)))
    headwater(*run(headwater, sql, file, "--print", "none", "--output", f"ECHO={log.url(topic)}"))
    assert [json.loads(each)["id"] for each in log.all(topic)] == [
        f"echo:{n + 1}" for n in range(3000)
    ]


def test_a_result_that_is_too_large_fails_after_those_before_it(headwater, log, topic):
    sql = "CREATE TABLE readings (ts TIMESTAMP, s TEXT) WITH (event_time = 'ts'); SELECT s FROM readings"
    rows = [{"ts": 1, "s": "x" * size} for size in (1, 1, 2 << 20, 1)]
    command = run(headwater, sql, headwater.write("rows.jsonl", json_lines(rows)))
    said = headwater(*command, "--print", "none", "--output", log.url(topic), status=1).stderr
    assert "result:3" in said and "more than the bus takes" in said
    assert [json.loads(each)["id"] for each in log.all(topic)] == ["result:1", "result:2"]
