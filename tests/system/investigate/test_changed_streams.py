"""A journal in which names are declared twice. changed_run.hpp says what it holds."""

import json
import os
import re
import sqlite3
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def changed(headwater):
    built = Path(headwater.program).parent / "tests/system/changed_journal"
    subprocess.run([os.environ.get("CHANGED_JOURNAL", built), headwater.folder / "j"], check=True)


def test_each_row_has_its_own_columns(headwater):
    rows = [result["row"] for result in headwater.objects("results", "j", "--view", "v")]
    assert rows[1:3] == [{"n": 1, "x": 30}, {"x": 50, "z": -2, "n": "007"}]
    (why,) = headwater.objects("why", "j", "v:3")
    assert {row["id"]: row["row"] for row in why["inputs"]} == {
        "t:3": {"x": 30},
        "t:2": {"y": -2, "x": 20},
    }
    text = headwater("impact", "j", "t:2").stdout
    assert "y=-2 x=20" in text
    assert "t:2 caused 2 results" in text


def test_csv_has_one_header_with_every_column(headwater):
    def lines(*arguments):
        printed = headwater(*arguments, "--format", "csv").stdout
        return re.sub(r"1970\S*?Z", "T", printed).splitlines()

    assert lines("results", "j", "--view", "v") == [
        "result_id,result_time,n,x,z,n_",
        "v:1,T,2,30,,",
        "v:2,T,1,30,,",
        "v:3,T,,50,-2,007",
        "v:4,T,,50,-5,007",
    ]
    assert lines("results", "j", "--view", "v", "--why")[:4] == [
        "result_id,result_time,n,x,z,n_,result_inputs",
        "v:1,T,2,30,,,t:1 t:2",
        "v:2,T,1,30,,,t:3",
        "v:3,T,,50,-2,007,t:3 t:2",
    ]
    later = lines("results", "j", "--view", "v", "--from", "1970-01-01T00:00:03Z")
    assert later[0] == "result_id,result_time,x,z,n"
    assert "one view" in headwater("results", "j", "--format", "csv", status=2).stderr


def test_sqlite_has_one_table_for_a_name(headwater):
    headwater("export", "j", "--format", "sqlite", "-o", "g.db")
    select = sqlite3.connect(headwater.folder / "g.db").execute
    assert select("SELECT _id, x, y FROM t ORDER BY 1").fetchall() == [
        ("t:1", 10, None),
        ("t:2", 20, -2),
        ("t:3", 30, None),
        ("t:5", 50, -5),
    ]
    assert select("SELECT _id, n, x, z, n_ FROM v ORDER BY 1").fetchall()[1:3] == [
        ("v:2", 1, 30, None, None),
        ("v:3", None, 50, -2, "007"),
    ]
    assert select("SELECT result FROM causes WHERE input = 't:2'").fetchall() == [
        ("v:1",),
        ("v:3",),
    ]


def test_an_input_has_one_node(headwater):
    dot = headwater("export", "j", "--format", "dot").stdout
    assert dot.count('"t:2" [') == 1
    assert dot.count('"t:2" ->') == 2
    prov = headwater("export", "j", "--format", "prov").stdout
    assert prov.count('"prov:label":"t:2"') == 1
    assert json.loads(prov)["entity"]["run:v%3A3"]["column:n"] == "007"


def test_the_page_has_each_version_of_a_stream(headwater):
    headwater("view", "j", "-o", "page.html")
    page = (headwater.folder / "page.html").read_text("utf-8")
    data = json.loads(re.search(r'id="data"[^>]*>(.*?)</script>', page, re.DOTALL)[1])

    def described(row):
        stream = data["streams"][row[0]]
        names = [column["name"] for column in stream["columns"]]
        return stream["name"] + row[1], dict(zip(names, row[2], strict=True))

    inputs = [described(row) for row in data["inputs"]]
    assert ("t:2", {"x": "20"}) in inputs
    assert ("t:2", {"y": "-2", "x": "20"}) in inputs
    assert {inputs[place][0] for place in data["live"]} == {"t:2", "t:3", "t:5"}
    assert described(data["results"][3][0]) == ("v:3", {"x": "50", "z": "-2", "n": "007"})
