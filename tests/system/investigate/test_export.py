"""Each format is read back by a program that is not ours."""

import json
import sqlite3
import subprocess
from xml.etree import ElementTree

import pytest
from prov.model import ProvDerivation, ProvDocument, ProvEntity


def edges_of(results):
    """Each (child, parent), with steps named as an export names them."""
    edges = set()
    for result in results:
        steps = {step["id"]: f"{result['id']}/{step['id']}" for step in result["steps"]}
        for row in [result, *result["steps"]]:
            edges |= {tuple(steps.get(id, id) for id in (row["id"], p)) for p in row["parents"]}
    return edges


def graphviz(headwater, language):
    source = headwater("export", "j", "--format", "dot").stdout
    command = ["dot", "-T" + language]
    return subprocess.run(command, input=source, capture_output=True, text=True, check=True).stdout


def read_dot(headwater):
    graph = json.loads(graphviz(headwater, "dot_json"))
    names = [node["name"] for node in graph["objects"]]
    return names, [(names[edge["head"]], names[edge["tail"]]) for edge in graph["edges"]]


def provenance(headwater):
    text = headwater("export", "j", "--format", "prov").stdout
    return ProvDocument.deserialize(content=text, format="json")


def read_prov(headwater):
    document = provenance(headwater)
    names = {entity.identifier: entity.label for entity in document.get_records(ProvEntity)}
    derivations = document.get_records(ProvDerivation)
    return list(names.values()), [
        (names[each.args[0]], names[each.args[1]]) for each in derivations
    ]


def database(headwater, *choice):
    headwater("export", "j", *choice, "--format", "sqlite", "-o", "out.db")
    return sqlite3.connect(headwater.folder / "out.db")


def read_sqlite(headwater):
    query = database(headwater).execute
    return [id for (id,) in query("SELECT id FROM nodes")], list(query("SELECT * FROM parents"))


@pytest.mark.parametrize("read", [read_dot, read_prov, read_sqlite])
def test_the_graph_has_each_row_and_edge_once(headwater, record, read):
    expected = edges_of(record())
    nodes, edges = read(headwater)
    assert sorted(edges) == sorted(expected)
    assert sorted(nodes) == sorted({id for edge in expected for id in edge})


def test_prov_keeps_more_edges_than_it_holds_in_memory(headwater, record):
    results = record(rows="ts,meter,wh\n" + "".join(f"{n},1,1\n" for n in range(800)))
    assert sorted(read_prov(headwater)[1]) == sorted(edges_of(results))


def test_sqlite_answers_why_for_chosen_results(headwater, record):
    (peak,) = (result for result in record() if result["id"] == "peaks:3")
    query = database(headwater, "peaks:3", "spikes:1", "peaks:3").execute
    assert list(query("SELECT id FROM nodes WHERE kind = 'result'")) == [
        ("peaks:3",),
        ("spikes:1",),
    ]
    rows = query("SELECT _id, wh FROM causes JOIN readings ON input = _id WHERE result = 'peaks:3'")
    assert sorted(rows) == sorted((row["id"], row["row"]["wh"]) for row in peak["inputs"])


def test_a_failed_export_leaves_the_old_file(headwater, record):
    record()
    headwater.write("out", "old")
    headwater("export", "j", "peaks:1", "peaks:99", "--format", "sqlite", "-o", "out", status=1)
    assert [path.read_text() for path in headwater.folder.glob("out*")] == ["old"]


def test_text_stays_text_in_dot(headwater, awkward):
    picture = ElementTree.fromstring(graphviz(headwater, "svg"))
    lines = [node.text.replace("\xa0", " ") for node in picture.findall(".//{*}text")]
    assert len(picture.findall(".//{*}g[@class='edge']")) == len(awkward.texts)
    for text in awkward.texts[:4]:  # a backslash is shown doubled, as on a terminal
        assert f"{awkward.column} = {text}".replace("\\", "\\\\") in lines


def test_text_stays_text_in_prov(headwater, awkward):
    values = [v for e in provenance(headwater).get_records(ProvEntity) for _, v in e.attributes]
    assert all(text in values for text in (*awkward.texts, awkward.table))


def test_text_stays_text_in_sqlite(headwater, awkward):
    query = database(headwater).execute
    tables = dict(query("SELECT * FROM streams"))
    assert tables == {"nodes": "nodes_", awkward.table: awkward.table}
    rows = query('SELECT * FROM "{}"'.format(awkward.table.replace('"', '""')))
    assert [column[0] for column in rows.description] == ["_id", "ts", awkward.column, "_id_", "x"]
    reals = ("NaN", float("-inf"), None, 1e308, -1e308)
    assert [row[2:] for row in rows] == [(t, 2**53 + 1, x) for t, x in zip(awkward.texts, reals)]
    assert list(query("SELECT n, a_ FROM nodes_")) == [(5, 1)]
