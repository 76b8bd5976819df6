"""The console's JSON API, held against the commands that answer the same questions."""

import json
import shutil
from pathlib import Path

from console import Console, eventually
from searches import ALERTS, ROWS, SEARCHES

GOLDEN = Path(__file__).parents[2] / "compat"


def ids(rows):
    return [row["id"] for row in rows]


def test_answers_are_those_of_the_commands(headwater, night):
    before = {file: file.read_bytes() for file in (headwater.folder / "j").iterdir()}
    listed = headwater.objects("results", "j")
    assert sorted(night.pages("results", "results", limit=1), key=str) == sorted(listed, key=str)
    assert night.ask("why", id="blackouts:2") == headwater.objects("why", "j", "blackouts:2")[0]
    summary = headwater.objects("why", "j", "peaks:1", "--summary")[0]
    assert summary["deciding"] and night.ask("summary", id="peaks:1") == summary

    caused = ids(headwater.objects("impact", "j", "readings", "--where", "firmware = '4.2'"))
    impact = night.ask("impact", table="readings", where="firmware = '4.2'", limit=1)
    assert (impact["count"], ids(impact["results"])) == (len(caused), caused[:1])
    impact = night.ask("impact", id="readings:33")
    assert ids(impact["results"]) == ids(headwater.objects("impact", "j", "readings:33"))
    assert (impact["input"]["row"]["meter"], impact["live"]) == (1, False)

    condition = "street = 'Quay Road' AND hour = '2024-03-01 02:00'"
    findings = night.ask("why-not", view="blackouts", condition=condition)["findings"]
    for row in (row for finding in findings for row in finding["rows"]):
        assert row.pop("input_count") == len(row["inputs"])
    assert findings and findings == headwater.objects("why-not", "j", "blackouts", condition)

    sql = night.ask("query")["sql"].replace(">= 3", ">= 2").replace("> 150", "> 5000")
    differences = headwater.objects("what-if", "j", headwater.write("new.sql", sql))
    answer = night.ask("what-if", sql=sql)
    same = ("change", "id", "time", "row", "inputs")
    assert [[each[name] for name in same] for each in answer["differences"]] == [
        [each[name] for name in same] for each in differences
    ]
    assert answer["added"] > 0 < answer["removed"] == len(differences) - answer["added"]
    assert before == {file: file.read_bytes() for file in (headwater.folder / "j").iterdir()}


def test_the_query_and_the_other_rows(night):
    readings, idle, blackouts, peaks = night.ask("query")["streams"]
    assert (idle["reads"], blackouts["reads"], blackouts["window"]) == (
        ["readings"],
        ["idle"],
        3600,
    )
    assert idle["sql"].startswith("-- Meters") and idle["sql"].endswith("sum(wh) = 0;")
    assert readings["columns"][4] == {"name": "wh", "type": "BIGINT"}
    test = {"table": "readings", "column": "wh", "expression": "max(wh) > 150"}
    assert test | {"threshold": 150, "of_sum": False} in peaks["tested"]

    hour = {"table": "readings", "column": "meter", "start": "2024-03-01", "to": "2024-03-01 01:00"}
    sample = night.ask("sample", **hour)
    assert sorted(sample["values"]) == sorted([*range(1, 9)] * 2) and sample["total"] == 16
    assert len(night.ask("sample", limit=5, **hour)["times"]) == 5


def test_the_server_searches_as_the_page_does(headwater, record):
    record(ALERTS, ROWS + "7,1,ÉGLISE Saint-Éloi,1\n")
    console = Console(headwater)
    others = {"meter=": [7, 6, 5, 4, 3, 2, 1], "église": [7], "saint-él": [7], "glise": []}
    for text, numbers in (SEARCHES | others).items():
        assert ids(console.ask("results", q=text)["results"]) == [f"alerts:{n}" for n in numbers], (
            text
        )
        assert sum(mark["count"] for mark in console.ask("timeline", q=text)["marks"]) == len(
            numbers
        )


def test_a_large_journal_is_searched_whole_and_in_order(large):
    console = large.console()
    first = console.ask("results", limit=150)
    second = console.ask("results", limit=150, next=first["next"])
    newest = [f"copies:{large.rows - n}" for n in range(300)]
    assert ids(first["results"] + second["results"]) == newest
    assert ids(console.pages("results", "results", q="meter=-1")) == ["copies:1"]
    sevens = ids(console.pages("results", "results", q="meter=7", limit=200))
    assert sevens == [f"copies:{n + 1}" for n in range(7, large.rows, 1000)][::-1]
    assert sum(mark["count"] for mark in console.pages("timeline", "marks")) == large.rows
    second_100 = {"start": "2023-11-14T22:15:00Z", "to": "2023-11-14T22:15:01Z"}
    (mark,) = console.pages("timeline", "marks", **second_100)
    assert (mark["count"], mark["first"]["id"]) == (100, "copies:10001")


def test_results_of_one_time_and_several_views_are_paged(headwater, record):
    sql = ALERTS + "CREATE VIEW notes AS SELECT repeat(street, 200) AS note FROM readings;"
    listed = record(sql, "ts,meter,street,kwh\n" + "".join(f"5,{n},é,0\n" for n in range(50)))
    found = Console(headwater).pages("results", "results", limit=7)
    assert sorted(ids(found)) == sorted(ids(listed)) and len(found) == 100
    assert found[0]["row"] == {"note": "é" * 100 + "…"}


def test_a_window_counts_from_its_start_if_asked(night):
    early = {"start": "2024-03-01T00:10:00Z", "to": "2024-03-01T00:20:00Z"}
    assert night.ask("results", **early)["results"] == []
    assert ids(night.ask("results", overlapping="true", **early)["results"]) == [
        "peaks:1",
        "blackouts:1",
    ]


def test_it_says_when_retention_has_deleted_results(headwater, record):
    headwater.write("q.sql", ALERTS)
    rows = "".join(f"{n},{n % 7},{hash(str(n))}{hash(str(-n))},0\n" for n in range(150_000))
    headwater.write("in.csv", "ts,meter,street,kwh\n" + rows)
    flags = ("--journal", "j", "--retain-size", "1MiB", "--print", "none")
    headwater("run", "q.sql", "--input", "in.csv", *flags)
    console = Console(headwater)
    assert console.ask("run")["partial"] and console.ask("run")["results"] < 150_000
    assert console.ask("impact", table="readings", where="meter = 1")["partial"]
    assert "Retention" in headwater("impact", "j", "readings", "--where", "meter = 9").stderr
    record()
    assert not console.ask("run")["partial"]


def test_a_run_is_followed(headwater, writer):
    console = Console(headwater)
    eventually(lambda: console.ask("run")["streams"][0]["rows_in"], 25)
    run = console.ask("run")
    table = run["streams"][0]
    assert (run["state"], table["watermark"]) == ("writing", "1970-01-01T05:30:00Z")
    assert table["lagging_partition"] == 0 and run["live_inputs"] > 0
    assert console.ask("live", id="peaks:5")["live"] == [f"readings:{n}" for n in range(17, 21)]
    writer.stdin.close()
    writer.wait()
    assert console.ask("live", id="peaks:5")["live"] == []
    later = console.ask("run")
    assert later["state"] == "ended" and later["results"] > run["results"]
    assert all(stream["has_ended"] for stream in later["streams"])


def test_it_may_start_before_the_run_and_tells_runs_apart(headwater, record):
    assert "not a directory" in headwater("console", "j", status=1).stderr
    (headwater.folder / "j").mkdir()
    console = Console(headwater)
    assert "there is no journal" in console.ask("run", status=404)["error"]
    record()
    first = console.ask("run")["run"]
    record(ALERTS, ROWS)
    assert console.ask("run")["runs"][0]["run"] == first != console.ask("run")["run"]
    assert ids(console.ask("results", limit=1)["results"]) == ["alerts:6"]
    assert console.ask("why", id="spikes:1", run=first[:8])["row"]["wh"] == 5000


def test_a_journal_without_sql_gets_its_graph_from_its_results(headwater):
    shutil.copytree(GOLDEN / "0.1" / "stopped" / "journal", headwater.folder / "j")
    console = Console(headwater)
    (result, *_) = headwater.objects("results", "j", "--why")
    query = console.ask("query")
    reads = {stream["name"]: stream["reads"] for stream in query["streams"]}
    assert query["sql"] is None and reads[result["id"].split(":")[0]] != []
    run = console.ask("run")
    assert (run["state"], run["figures_at"], run["streams"][0]["rows_in"]) == (
        "stopped",
        None,
        None,
    )
    assert "has neither" in console.ask("why-not", view="a", condition="b", status=404)["error"]


def test_damage_is_reported_beside_what_remains(headwater, record):
    record(
        ALERTS,
        "ts,meter,street,kwh\n" + "".join(f"{n},{n},{hash(str(n))},0\n" for n in range(40_000)),
    )
    (segment,) = (headwater.folder / "j").glob("*.segment")
    with segment.open("r+b") as file:
        file.seek(segment.stat().st_size // 2)
        file.write(b"\xff" * 64)
    answer = Console(headwater).ask("timeline")
    assert 0 < sum(mark["count"] for mark in answer["marks"]) <= 40_000
    assert "may be lost" in answer["losses"][0]


def test_bad_requests_name_their_cause(night):
    for name, parameters, status, cause in [
        ("why", {}, 400, "`id` is needed"),
        ("why", {"id": "blackouts:99"}, 404, "the last is blackouts:3"),
        ("why", {"id": 'a\0"b\\ \udcff'.encode(errors="surrogateescape")}, 400, "UTF-8"),
        ("results", {"limit": "1000"}, 400, "from 1 to 200"),
        ("results", {"start": "yesterday"}, 400, "must be a time"),
        ("results", {"view": "idle"}, 404, "idle"),
        ("results", {"next": "x"}, 400, "earlier answer"),
        ("results", {"q": "a " * 17}, 400, "16 terms"),
        ("timeline", {"next": "x"}, 400, "earlier answer"),
        ("run", {"run": "zz"}, 404, "has no run zz"),
        ("sample", {"table": "readings", "column": "street"}, 404, "no column of numbers"),
        ("why-not", {"view": "blackouts", "condition": "colour = 3"}, 400, "colour"),
        ("what-if", {"sql": "SELEC 1"}, 400, "line 1"),
        ("what-if", {}, 405, "takes POST"),
        ("jobs/7", {}, 404, "no such job"),
        ("nothing", {}, 404, "nothing at this path"),
    ]:
        assert cause in night.ask(name, status=status, **parameters)["error"], name
    assert json.loads(night.send("PUT", "/api/run").text) == {"error": "/api/run takes GET"}
