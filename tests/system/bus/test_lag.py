"""What --metrics says of a bus."""

from following import await_words, run, start, take
from scraping import ANY_PORT, Metrics
from workload import ECHO, counting


def test_lag_is_the_messages_that_are_yet_to_be_read(headwater, log, topic):
    log.create(topic)
    log.publish(topic, counting(0, 5000))
    # With nobody reading its results, the run stops part of the way.
    flags = ("--batch-rows", "10", *ANY_PORT)
    process = start(headwater, *run(headwater, ECHO, log.url(topic), *flags))
    metrics = Metrics(process)
    unread = 5000
    while not (scrape := metrics.scrape())("rows_in_total", stream="readings"):
        unread -= len(take(process, 10))
    assert scrape("bus_lag_messages", stream="readings", partition="0") > 0
    assert scrape("bus_lag_messages") + scrape("rows_in_total", stream="readings") == 5000
    take(process, unread)
    assert metrics.until(lambda scrape: scrape("results_total") == 5000)("bus_lag_messages") == 0


def test_a_run_without_its_bus_is_not_healthy(headwater, bus, topic):
    bus.create(topic)
    process = start(headwater, *run(headwater, ECHO, bus.url(topic), *ANY_PORT))
    metrics = Metrics(process)
    scrape = metrics.until(lambda scrape: scrape("healthy"))
    assert scrape("bus_lag_messages") == (None if bus.server.scheme == "mqtt" else 0)
    bus.server.stop()
    try:
        await_words(process, "lost the connection")
        metrics.until(lambda scrape: scrape("bus_connected") == 0)
        assert metrics.health() == (503, "no connection to the bus of readings")
    finally:
        bus.server.start()
    assert metrics.until(lambda scrape: scrape("healthy"))("bus_connected") == 1
