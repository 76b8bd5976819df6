"""Results written to files, and outputs that nobody reads."""

import fcntl
import json
import os
import signal
import socket
import stat
import struct
import subprocess
import termios
import time

import pytest

RUN = ("run", "q.sql", "--input", "t.csv")
TABLE = "CREATE TABLE t (ts TIMESTAMP, s TEXT) WITH (event_time = 'ts');"
VIEWS = "CREATE VIEW a AS SELECT s FROM t; CREATE VIEW b AS SELECT s FROM t WHERE s = 'none';"


@pytest.fixture(autouse=True)
def query(headwater):
    headwater.write("q.sql", TABLE + VIEWS)
    headwater.write("t.csv", 'ts,s\n1,x\n2,"=two\nlines"\n')


@pytest.mark.parametrize("provenance", ["off", "backward"])
def test_a_file_has_what_its_format_prints(headwater, provenance):
    run = (*RUN, "--provenance", provenance)
    headwater.write("a.csv", "old\n" * 100)
    files = [("a", "a.csv", "csv"), ("A", "a.JSONL", "jsonl"), ("b", "b=1.csv", "csv")]
    done = headwater(*run, *(f"--output={view}={name}" for view, name, _ in files))
    assert done.stdout == headwater(*run).stdout
    for view, name, form in files:
        printed = headwater(*run, "--view", view, "--format", form).stdout
        assert printed and (headwater.folder / name).read_text() == printed
    assert stat.S_IMODE((headwater.folder / "a.JSONL").stat().st_mode) == 0o600


def test_a_stream_gets_json_lines(headwater):
    printed = headwater(*RUN, "--print", "none", "--output", "a=/dev/stdout").stdout
    assert [json.loads(line)["id"] for line in printed.splitlines()] == ["a:1", "a:2"]


@pytest.mark.parametrize(
    ("flags", "status", "reason"),
    [
        ("--output new.csv", 2, "a file holds one of a, b"),
        ("--output t=new.csv", 2, "the outputs are a, b"),
        ("--output a=new.parquet", 2, "must end in .csv or .jsonl"),
        ("--output a=-", 2, "/dev/stdout"),
        ("--output a=./t.csv", 2, "would overwrite t.csv"),
        ("--output a=new.csv --output b=./new.csv", 2, "written twice"),
        ("--output a=old.jsonl --rejects old.jsonl", 2, "written twice"),
        ("--output a=old.jsonl --output b=no/new.csv", 1, "cannot create no/new.csv"),
        ("--output a=/dev/full", 1, "No space left"),
    ],
)
def test_an_output_that_cannot_work_alters_nothing(headwater, flags, status, reason):
    headwater.write("old.jsonl", "old\n")
    before = {path: path.read_bytes() for path in headwater.folder.iterdir()}
    assert reason in headwater(*RUN, *flags.split(), status=status).stderr
    assert {path: path.read_bytes() for path in headwater.folder.iterdir()} == before


def wait_until_stalled(descriptor):
    """Until bytes wait to be read, and no more are coming."""
    deadline, before = time.monotonic() + 60, 0
    while time.monotonic() < deadline:
        time.sleep(0.1)
        (waiting,) = struct.unpack("i", fcntl.ioctl(descriptor, termios.FIONREAD, b"    "))
        if waiting == before > 0:
            return
        before = waiting
    raise AssertionError("the output never filled")


@pytest.mark.parametrize(
    "kind", ["stdout", "stdout and stderr", "socket", "non-blocking", "output", "rejects", "tail"]
)
def test_sigterm_ends_a_command_whose_output_is_stalled(headwater, kind):
    headwater.write("t.csv", "ts,s\n" + "1,x\n" * 20000 + "0,late\n" * 20000 * (kind == "rejects"))
    reading, writing = os.pipe()
    if kind == "socket":
        reading, writing = (end.detach() for end in socket.socketpair())
    os.set_blocking(writing, kind != "non-blocking")
    command, pipes = RUN, {"stdout": writing}
    if kind == "stdout and stderr":
        pipes["stderr"] = writing
    elif kind == "tail":
        headwater(*RUN, "--journal", "j", "--print", "none")
        command = ("tail", "j")
    elif kind in ("output", "rejects"):
        os.mkfifo(headwater.folder / "fifo")
        reading = os.open(headwater.folder / "fifo", os.O_RDONLY | os.O_NONBLOCK)
        command += ("--output=a=fifo" if kind == "output" else "--rejects=fifo",)
        pipes = {"stdout": subprocess.DEVNULL}
    process = headwater.start(*command, **pipes)
    wait_until_stalled(reading)
    process.terminate()
    assert process.wait(30) == -signal.SIGTERM
    assert process.stderr is None or "is not being read" in process.stderr.read()


def test_results_that_a_stalled_output_did_not_take_come_after_resuming(headwater):
    headwater.write("t.csv", "ts,s\n" + "1,x\n" * 20000)
    flags = ("--journal", "j", "--resume", "--output", "a=a.jsonl")
    process = headwater.start(*RUN, *flags, "--format", "jsonl")
    wait_until_stalled(process.stdout)
    process.terminate()
    assert process.wait(30) == -signal.SIGTERM
    printed = [json.loads(line) for line in process.stdout if line.endswith("\n")]
    ids = [f"a:{number}" for number in range(1, 20001)]
    assert {each["id"] for each in printed + headwater.objects(*RUN, *flags)} == set(ids)
    written = (headwater.folder / "a.jsonl").read_text().splitlines()
    assert [json.loads(line)["id"] for line in written] == ids
