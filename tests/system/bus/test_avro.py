"""Messages in Confluent's framing. Apache's Python library writes the Avro."""

import io
import json

import avro.io
import avro.schema
import pytest
from following import await_words, follow, interrupt, meters, run, take
from registry import Registry
from servers import PASSWORD, USER, make_certificate
from workload import ECHO, counting


def record(name="Reading", /, **types):
    fields = [{"name": field, "type": kind} for field, kind in types.items()]
    return {"type": "record", "name": name, "fields": fields}


READING = record(ts="long", meter="int", wh=["null", "long"])


def datum(schema, value):
    out = io.BytesIO()
    writer = avro.io.DatumWriter(avro.schema.parse(json.dumps(schema)))
    writer.write(value, avro.io.BinaryEncoder(out))
    return out.getvalue()


@pytest.fixture
def registry():
    with Registry() as server:
        yield server


@pytest.fixture
def read(headwater, nats, registry, topic):
    """Publishes messages, and returns the rows that a query makes of them."""

    def read(messages, sql=ECHO, *flags):
        nats.create(topic)
        nats.publish(topic, messages)
        command = run(headwater, sql, nats.url(topic), "--stop-at-end", "--rejects", "rejects")
        results = headwater.objects(*command, "--schema-registry", registry.url, *flags)
        return [result["row"] for result in results]

    return read


def table(columns):
    return f"CREATE TABLE readings ({columns}) WITH (event_time = 'ts'); SELECT * FROM readings"


def test_keys_and_values_are_avro(headwater, kafka, registry, topic):
    key, value = registry.register("long"), registry.register(READING)
    flags = ("--schema-registry", registry.url, "--field", "meter=@message.key")
    process = follow(headwater, kafka, topic, ECHO, *flags)
    for row in counting(0, 3):
        kafka.publish(topic, [value + datum(READING, row)], key=key + datum("long", -row["ts"]))
    assert [each["row"] for each in take(process, 3)] == [{"meter": -n, "wh": 1} for n in range(3)]
    assert registry.asked == ["/schemas/ids/1", "/schemas/ids/2"]


def test_every_type_has_a_column(read, registry):
    schema = record(
        ts="long",
        on="boolean",
        ratio="float",
        exact="double",
        name="string",
        raw="bytes",
        kind={"type": "enum", "name": "Kind", "symbols": ["GAS", "POWER"]},
        tags={"type": "array", "items": "string"},
        limits={"type": "map", "values": "int"},
        device=["null", record("Device", id="int")],
    )
    value = {"ts": 1, "on": True, "ratio": 0.1, "exact": 1 / 3, "name": 'é"\n', "raw": b"\0\xff"}
    value |= {"kind": "POWER", "tags": ["a", "b"], "limits": {"high": 9}, "device": {"id": 4}}
    sql = table(
        'ts TIMESTAMP, "on" BOOLEAN, ratio DOUBLE, exact DOUBLE, name TEXT, raw BYTEA, kind TEXT,'
        " tag TEXT, high BIGINT, id BIGINT"
    )
    paths = ("--field=tag=tags.1", "--field=high=limits.high", "--field=id=device.id")
    [row] = read([registry.register(schema) + datum(schema, value)], sql, *paths)
    assert list(row.values())[1:] == [True, 0.1, 1 / 3, 'é"\n', "\\x00ff", "POWER", "b", 9, 4]


@pytest.mark.parametrize(
    "kind, logical, value, column, expected",
    [
        ("long", "timestamp-millis", 1_700_000_000_123, "TIMESTAMP", "2023-11-14T22:13:20.123000Z"),
        ("long", "timestamp-micros", 5, "TIMESTAMP", "1970-01-01T00:00:00.000005Z"),
        ("long", "timestamp-nanos", 5999, "TIMESTAMP", "1970-01-01T00:00:00.000005Z"),
        ("long", "local-timestamp-millis", 3_600_000, "TEXT", "1970-01-01T01:00:00"),
        ("int", "date", 19_783, "TIMESTAMP", "2024-03-01T00:00:00Z"),
        ("int", "time-millis", 45_296_000, "TEXT", "12:34:56"),
        ("bytes", "decimal", (-123_405).to_bytes(3, "big", signed=True), "DOUBLE", -1234.05),
        ("bytes", "decimal", (10**25 + 1).to_bytes(11, "big"), "TEXT", f"{10**23}.01"),
        ("string", "uuid", "0f", "TEXT", "0f"),
        ("long", "not-invented-yet", 7, "BIGINT", 7),
    ],
)
def test_logical_types_keep_their_meaning(read, registry, kind, logical, value, column, expected):
    described = {"type": kind, "logicalType": logical, "precision": 26, "scale": 2}
    frame = registry.register(record(ts="long", x=["null", described]))
    message = frame + datum(record(ts="long", x=["null", kind]), {"ts": 1, "x": value})
    assert read([message], table(f"ts TIMESTAMP, x {column}"))[0]["x"] == expected


def test_schemas_evolve_and_may_refer_to_others(read, registry):
    without = record(ts="long", meter="int")
    renamed = record(wh="int", extra="string", serial="long", ts="long")
    renamed["fields"][2]["aliases"] = ["meter"]
    part = record("Part", id="int")
    registry.register(part, subject="parts/all")
    reference = {"name": "Part", "subject": "parts/all", "version": 1}
    referring = registry.register(record(part="Part", ts="long", wh="int"), references=[reference])
    messages = [
        registry.register(without) + datum(without, {"ts": 1, "meter": 1}),
        registry.register(renamed) + datum(renamed, {"ts": 2, "serial": 2, "wh": 5, "extra": ""}),
        referring
        + datum(record(part=part, ts="long", wh="int"), {"part": {"id": 0}, "ts": 3, "wh": 6}),
        registry.register({}, schemaType="JSON") + b'{"ts": 4, "meter": 4}',
        {"ts": 5, "meter": 5},
    ]
    cells = [(1, None), (2, 5), (None, 6), (4, None), (5, None)]
    assert [(row["meter"], row["wh"]) for row in read(messages)] == cells


def test_a_bad_message_or_schema_costs_only_its_rows(headwater, read, registry):
    good = registry.register(READING) + datum(READING, *counting(1, 2))
    text = registry.register(record(s="string"))
    bad = {
        good[:-1]: "cut short",
        good + b"\0": "left over",
        text + datum("long", 2**40): "cut short",
        text + datum("bytes", b"\xff"): "not UTF-8",
        b"\0\0\0\1\0": "has no schema 256",
        registry.register("", schemaType="PROTOBUF"): "is PROTOBUF",
        registry.register({"type": "nonsense"}): "cannot be used",
        registry.register(record(next=["null", "Reading"])) + b"\0": "cannot be used",
    }
    assert read([*bad, good]) == [{"meter": 1, "wh": 1}]
    for rejected, words in zip(headwater.rejects(), bad.values(), strict=True):
        assert words in rejected["message"]


def test_an_array_of_nothing_cannot_be_endless(headwater, read, registry):
    frame = registry.register(record(ts="long", x={"type": "array", "items": "null"}))
    assert read([frame + datum("long", 1) + datum("long", 2**60) + b"\0"]) == []
    assert len(headwater.rejects()) == 1


def test_framed_json_needs_no_registry_but_avro_does(headwater, nats, topic):
    process = follow(headwater, nats, topic, ECHO)
    frame = b"\0\0\0\0\1"
    nats.publish(topic, [frame + datum(READING, *counting(0, 1)), frame + b'{"ts":1,"meter":2}'])
    assert meters(take(process, 1)) == [2]
    await_words(process, "give --schema-registry")


def test_a_registry_that_is_away_is_waited_for(headwater, nats, registry, topic):
    frame, registry.is_away = registry.register(READING), True
    flags = ("--schema-registry", registry.url, "--journal", "j", "--resume")
    process = follow(headwater, nats, topic, ECHO, *flags)
    nats.publish(topic, [frame + datum(READING, row) for row in counting(0, 2)])
    await_words(process, "status 500; trying again")
    assert interrupt(process) == []

    process = headwater.start(*run(headwater, ECHO, nats.url(topic), *flags, "--format=jsonl"))
    await_words(process, "trying again")
    registry.is_away = False
    assert meters(take(process, 2)) == [0, 1]


@pytest.mark.parametrize("fault", [None, "password", "ca_file"])
def test_the_registry_has_tls_and_credentials(headwater, nats, topic, monkeypatch, fault):
    certificate, key = make_certificate(headwater.folder / "localhost")
    settings = {"ca_file": certificate, "cert_file": certificate, "key_file": key}
    settings |= {"user": USER, "password": PASSWORD}
    if fault:
        settings[fault] = make_certificate(headwater.folder / "other")[0]
    for name, value in settings.items():
        monkeypatch.setenv(f"HEADWATER_REGISTRY_{name.upper()}", str(value))
    with Registry((certificate, key)) as registry:
        nats.create(topic)
        nats.publish(topic, [registry.register(READING) + datum(READING, *counting(3, 4))])
        flags = ("--stop-at-end", "--schema-registry", registry.url)
        done = headwater(*run(headwater, ECHO, nats.url(topic), *flags), status=1 if fault else 0)
    assert (registry.url in done.stderr) if fault else ("meter=3" in done.stdout)
    assert PASSWORD not in done.stderr
