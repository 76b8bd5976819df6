"""Ways to start the command and follow it."""

import json
import signal


def run(headwater, sql, source, *flags):
    return ("run", headwater.write("query.sql", sql), "--input", f"readings={source}", *flags)


def start(headwater, *arguments):
    return headwater.start(*arguments, "--format", "jsonl")


def await_words(process, words):
    said = ""
    while words not in said:
        line = process.stderr.readline()
        assert line, f"it never said {words!r}, only {said!r}"
        said += line
    return said


def take(process, count):
    lines = [process.stdout.readline() for _ in range(count)]
    assert all(lines), process.stderr.read()
    return [json.loads(line) for line in lines]


def finish(process, status=0):
    """Returns the objects that it had yet to print."""
    rest = [json.loads(line) for line in process.stdout]
    assert process.wait() == status, process.stderr.read()
    return rest


def interrupt(process):
    process.send_signal(signal.SIGTERM)
    return finish(process, -signal.SIGTERM)


def causes(results):
    return [each["id"] for result in results for each in result["inputs"]]


def meters(results):
    return [result["row"]["meter"] for result in results]


def follow(headwater, bus, topic, sql, *flags):
    """Makes the topic, and starts a run that will get whatever is published next."""
    bus.create(topic)
    process = start(headwater, *run(headwater, sql, bus.url(topic), *flags))
    if bus.server.scheme == "mqtt":
        await_words(process, "subscribed")
    return process
