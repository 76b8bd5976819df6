"""What a message holds beside one row: its key, time and headers, its run, and further rows."""

import datetime
import json

from following import causes, follow, interrupt, meters, run, start, take
from restart.kill_trial import trial
from workload import BLACKOUTS, ECHO, counting, json_lines, readings

STRIDE = 10**13


def fields(**paths):
    return [f"--field={column}={path}" for column, path in paths.items()]


def test_kafkas_key_time_and_place_are_columns(headwater, kafka, topic):
    kafka.create(topic, partitions=2)
    kafka.publish(topic, [{"meter": "ignored"}], 1, key="42", timestamp=1_700_000_000_123)
    kafka.publish(topic, [{}], 1, timestamp=1_700_000_001_000)
    sql = (
        "CREATE TABLE readings (ts TIMESTAMP, meter BIGINT, raw BYTEA, p BIGINT, o BIGINT)"
        " WITH (event_time = 'ts'); SELECT meter, raw, p, o FROM readings"
    )
    names = {"ts": "timestamp", "meter": "key", "raw": "key", "p": "partition", "o": "offset"}
    flags = fields(**{column: f"@message.{name}" for column, name in names.items()})
    results = headwater.objects(*run(headwater, sql, kafka.url(topic), "--stop-at-end", *flags))
    assert [(each["time"], each["row"]) for each in results] == [
        ("2023-11-14T22:13:20.123000Z", {"meter": 42, "raw": "\\x3432", "p": 1, "o": 0}),
        ("2023-11-14T22:13:21Z", {"meter": None, "raw": None, "p": 1, "o": 1}),
    ]


def test_the_time_of_storing_can_be_the_event_time(headwater, jetstream, topic):
    process = follow(headwater, jetstream, topic, ECHO, *fields(ts="@message.timestamp"))
    before = datetime.datetime.now(datetime.UTC)
    jetstream.publish(topic, [{"meter": 1}])
    stored = datetime.datetime.fromisoformat(take(process, 1)[0]["time"])
    assert before <= stored <= datetime.datetime.now(datetime.UTC)


def test_headers_are_columns(headwater, bus, topic):
    flags = fields(meter="@message.header.Meter", wh="@message.header.absent")
    process = follow(headwater, bus, topic, ECHO, *flags, "--rejects", "rejects")
    for value in ("many", "7"):
        bus.publish(topic, [{"ts": 1}], headers={"meter": value})
    assert take(process, 1)[0]["row"] == {"meter": 7, "wh": None}
    interrupt(process)
    assert "many" in headwater.rejects()[0]["message"]


def test_a_field_that_the_bus_lacks_is_refused(headwater, nobody):
    command = run(headwater, ECHO, f"nats://{nobody}/t", *fields(meter="@message.key"))
    assert "have no @message.key" in headwater(*command, status=2).stderr


def test_a_message_may_hold_an_array_or_lines(headwater, log, topic):
    log.create(topic)
    lines = json_lines(counting(2, 3)) + "\nnot json\r\n" + json_lines(counting(3, 4))
    pretty = json.dumps(counting(4, 5)[0], indent=2)
    log.publish(topic, [counting(0, 2), [], lines.encode(), pretty.encode("utf-8-sig")])
    command = run(headwater, ECHO, log.url(topic), "--stop-at-end", "--rejects", "rejects")
    results = headwater.objects(*command)
    assert meters(results) == list(range(5))
    numbers = [log.first_number + n for n in (0, STRIDE, 2, 2 + 2 * STRIDE, 3, 2 + STRIDE)]
    rejected = [each["id"] for each in headwater.rejects()]
    assert causes(results) + rejected == [f"readings:{n}" for n in numbers]


def test_mqtt_counts_the_rows_of_a_message(headwater, mqtt, topic):
    process = follow(headwater, mqtt, topic, ECHO)
    mqtt.publish(topic, [counting(0, 2), counting(2, 3)])
    assert causes(take(process, 3)) == ["readings:1", "readings:2", "readings:3"]


def test_a_run_resumes_in_the_middle_of_a_message(headwater, nats, topic):
    rows = readings(60)
    nats.create(topic)
    nats.publish(topic, [rows[at : at + 500] for at in range(0, len(rows), 500)])
    query = str(headwater.folder / headwater.write("query.sql", BLACKOUTS))
    arguments = [query, "--input", nats.url(topic), "--stop-at-end"]
    assert trial(headwater.program, arguments, kills=5, seed=1)["kills"] == 5


def test_a_message_names_its_run_and_why_takes_it(headwater, log, topic):
    sql = "CREATE TABLE readings (ts TIMESTAMP, page TEXT) WITH (event_time = 'ts'); SELECT page FROM readings"
    pages = ["https://example.org/?a", "https://example.org/@b"]
    for page in pages:
        file = headwater.write("rows.jsonl", json_lines([{"ts": 1, "page": page}]))
        headwater(*run(headwater, sql, file, "--journal", "j", "--output", log.url(topic)))
    stored = log.stored(topic)
    runs = [each["run"] for each in headwater.objects("runs", "j")]
    assert [json.loads(each.value)["run"] for each in stored] == runs
    assert [each.headers["headwater-run"] for each in stored] == runs
    for message, page in zip(stored, pages, strict=True):
        [why] = headwater.objects("why", "j", message.value.decode())
        assert (why["id"], why["inputs"][0]["row"]["page"]) == ("result:1", page)
    said = headwater("why", "j", stored[0].value.decode(), "--run", runs[1], status=2).stderr
    assert f"is from run {runs[0]}" in said
    assert "with an id" in headwater("why", "j", "{}", status=2).stderr


def test_a_resumed_run_keeps_its_name(headwater, nats, topic):
    nats.create(topic)
    flags = ("--journal", "j", "--resume", "--output", nats.url(topic + "out"))
    for n in range(2):
        nats.publish(topic, counting(n, n + 1))
        process = start(headwater, *run(headwater, ECHO, nats.url(topic), *flags))
        take(process, 1)
        interrupt(process)
    [only] = headwater.objects("runs", "j")
    assert [json.loads(each)["run"] for each in nats.all(topic + "out")] == [only["run"]] * 2


def test_a_column_can_be_the_key(headwater, kafka, nobody, topic):
    file = headwater.write("rows.jsonl", json_lines([*counting(7, 8), {"ts": 8}]))
    command = run(headwater, ECHO, file, "--output", kafka.url(topic))
    headwater(*command)
    headwater(*command, "--output-key", "echo=METER")
    assert [each.key for each in kafka.stored(topic)] == [b"echo:1", b"echo:2", b"7", None]
    assert "has no column w" in headwater(*command, "--output-key", "w", status=2).stderr
    command = run(headwater, ECHO, file, "--output", f"nats://{nobody}/t", "--output-key", "wh")
    assert "needs an --output to Kafka" in headwater(*command, status=2).stderr
