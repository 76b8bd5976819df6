"""Where reading starts and stops."""

import datetime
import time

import pytest
from following import await_words, finish, interrupt, meters, run, start, take
from peers import until
from workload import ECHO, counting


def now():
    """A time that is after all messages so far, and before all later ones."""
    time.sleep(0.02)
    moment = datetime.datetime.now(datetime.UTC).isoformat()
    time.sleep(0.02)
    return moment


def read(headwater, log, topic, *flags):
    return meters(headwater.objects(*run(headwater, ECHO, log.url(topic), *flags)))


def test_starts_and_stops_at_offsets_and_times(headwater, log, topic):
    log.create(topic)
    times = [now()]
    for first in (0, 2, 4):
        log.publish(topic, counting(first, first + 2))
        times.append(now())
    for where, first in {
        "oldest": 0,
        "newest": 6,
        f"readings={log.first_number + 3}": 3,
        "1960-01-01": 0,
        times[1]: 2,
        times[3]: 6,
    }.items():
        found = read(headwater, log, topic, "--start-at", where, "--stop-at-end")
        assert found == list(range(first, 6)), where
    assert read(headwater, log, topic, "--start-at", times[1], "--stop-at", times[2]) == [2, 3]
    assert read(headwater, log, topic, "--stop-at", times[3]) == list(range(6))
    command = run(headwater, ECHO, log.url(topic), "--start-at", "99")
    assert "99 is past the end" in headwater(*command, status=1).stderr


def test_a_resumed_run_does_not_start_at_the_newest_again(headwater, log, topic):
    log.create(topic)
    log.publish(topic, counting(0, 2))
    flags = ("--start-at", "newest", "--journal", "j", "--resume")
    first = start(headwater, *run(headwater, ECHO, log.url(topic), *flags))
    until((headwater.folder / "j/checkpoint").exists)
    first.kill()
    first.wait()
    log.publish(topic, counting(2, 4))
    assert read(headwater, log, topic, *flags, "--stop-at-end") == [2, 3]


def test_a_topic_that_is_kept_open_is_read_on(headwater, log, topic):
    log.create(topic)
    log.publish(topic, counting(0, 2))
    between = now()
    log.publish(topic, counting(2, 4))
    flags = ("--journal", "j", "--resume", "--keep-open")
    command = run(headwater, ECHO, log.url(topic), *flags)
    assert "needs --stop-at-end" in headwater(*command, status=2).stderr
    assert read(headwater, log, topic, *flags, "--stop-at", between) == [0, 1]
    assert read(headwater, log, topic, *flags, "--stop-at-end") == [2, 3]
    log.publish(topic, counting(4, 6))
    assert read(headwater, log, topic, *flags, "--stop-at-end") == [4, 5]


def test_it_waits_for_a_stop_that_is_yet_to_come(headwater, log, topic):
    log.create(topic)
    stop = datetime.datetime.now(datetime.UTC) + datetime.timedelta(hours=1)
    process = start(headwater, *run(headwater, ECHO, log.url(topic), "--stop-at", stop.isoformat()))
    for n in range(2):
        log.publish(topic, counting(n, n + 1))
        assert meters(take(process, 1)) == [n]
    interrupt(process)


def test_each_kafka_partition_may_have_its_own_start(headwater, kafka, topic):
    kafka.create(topic, partitions=3)
    for partition in range(3):
        kafka.publish(topic, counting(10 * partition, 10 * partition + 2), partition)
    found = read(headwater, kafka, topic, "--start-at", "0:1,2:2", "--stop-at-end")
    assert sorted(found) == [1, 10, 11]
    command = run(headwater, ECHO, kafka.url(topic), "--start-at", "3:0")
    assert "names partition 3, but the last is 2" in headwater(*command, status=1).stderr


def test_the_newest_of_mqtt_is_after_its_retained_messages(headwater, mqtt, topic):
    mqtt.publish(topic, counting(0, 1), retain=True)
    process = start(headwater, *run(headwater, ECHO, mqtt.url(topic), "--start-at", "newest"))
    await_words(process, "subscribed")
    mqtt.publish(topic, counting(1, 2))
    assert meters(take(process, 1)) == [1]
    finish(start(headwater, *run(headwater, ECHO, mqtt.url(topic), "--start-at", "5")), status=2)


@pytest.mark.parametrize(
    "flags, words",
    [
        (["--start-at", "yesterday"], "must be oldest, newest"),
        (["--start-at", "0:1,0:2"], "must be oldest, newest"),
        (["--start-at", "1,"], "must be oldest, newest"),
        (["--start-at", "2999-01-01"], "is in the future"),
        (["--start-at", "other=1"], "there is no table other"),
        (["--stop-at", "5"], "is not a time"),
        (["--start-at", "2024-01-02", "--stop-at", "2024-01-01"], "must be earlier"),
        (["--group", "g"], "requires --journal"),
    ],
)
def test_a_range_that_cannot_be_is_refused(headwater, nobody, flags, words):
    command = run(headwater, ECHO, f"kafka://{nobody}/t", *flags)
    assert words in headwater(*command, status=2).stderr


def test_a_file_has_no_start(headwater):
    command = run(headwater, ECHO, headwater.write("rows.jsonl", ""), "--start-at", "newest")
    assert "are for topics" in headwater(*command, status=2).stderr
