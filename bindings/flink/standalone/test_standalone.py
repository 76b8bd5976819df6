"""A job on a real cluster, switched on by configuration alone. `./dev test flink` runs these."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from flink_cluster import Cluster, Collector, wait_for

CHECKOUT = Path(__file__).resolve().parents[3]
BUILD = CHECKOUT / "build"
JOBS = BUILD / "flink" / "tests-2.2" / "jobs.jar"
MAIN = "headwater.jobs.EventSums"


def headwater(*arguments):
    command = [BUILD / "headwater", *arguments, "--format", "jsonl"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return [json.loads(line) for line in done.stdout.splitlines()]


def assert_each_event_is_summed_once(journal, count):
    events = headwater("tail", journal)
    assert {event["event"] for event in events} == {"stream", "input", "result", "expired", "end"}
    live, summed = {}, []
    for event in events:
        if event["event"] == "input":
            live[event["id"]] = event["row"]["id"]
        elif event["event"] == "expired":
            del live[event["id"]]
        elif event["event"] == "result":
            truth = sorted(map(int, event["row"]["inputs"].split(",")))
            assert sorted(live[cited] for cited in event["inputs"]) == truth
            assert event["row"]["_ancestry"] == "exact"
            summed += truth
    assert sorted(summed) == list(range(count))


@pytest.fixture
def collector(tmp_path):
    with Collector(BUILD / "headwater", tmp_path / "journal", tmp_path / "said") as running:
        yield running


@pytest.fixture
def cluster(tmp_path, collector):
    settings = {
        "execution.job-listeners": "headwater.flink.Headwater",
        "headwater.collector": collector.endpoint,
        "execution.checkpointing.interval": "200ms",
        "execution.checkpointing.dir": (tmp_path / "checkpoints").as_uri(),
        "parallelism.default": "2",
        "heartbeat.interval": "500",
        "restart-strategy.type": "fixed-delay",
        "restart-strategy.fixed-delay.attempts": "20",
    }
    home = Path(os.environ["FLINK_HOME"])
    with Cluster(home, [BUILD / "headwater-flink.jar"], tmp_path, settings) as made:
        yield made


def test_kills_of_a_task_manager_and_of_the_collector(cluster, collector):
    def await_more_results():
        before = len(headwater("results", collector.journal))
        wait_for("results", lambda: len(headwater("results", collector.journal)) > before)
        assert set(cluster.job_states().values()) == {"RUNNING"}

    task_manager = cluster.start_session()
    assert cluster.flink("run", "--detached", "-c", MAIN, JOBS, "5000") == 0
    await_more_results()
    collector.process.kill()
    collector.process.wait()
    collector.start()
    await_more_results()
    task_manager.kill()
    cluster.start("taskmanager")
    wait_for("the job's end", lambda: set(cluster.job_states().values()) == {"FINISHED"})

    (job,) = cluster.job_states()
    assert cluster.get(f"jobs/{job}/checkpoints")["counts"]["restored"] >= 1
    assert_each_event_is_summed_once(collector.journal, 5000)


def test_application_mode(cluster, collector):
    application = cluster.start("standalone-job", "--job-classname", MAIN, "--jars", JOBS.as_uri())
    cluster.start("taskmanager")
    wait_for("the application's end", lambda: application.poll() is not None)
    assert application.returncode == 0, cluster.problems()
    assert_each_event_is_summed_once(collector.journal, 200)


def test_flink_run(tmp_path):
    command = [CHECKOUT / "dev", "flink-run", JOBS, MAIN, "a journal", "300"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert re.search(r"sums +exact +output \(id, key, time, amount, inputs\)", done.stderr)
    assert "no checkpoints" in done.stderr
    assert_each_event_is_summed_once(tmp_path / "a journal", 300)


def test_the_collector_listens_beyond_loopback_only_with_keys(tmp_path):
    command = [BUILD / "headwater", "collect", tmp_path / "journal", "tcp://0.0.0.0:*"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    assert done.returncode == 2
    assert "reaches beyond this machine" in done.stderr
    assert not (tmp_path / "journal").exists()
