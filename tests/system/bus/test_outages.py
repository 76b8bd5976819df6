"""Servers that go away, and requests that fail."""

import contextlib
import ctypes
import json
import signal
import socket
import threading
import time
import types
from concurrent import futures

import pytest
from following import await_words, causes, interrupt, meters, run, start, take
from peers import KafkaPeer, MqttPeer
from workload import BLACKOUTS, ECHO, TABLE, counting, json_lines, readings


def graph(events):
    return [event for event in events if event["event"] != "watermark"]


def test_a_restart_in_mid_stream_loses_and_repeats_nothing(headwater, log, topic):
    """The server carries the rows, the alerts and the feed, and is killed with all three flowing."""
    rows, alerts, feed = readings(41), topic + "alerts", topic + "feed"
    log.create(topic)
    flags = ("--journal", "journal", "--output", log.url(alerts), "--print", "none")
    query = headwater.start(*run(headwater, BLACKOUTS, log.url(topic), *flags, "--batch-rows", "7"))
    bridge = headwater.start("bridge", "journal", log.url(feed))
    tail = start(headwater, "tail", log.url(feed))
    log.publish(topic, rows[:200])
    events = take(tail, 20)
    log.publish(topic, rows[200:1200])
    log.server.stop()
    try:
        await_words(tail, "lost the connection")
    finally:
        log.server.start()
    log.publish(topic, rows[1200:])

    unused = [f"readings:{n}" for n, row in enumerate(rows, log.first_number) if row["wh"] == 0]
    while events[-1] != {"event": "expired", "id": unused[-1]}:
        events += take(tail, 1)
    ids = [f"blackouts:{n + 1}" for n in range(20)]
    results = [event for event in events if event["event"] == "result"]
    assert [result["id"] for result in results] == ids
    assert [each for result in results for each in result["inputs"]] == unused
    for kind in ("input", "expired"):
        assert sorted(event["id"] for event in events if event["event"] == kind) == sorted(unused)
    assert not [event for event in events if event["event"] in ("gap", "snapshot", "rejected")]
    assert [json.loads(alert)["id"] for alert in log.listen(alerts)(20)] == ids
    for process in (tail, bridge, query):  # a bridge fails once its journal has no writer
        assert graph(interrupt(process)) == []


class Relay:
    """Stands between the command and a server of the tests, and can lose what the command sends
    or what it is sent."""

    def __init__(self, server):
        self.server, self.losing, self.passed = server, [], bytearray()
        self.sources = {"requests": [], "answers": []}
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"{server.scheme}://127.0.0.1:{self.listener.getsockname()[1]}"
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        while True:
            try:
                near = self.listener.accept()[0]
            except OSError:
                return
            far = socket.create_connection(("127.0.0.1", self.server.port))
            self.sources["requests"].append(near)
            self.sources["answers"].append(far)
            for ends in ((near, far), (far, near)):
                threading.Thread(target=self.copy, args=ends, daemon=True).start()

    def copy(self, source, target):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                if source not in self.losing:
                    self.passed += data
                    target.sendall(data)

    def lose(self, what):
        """Like `cut`, it spares connections that are made later, however soon."""
        self.losing = list(self.sources[what])

    def cut(self):
        for each in self.sources["requests"] + self.sources["answers"]:
            with contextlib.suppress(OSError):  # its other end has gone first
                each.shutdown(socket.SHUT_RDWR)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()


def test_mqtt_redelivery_makes_no_second_row(headwater, mqtt, topic):
    with Relay(mqtt.server) as relay:
        process = start(headwater, *run(headwater, ECHO, f"{relay.url}/{topic}"))
        await_words(process, "subscribed")
        relay.lose("requests")  # so the broker has no acknowledgements
        mqtt.publish(topic, counting(0, 5))
        results = take(process, 5)
        relay.cut()
        mqtt.publish(topic, counting(4, 7))  # a new message may equal an old one
        results += take(process, 3)
    assert [result["row"]["meter"] for result in results] == [0, 1, 2, 3, 4, 4, 5, 6]
    assert causes(results) == [f"readings:{n + 1}" for n in range(8)]


def test_an_empty_stream_is_asked_for_no_message(headwater, nats, topic):
    """It may be one that another client is creating, and NATS 2.9 then crashes."""
    nats.create(topic)
    file = headwater.write("rows.jsonl", json_lines(counting(0, 3)))
    headwater(*run(headwater, ECHO, file, "--journal", "journal"))
    with Relay(nats.server) as relay:
        headwater("bridge", "journal", f"{relay.url}/{topic}")
        assert b"STREAM.MSG.GET" not in relay.passed
        headwater("bridge", "journal", f"{relay.url}/{topic}")
        assert b"STREAM.MSG.GET" in relay.passed


@pytest.mark.parametrize("window", [0.1, 120])  # in which the server drops a repeat
def test_jetstream_stores_once_what_it_could_not_acknowledge(headwater, jetstream, topic, window):
    jetstream.create(topic, duplicate_window=round(window * 1e9))
    with Relay(jetstream.server) as relay:
        flags = ("--input-format", "jsonl", "--print", "none", "--output", f"{relay.url}/{topic}")
        process = headwater.start(*run(headwater, ECHO, "-", *flags))
        process.stdin.write(json_lines(counting(0, 50)))
        jetstream.listen(topic)(50)
        relay.lose("answers")
        process.stdin.write(json_lines(counting(50, 60)))
        jetstream.listen(topic)(51)
        jetstream.publish(topic, [{"row": {"meter": "another publisher's"}}])
        time.sleep(0.3)
        relay.cut()
        process.communicate(json_lines(counting(60, 70)))
    assert process.returncode == 0
    sent = meters(map(json.loads, jetstream.all(topic)))
    sent.remove("another publisher's")
    assert sent == list(range(70))


def test_mqtt_goes_on_after_its_broker_restarts(headwater, mqtt, topic):
    flags = ("--output", mqtt.url(topic + "out"), "--print", "none")
    first = headwater.start(*run(headwater, ECHO, mqtt.url(topic), *flags))
    await_words(first, "subscribed")
    peer = MqttPeer(mqtt.server)
    mqtt.server.stop(signal.SIGTERM)  # which saves the sessions
    mqtt.server.start()
    first.send_signal(signal.SIGSTOP)
    alerts = peer.listen(topic + "out")
    peer.publish(topic, counting(0, 3))
    first.send_signal(signal.SIGCONT)
    assert [json.loads(alert)["id"] for alert in alerts(3)] == ["echo:1", "echo:2", "echo:3"]
    peer.close()


IDLING = TABLE.format(", idle_timeout = '3 seconds'") + (
    "CREATE MATERIALIZED VIEW echo AS SELECT meter FROM readings;"
    "SELECT count(*) AS n FROM TUMBLE(readings, ts, INTERVAL '1 second') GROUP BY window_end"
)


@contextlib.contextmanager
def lost(server):
    """MQTT takes many seconds to notice a silent broker, and Kafka to start again."""
    if server.scheme == "mqtt":
        server.stop(signal.SIGTERM)
    else:
        server.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        if server.scheme == "mqtt":
            server.start()
        else:
            server.process.send_signal(signal.SIGCONT)


def outlasts_its_idle_timeout(headwater, command, bus, topic):
    """Returns False, having shown nothing, if the bus was lost too long after its row."""
    bus.create(topic)
    process = start(headwater, *command, f"--input={bus.url(topic)}")
    if bus.server.scheme == "mqtt":
        await_words(process, "subscribed")
    sent = time.monotonic()
    bus.publish(topic, [{"ts": 0.5}])
    assert take(process, 1)[0]["id"] == "echo:1"
    with futures.ThreadPoolExecutor() as pool:
        with lost(bus.server):
            # A bus's word that it is quiet holds for 1.5 s of the 3.
            if time.monotonic() - sent > 1.4:
                return False
            window = pool.submit(take, process, 1)
            assert not futures.wait([window], 4.2).done, bus.server.scheme
        assert window.result()[0]["row"] == {"n": 1}
    return True


def test_a_quiet_bus_is_idle_but_a_lost_one_is_not(headwater, nats, kafka, mqtt, topic):
    """All three at once, as it is mostly waiting."""
    command = "run", headwater.write("query.sql", IDLING)

    def check(bus):
        return any(
            outlasts_its_idle_timeout(headwater, command, bus, f"{topic}{n}") for n in range(20)
        )

    with futures.ThreadPoolExecutor() as pool:
        assert all(list(pool.map(check, (nats, kafka, mqtt))))


@pytest.mark.parametrize("scheme", ["kafka", "nats", "mqtt"])
def test_gives_up_on_a_server_that_was_never_there(headwater, nobody, monkeypatch, scheme):
    monkeypatch.setenv(f"HEADWATER_{scheme.upper()}_CONNECT_TIMEOUT", "1")
    said = headwater("tail", f"{scheme}://{nobody}/t", status=1).stderr
    assert f"{scheme}://{nobody}/t: no connection within connect_timeout" in said


def test_an_interrupt_says_that_results_were_not_delivered(headwater, nats, topic):
    flags = ("--input-format", "jsonl", "--print", "none", "--output", nats.url(topic))
    process = headwater.start(*run(headwater, ECHO, "-", *flags))
    process.stdin.write(json_lines(counting(0, 1)))
    nats.listen(topic)(1)
    nats.server.stop()
    try:
        process.stdin.write(json_lines(counting(1, 2)))
        await_words(process, "lost the connection")
        interrupt(process)
        assert "may not have arrived" in process.stderr.read()
    finally:
        nats.server.start()


PRODUCE, FETCH = 0, 1
NOT_LEADER, TIMED_OUT, NOT_AUTHORIZED, DISCONNECT, OUT_OF_RANGE = 6, 7, 29, -195, 1


@pytest.fixture
def mock_kafka(topic):
    """librdkafka's mock cluster, which fails requests on demand."""
    library, pointer = ctypes.CDLL("librdkafka.so.1"), ctypes.c_void_p
    library.rd_kafka_new.restype = library.rd_kafka_mock_cluster_new.restype = pointer
    library.rd_kafka_mock_cluster_bootstraps.restype = ctypes.c_char_p
    handle = pointer(library.rd_kafka_new(0, None, None, 0))
    cluster = pointer(library.rd_kafka_mock_cluster_new(handle, 1))
    library.rd_kafka_mock_topic_create(cluster, topic.encode(), 1, 1)
    port = int(library.rd_kafka_mock_cluster_bootstraps(cluster).split(b":")[1])
    peer = KafkaPeer(types.SimpleNamespace(port=port, url=f"kafka://127.0.0.1:{port}"))
    peer.fail = lambda request, *errors: library.rd_kafka_mock_push_request_errors_array(
        cluster, request, ctypes.c_size_t(len(errors)), (ctypes.c_int * len(errors))(*errors)
    )
    yield peer
    library.rd_kafka_mock_cluster_destroy(cluster)
    library.rd_kafka_destroy(handle)


def test_kafka_errors_that_pass_are_retried(headwater, mock_kafka, topic):
    file = headwater.write("rows.jsonl", json_lines(counting(0, 100)))
    mock_kafka.fail(PRODUCE, NOT_LEADER, TIMED_OUT, DISCONNECT)
    headwater(*run(headwater, ECHO, file, "--output", mock_kafka.url(topic)))
    mock_kafka.fail(FETCH, NOT_LEADER, TIMED_OUT, DISCONNECT)
    fields = ("--field", "ts=time", "--field", "meter=row.meter", "--stop-at-end")
    results = headwater.objects(*run(headwater, ECHO, mock_kafka.url(topic), *fields))
    assert [result["row"]["meter"] for result in results] == list(range(100))


def test_kafka_errors_that_lose_rows_end_the_run(headwater, mock_kafka, topic):
    file = headwater.write("rows.jsonl", json_lines(counting(0, 1)))
    mock_kafka.fail(PRODUCE, NOT_AUTHORIZED)
    command = run(headwater, ECHO, file, "--output", mock_kafka.url(topic))
    assert "authorization failed" in headwater(*command, status=1).stderr
    mock_kafka.publish(topic, counting(0, 1))
    mock_kafka.fail(FETCH, OUT_OF_RANGE)
    said = headwater(*run(headwater, ECHO, mock_kafka.url(topic)), status=1).stderr
    assert "partition 0 cannot be read from offset 0" in said
