"""`collect --metrics`, with reports that stand in for those of a Flink job."""

import ctypes
import struct
import subprocess
from contextlib import contextmanager
from pathlib import Path

from scraping import ANY_PORT, PATIENCE, Metrics

SCHEMA = Path(__file__).parents[3] / "bindings/flink/collector/report.capnp"
ZMQ_REQ, ZMQ_RCVTIMEO = 3, 27
HELLO = """hello = (jobName = "job", operators = [1], sinks = [1], streams = [
  (id = 1, kind = 1, name = "rides"), (id = 2, kind = 3, name = "alerts")])"""


def capnp(verb, kind, data):
    command = ["capnp", verb, SCHEMA, kind]
    return subprocess.run(command, input=data, capture_output=True, check=True).stdout


@contextmanager
def reporter(endpoint):
    zmq = ctypes.CDLL("libzmq.so.5")
    zmq.zmq_ctx_new.restype = zmq.zmq_socket.restype = ctypes.c_void_p
    socket = ctypes.c_void_p(zmq.zmq_socket(ctypes.c_void_p(zmq.zmq_ctx_new()), ZMQ_REQ))
    patience = ctypes.byref(ctypes.c_int(PATIENCE * 1000))
    zmq.zmq_setsockopt(socket, ZMQ_RCVTIMEO, patience, ctypes.c_size_t(4))
    zmq.zmq_connect(socket, endpoint.encode())

    def report(body):
        text = f"(version = 1, operator = 1, submission = 7, parallelism = 1, {body})"
        request, reply = capnp("encode", "Report", text.encode()), ctypes.create_string_buffer(999)
        zmq.zmq_send(socket, request, ctypes.c_size_t(len(request)), 0)
        size = zmq.zmq_recv(socket, reply, ctypes.c_size_t(len(reply)), 0)
        assert b"stored" in capnp("decode", "Reply", reply.raw[:size])

    yield report
    zmq.zmq_close(socket)


def node(tag, body):
    return struct.pack("<I", len(body) << 3 | tag) + body


def result(*numbers):
    inputs = b"".join(node(1, struct.pack("<IqBB", 1, 0, 0, number)) for number in numbers)
    return node(2, struct.pack("<IIqQI", len(numbers), 2, 0, 0, 0) + inputs)


def test_the_figures_of_a_job(headwater):
    endpoint = f"ipc://{headwater.folder}/job"
    metrics = Metrics(headwater.start("collect", "j", endpoint, *ANY_PORT))
    assert metrics.until(lambda scrape: scrape("healthy"))("job_report_age_seconds") is None
    assert metrics.health() == (200, "waiting for a job")
    with reporter(endpoint) as report:
        report(HELLO)
        results = (result(1, 2) + result(2, 3)).hex()
        report(f'batch = (writer = 1, number = 1, output = 2, results = 0x"{results}")')
        report("commit = (writer = 1, through = 1, checkpoint = 1, output = 2)")
        scrape = metrics.until(lambda scrape: scrape("results_total", stream="alerts") == 2)
        assert scrape("rows_in_total", stream="rides") == scrape("live_inputs") == 3
        for name in ("held_bytes", "checkpoint_age_seconds", "job_report_age_seconds"):
            assert scrape(name) > 0
        assert metrics.health() == (200, "running")
        report("commit = (writer = 1, through = 1, confirmed = 1, output = 2, isFinished = true)")
    [segment] = headwater.folder.glob("j/*.segment")
    scrape = metrics.until(lambda scrape: scrape("job_report_age_seconds") is None)
    assert (scrape("live_inputs"), scrape("journal_bytes")) == (0, segment.stat().st_size)
