"""why, impact, results and runs."""

import shutil
from pathlib import Path

import pytest


def ids(objects):
    return [each["id"] for each in objects]


def test_answers_are_those_of_the_run(headwater, record):
    printed = record()
    assert headwater.objects("results", "j", "--why") == printed
    assert headwater.objects("why", "j", printed[3]["id"]) == [printed[3]]
    caused = [result for result in printed if "readings:10" in ids(result["inputs"])]
    assert sorted(ids(caused)) == ["peaks:3", "peaks:4", "spikes:1"]
    assert headwater.objects("impact", "j", "readings:10") == caused
    assert "3 results, and has expired" in headwater("impact", "j", "readings:10").stdout
    assert "has expired" in headwater("impact", "j", "readings:10", "--format", "jsonl").stderr


def test_results_are_filtered_from_a_time_up_to_another(headwater, record):
    record()
    hours = ("--from", "1970-01-01T02:00:00Z", "--to", "1970-01-01T03:59:59.999999Z")
    assert ids(headwater.objects("results", "j", *hours)) == ["spikes:1", "peaks:3"]
    assert headwater("results", "j", "--view", "spikes", "--format", "csv").stdout == (
        "result_id,result_time,meter,wh\nspikes:1,1970-01-01T02:00:00Z,1,5000\n"
    )
    assert "no results" in headwater("results", "j", "--from", "2000-01-01").stderr


def test_an_input_is_live_while_it_can_cause_more(headwater, writer):
    assert "is still live" in headwater("impact", "j", "readings:20").stdout
    assert "has expired" in headwater("impact", "j", "readings:1").stdout
    assert headwater.objects("runs", "j")[0]["state"] == "writing"
    writer.kill()
    writer.wait()
    assert "live when its run stopped" in headwater("impact", "j", "readings:20").stdout
    assert headwater.objects("runs", "j")[0]["state"] == "stopped"


def test_an_id_of_several_runs_needs_a_choice(headwater, record):
    record()
    record(rows="ts,meter,wh\n0,7,1\n")
    first, second = (run["run"] for run in headwater.objects("runs", "j"))
    for question in (("why", "j", "peaks:1"), ("impact", "j", "readings:1")):
        refusal = headwater(*question, status=2).stderr
        assert first in refusal and second in refusal and "--run" in refusal
    assert headwater.objects("why", "j", "peaks:1", "--run", second[:12])[0]["row"] == {"peak": 1}
    assert ids(headwater.objects("why", "j", "spikes:1")) == ["spikes:1"]
    assert first in headwater("export", "j", "spikes:1", "--format", "dot").stdout
    assert second in headwater("results", "j").stderr


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("why j peaks:99", 1, "the last is peaks:7"),
        ("why j peak:1", 1, "its outputs are: peaks, spikes"),
        ("why j totals:1", 1, "only steps"),
        ("why j readings:1", 1, "ask for their impact"),
        ("why j peaks", 2, "is not an id"),
        ("why j peaks:99999999999999999999", 2, "is not an id"),
        ("why j peaks:1 --run none", 1, "has no run none"),
        ("why elsewhere peaks:1", 1, "does not exist"),
        ("impact j peaks:1", 1, "ask why"),
        ("impact j readings:3", 1, "readings:3 has caused no result\n"),
        ("impact j readings.1:3", 1, "may not exist"),
        ("results j --from noon", 2, "is not a time"),
        ("results j --from 2001-01-01 --to 2000-01-01", 2, "earlier"),
        ("export j --format sqlite", 2, "needs a file"),
    ],
)
def test_what_cannot_be_answered_says_why(headwater, record, arguments, status, message):
    record()
    done = headwater(*arguments.split(), status=status)
    assert message in done.stderr
    assert done.stdout == ""


def test_damage_is_an_error_that_names_its_place(headwater, record):
    record()
    (segment,) = (headwater.folder / "j").glob("*.segment")
    with segment.open("r+b") as file:
        file.seek(segment.stat().st_size // 2)
        file.write(b"spoilt")
    assert segment.name in headwater("results", "j", "--why", status=1).stderr


def test_text_cannot_steer_a_terminal(headwater, awkward):
    for question in (("why", "j", "nodes:1"), ("impact", "j", awkward.table + ":5")):
        printed = headwater(*question).stdout
        assert "[2J" in printed and "\x1b" not in printed and "\x9b" not in printed


def test_golden_journals_can_be_questioned(headwater):
    segments = list((Path(__file__).parents[2] / "compat/golden/feed").rglob("*.segment"))
    assert segments
    for number, folder in enumerate({segment.parent for segment in segments}):
        copy = shutil.copytree(folder, headwater.folder / str(number))
        fed = [event for event in headwater.objects("tail", copy) if event["event"] == "result"]
        found = headwater.objects("results", copy, "--why")
        assert [ids(result["inputs"]) for result in found] == [result["inputs"] for result in fed]
