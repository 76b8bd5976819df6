"""Runs that read a bus, and are killed and resumed."""

import signal
import time

import pytest
from following import await_words, causes, finish, interrupt, meters, run, start, take
from peers import until
from restart.kill_trial import trial
from workload import BLACKOUTS, ECHO, counting, readings


def test_kills_at_random_moments_change_nothing(headwater, log, topic):
    rows = readings(60)
    if log.server.scheme == "kafka":
        log.create(topic, partitions=2)
        log.publish(topic, rows[::2], 0)
        log.publish(topic, rows[1::2], 1)
    else:
        log.create(topic)
        log.publish(topic, rows)
    query = str(headwater.folder / headwater.write("query.sql", BLACKOUTS))
    arguments = [query, "--input", log.url(topic), "--stop-at-end"]
    assert trial(headwater.program, arguments, kills=5, seed=1)["kills"] == 5


def test_rows_that_came_while_it_was_down_are_read(headwater, log, topic):
    log.create(topic)
    arguments = run(headwater, ECHO, log.url(topic), "--journal", "j", "--resume")
    first = start(headwater, *arguments)
    until((headwater.folder / "j/checkpoint").exists)
    first.kill()
    first.wait()
    taken = []
    for batch in (counting(0, 2), counting(2, 4)):
        log.publish(topic, batch)
        process = start(headwater, *arguments)
        taken += take(process, 2) + interrupt(process)
    assert causes(taken) == [f"readings:{log.first_number + n}" for n in range(4)]
    other = run(headwater, ECHO, log.url(topic + "x"), "--journal", "j", "--resume")
    log.create(topic + "x")
    assert "the inputs have changed" in headwater(*other, status=1).stderr


def test_mqtt_numbers_on_and_says_what_may_be_missing(headwater, mqtt, topic):
    arguments = run(headwater, ECHO, mqtt.url(topic), "--journal", "j", "--resume")
    taken = []
    for batch in (counting(0, 2), counting(5, 7)):
        process = start(headwater, *arguments)
        await_words(process, "subscribed")
        mqtt.publish(topic, batch)
        taken += take(process, 2) + interrupt(process)
    assert causes(taken) == [f"readings:{n}" for n in range(1, 5)]
    assert "00:00:01Z to 1970-01-01T00:00:05Z" in headwater("tail", "j", status=1).stdout


def test_mqtt_gives_a_retained_message_once(headwater, mqtt, topic):
    mqtt.publish(topic, counting(0, 1), retain=True)
    arguments = run(headwater, ECHO, mqtt.url(topic), "--journal", "j", "--resume")
    first = start(headwater, *arguments)
    assert meters(take(first, 1) + interrupt(first)) == [0]
    second = start(headwater, *arguments)
    await_words(second, "subscribed")
    mqtt.publish(topic, counting(1, 2), retain=True)
    assert meters(take(second, 1)) == [1]


def make_anew(log, topic, rows):
    log.delete(topic)
    log.create(topic)
    log.publish(topic, rows)


@pytest.mark.parametrize("count", [1, 3, 8])
def test_a_topic_that_was_made_anew_is_refused(headwater, log, topic, count):
    log.create(topic)
    log.publish(topic, counting(0, 3))
    arguments = run(headwater, ECHO, log.url(topic), "--journal", "j", "--resume")
    first = start(headwater, *arguments)
    take(first, 3)
    interrupt(first)
    make_anew(log, topic, counting(100, 100 + count))
    done = headwater(*arguments, "--stop-at-end", status=1)
    assert "made anew" in done.stderr and not done.stdout


@pytest.mark.parametrize("count", [0, 1, 9000])
def test_a_sorted_topic_resumes_unless_it_was_made_anew(headwater, log, topic, count):
    log.create(topic)
    log.publish(topic, counting(0, 9000)[::-1])
    flags = ("--sort", "readings", "--stop-at-end", "--journal", "j", "--resume", "--batch-rows=9")
    arguments = run(headwater, ECHO, log.url(topic), *flags)
    first = start(headwater, *arguments)
    results = take(first, 3) + interrupt(first)
    if count == 0:
        assert meters(results + headwater.objects(*arguments)) == list(range(9000))
        return
    make_anew(log, topic, counting(100, 100 + count))
    for _ in range(2):
        done = headwater(*arguments, status=1)
        assert "made anew" in done.stderr and not done.stdout


def test_a_topic_that_is_made_anew_under_a_run_ends_it(headwater, log, topic):
    log.create(topic)
    log.publish(topic, counting(0, 3))
    process = start(headwater, *run(headwater, ECHO, log.url(topic)))
    take(process, 3)
    process.send_signal(signal.SIGSTOP)
    make_anew(log, topic, counting(100, 108))
    time.sleep(3)  # a Kafka topic is checked when it has been out of sight for so long
    process.send_signal(signal.SIGCONT)
    assert finish(process, status=1) == []
    assert "made anew" in process.stderr.read()
