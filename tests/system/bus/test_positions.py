"""Inputs that report their position, and start from one."""

import os
import shutil

import pytest
from peers import until
from workload import counting


@pytest.fixture
def positions(headwater):
    """Runs positions.cpp, which finds the modules in a folder beside it as the command does."""
    (headwater.folder / "bindings").symlink_to(os.environ["BINDINGS"])
    headwater.program = shutil.copy(os.environ["POSITIONS"], headwater.folder)
    return headwater


def rows(done):
    return [tuple(map(int, line.split())) for line in done.stdout.splitlines()]


def test_goes_on_from_each_position_that_it_reports(positions, log, topic):
    log.create(topic)
    log.publish(topic, [*counting(0, 2), b"malformed", *counting(2, 3)])
    whole = rows(positions(log.url(topic)))
    assert whole == [(0, n, n + 1) for n in range(log.first_number, log.first_number + 4)]
    for done, (_, _, position) in enumerate(whole, 1):
        assert rows(positions(log.url(topic), str(position))) == whole[done:]
    assert "past the end" in positions(log.url(topic), str(whole[-1][2] + 1), status=1).stderr


def test_each_kafka_partition_has_a_position(positions, kafka, topic):
    kafka.create(topic, partitions=2)
    for partition in range(2):
        kafka.publish(topic, counting(0, 3), partition)
    assert rows(positions(kafka.url(topic), "2", "1")) == [(0, 2, 3), (1, 1, 2), (1, 2, 3)]


def test_a_position_that_kafka_no_longer_has_is_refused(positions, kafka, topic):
    kafka.create(topic, config={"retention.ms": "1"})
    kafka.publish(topic, counting(0, 3))
    until(lambda: not kafka.all(topic))
    said = positions(kafka.url(topic), "2", status=1).stderr
    assert "offset 2 is no longer kept; the oldest is 3" in said


def test_a_position_that_jetstream_no_longer_has_is_refused(positions, nats, topic):
    nats.create(topic, max_msgs=2)
    nats.publish(topic, counting(0, 4))
    assert rows(positions(nats.url(topic), "3")) == [(0, 3, 4), (0, 4, 5)]
    said = positions(nats.url(topic), "2", status=1).stderr
    assert "sequence number 2 is no longer kept; the oldest is 3" in said
