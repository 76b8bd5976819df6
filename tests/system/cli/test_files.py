"""A file as people really save it reads as the clean one does, or says what to do."""

import gzip
import json

import pytest

COLUMNS = "ts TIMESTAMP, meter_id BIGINT, kwh DOUBLE PRECISION, place TEXT"
HEADER = "ts,meter_id,kwh,place\n"
BODY = (
    "2024-03-01T10:00:00Z,1,0.5,Zoë\n2024-03-01T10:30:00Z,2,,b\n2024-03-02T00:00:00Z,3,1250.25,\n"
)
CLEAN = HEADER + BODY
ROWS = [
    {"ts": "2024-03-01T10:00:00Z", "meter_id": 1, "kwh": 0.5, "place": "Zoë"},
    {"ts": "2024-03-01T10:30:00Z", "meter_id": 2, "kwh": None, "place": "b"},
    {"ts": "2024-03-02T00:00:00Z", "meter_id": 3, "kwh": 1250.25, "place": None},
]
JSONL = "".join(json.dumps(row) + "\n" for row in ROWS)
NESTED = "".join(
    json.dumps(
        {
            "TS": r["ts"],
            "meter": {"id": str(r["meter_id"])},
            "v": [0, r["kwh"]],
            "place": r["place"],
        }
    )
    + "\n"
    for r in ROWS
)
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


def with_times(*times):
    rests = [line.partition(",")[2] for line in BODY.splitlines(keepends=True)]
    return HEADER + "".join(f"{time},{rest}" for time, rest in zip(times, rests, strict=True))


DAY_FIRST = with_times("01/03/2024 10:00", "01/03/2024 10:30", "02/03/2024 00:00")
MILLISECONDS = with_times(1709287200000, 1709289000000, 1709337600000)


def arguments(headwater, content, options="", columns=COLUMNS):
    table = f"CREATE TABLE t ({columns}) WITH (event_time = 'ts'{options and ', '}{options});"
    query = headwater.write("q.sql", table + "SELECT * FROM t")
    return "run", query, "--input", "t=" + headwater.write("data", content)


def assert_clean(results):
    assert [result["row"] for result in results] == ROWS
    assert [result["inputs"][0]["id"] for result in results] == ["t:1", "t:2", "t:3"]


SAME = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN[:-1],
    "all quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "quoted separators": '"a,\nb",'
    + HEADER
    + "".join(f'"x,""\r\ny",{line}\n' for line in BODY.splitlines()),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": SEMICOLONS,
    "thousands": SEMICOLONS.replace("1250", "1.250"),
    "sep line": "sep=;\n" + SEMICOLONS,
    "header case and spaces": " TS ,Meter ID,kWh, Place\n" + BODY,
    "space after commas": CLEAN.replace(",", ", "),
    "trailing separators": HEADER + BODY.replace("\n", ",\n"),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,,\n  \n"),
    "title": 'Readings for "March",,,\nexported,today\n\n' + CLEAN,
    "NA": CLEAN.replace("2,,", "2,NA,"),
    "null": CLEAN.replace("2,,", "2,null,"),
    "whole numbers with a point": CLEAN.replace("Z,1,", "Z,1.0,"),
    "offsets": with_times(
        "2024-03-01T11:00:00+01:00", "2024-03-01 11:30:00+0100", "2024-03-01T19:00-05"
    ),
    "no offsets": with_times("2024-03-01 10:00:00.000", "2024/03/01 10:30", "2024-03-02"),
    "epoch seconds": with_times(1709287200, "1709289000.0", 1709337600),
    "gzip": gzip.compress(CLEAN.encode()),
    "gzip in members": gzip.compress(HEADER.encode()) + gzip.compress(BODY.encode()),
    "gzip with trailing zeros": gzip.compress(CLEAN.encode()) + bytes(100_000),
    "JSON array": json.dumps(ROWS),
    "JSON array over lines": json.dumps(ROWS, indent=2).replace("\n", "\r\n"),
    "JSON array without indents": json.dumps(ROWS, indent=0),
    "JSON objects over lines": "\n".join(json.dumps(row, indent=1) for row in ROWS),
    "JSON objects end to end": JSONL.replace("\n", ""),
    "JSON Lines": JSONL,
    "JSON Lines from Windows": "\ufeff" + JSONL.replace("\n", "\r\n\r\n"),
    "JSON Lines without nulls": JSONL.replace(', "kwh": null', ""),
    "JSON Lines in gzip": gzip.compress(JSONL.encode()),
}


@pytest.mark.parametrize("way", SAME)
def test_same_result(headwater, way):
    assert_clean(headwater.objects(*arguments(headwater, SAME[way])))


NEEDS_FLAGS = {
    "no header": (BODY, ["--header", "none"]),
    "other name": (CLEAN.replace("kwh", "Energy"), ["--field", "t.kwh=energy"]),
    "other delimiter": (CLEAN.replace(",", "^"), ["--delimiter", "t=^"]),
    "tabs and decimal commas": (SEMICOLONS.replace(";", "\t"), ["--decimal", ","]),
    "Windows-1252": (CLEAN.encode("cp1252"), ["--encoding", "windows-1252"]),
    "UTF-16": (CLEAN.encode("utf-16"), ["--encoding", "utf-16"]),
}


@pytest.mark.parametrize("way", NEEDS_FLAGS)
def test_message_names_the_flag_that_helps(headwater, way):
    content, flags = NEEDS_FLAGS[way]
    run = arguments(headwater, content)
    assert flags[0] in headwater(*run, status=1).stderr
    assert_clean(headwater.objects(*run, *flags))


@pytest.mark.parametrize(
    ("content", "option"),
    [(DAY_FIRST, "time_format = '%d/%m/%Y %H:%M'"), (MILLISECONDS, "time_unit = 'ms'")],
    ids=["day first", "milliseconds"],
)
def test_times_are_never_guessed(headwater, content, option):
    refused = headwater(*arguments(headwater, content), status=1)
    assert option in refused.stderr
    assert refused.stdout == ""
    assert_clean(headwater.objects(*arguments(headwater, content, option)))


@pytest.mark.parametrize(
    ("time", "option", "advice"),
    [
        (1709287200, "time_unit = 'ms'", "time_unit = 's'"),
        (45352.5, "", "spreadsheet"),
        (20240301, "", "time_format = '%Y%m%d'"),
    ],
)
def test_a_number_that_lands_in_1970_gets_a_warning(headwater, time, option, advice):
    assert advice in headwater(*arguments(headwater, f"{HEADER}{time},1,1,a", option)).stderr


def test_time_format_without_separators(headwater):
    content = with_times("20240301100000.0", "20240301103000.000", "20240302000000.00")
    assert_clean(
        headwater.objects(*arguments(headwater, content, "time_format = '%Y%m%d%H%M%S.%f'"))
    )


def test_time_zone_and_null_text(headwater):
    local = with_times("2024-03-01 11:00", "2024-03-01T10:30Z", "2024-03-02 01:00")
    options = "time_zone = 'Europe/Berlin', null_text = '-'"
    assert_clean(headwater.objects(*arguments(headwater, local.replace(",\n", ",-\n"), options)))


def test_nested_json_by_path(headwater):
    run = arguments(headwater, NESTED)
    assert "--field kwh=PATH" in headwater(*run).stderr
    assert_clean(headwater.objects(*run, "--field", "kwh=v[1]"))


def test_booleans_and_bytes(headwater):
    run = arguments(
        headwater, "ts,b,y\n1,TRUE,\\x00fF\n2,no,hi\n", columns="ts TIMESTAMP, b BOOLEAN, y BYTEA"
    )
    rows = [(r["row"]["b"], r["row"]["y"]) for r in headwater.objects(*run)]
    assert rows == [(True, "\\x00ff"), (False, "\\x6869")]


UNREADABLE = {
    "missing column": (CLEAN.replace("kwh", "x"), "lacks kwh"),
    "column twice": (CLEAN.replace("place", "place,place"), "could both be place"),
    "cut gzip": (gzip.compress(CLEAN.encode())[:-9], "cut short"),
    "damaged gzip": (gzip.compress(CLEAN.encode())[:-8] + bytes(8), "damaged gzip"),
    "more after gzip": (gzip.compress(CLEAN.encode()) + b"\0\0more", "damaged gzip"),
    "too many columns": ("x," * 20_000 + CLEAN, "limit of 16384 columns"),
    "too many titles": ("title\n" * 101 + CLEAN, "--header"),
}


@pytest.mark.parametrize("way", UNREADABLE)
def test_unreadable_file_names_the_cause(headwater, way):
    content, cause = UNREADABLE[way]
    assert cause in headwater(*arguments(headwater, content), status=1, capped=True).stderr


BAD_ROWS = {
    "short": (CLEAN, "1,2", "2 cells, not 4"),
    "long": (CLEAN, "1,2,3,a,b", "needs quotes"),
    "no time": (CLEAN, ",2,3,a", "event time is missing"),
    "open quote": (CLEAN, '1,2,3,"a', "never closed"),
    "huge": (CLEAN, "1,2,3," + "a" * (17 << 20), "limit of 16 MiB"),
    "too many cells": (CLEAN, "1," * 20_000 + "1", "limit of 16384 columns"),
    "huge JSON": (JSONL, '{"place": "' + "a" * (17 << 20) + '"}', "limit of 16 MiB"),
    "not JSON": (JSONL, '{"ts": 1,', "not valid JSON"),
    "deep JSON": (JSONL, '{"a":' * 65 + "1" + "}" * 65, "limit of 64"),
    "NaN as an integer": (JSONL, '{"ts": 1, "meter_id": NaN}', "not a BIGINT"),
    "JSON cut at a value": (JSONL, '{"ts": 1, "kwh":', "not valid JSON"),
    "JSON cut in a string": (JSONL, '{"ts": 1, "place": "a', "not valid JSON"),
    "key twice": (JSONL, '{"ts": 1, "ts": 2}', "two keys"),
}


@pytest.mark.parametrize("way", BAD_ROWS)
def test_bad_row_costs_only_itself(headwater, way):
    content, row, cause = BAD_ROWS[way]
    *before, last = content.splitlines(keepends=True)
    run = arguments(headwater, "".join([*before, row + "\n", last]))
    results = headwater.objects(*run, "--rejects", "rejects", capped=True)
    assert [result["row"] for result in results] == ROWS
    assert results[2]["inputs"][0]["id"] == "t:4"
    (reject,) = headwater.rejects()
    assert (reject["id"], reject["line"]) == ("t:3", len(before) + 1)
    assert reject["raw"] == (row[:1024] if len(row) > 16 << 20 else row)
    assert cause in reject["message"]


@pytest.mark.parametrize(
    "way",
    [
        "clean",
        "title",
        "decimal commas",
        "header case and spaces",
        "NA",
        "blank rows",
        "JSON Lines in gzip",
        "JSON array",
        "JSON objects over lines",
    ],
)
def test_described_schema_reads_the_file(headwater, way):
    name = headwater.write("t.dat", SAME[way])
    query = headwater.write("q.sql", headwater("describe", name).stdout + "SELECT * FROM t")
    results = headwater.objects("run", query, "--input", name)
    assert [list(r["row"].values()) for r in results] == [list(row.values()) for row in ROWS]


def test_describe_copes_with_awkward_columns(headwater):
    content = (
        "When,user,zip,2nd,epoch,ok,a\x1b[0m,,x,X\n"
        "2024-01-01 01:00,ann,01234,1,1704067200000,yes,1,,1,1\n"
        "2024-01-01 00:00,NA,99999,1.5,1704067200001,no,1,,1,1\n"
    )
    name = headwater.write("2024 order.csv", content)
    schema = headwater("describe", name).stdout
    assert "'ms' would make it 2024-01-01T00:00:00Z" in schema
    assert "lateness = '1 hour'" in schema
    query = headwater.write("q.sql", schema + 'SELECT * FROM "2024_order"')
    assert headwater.objects("run", query, "--input", name)[1]["row"] == {
        "when": "2024-01-01T00:00:00Z",
        "user": None,
        "zip": "99999",
        "2nd": 1.5,
        "epoch": 1704067200001,
        "ok": False,
        "a_0m": 1,
    }


def test_describe_notices_a_missing_header(headwater):
    schema = headwater("describe", "-", input=BODY).stdout
    assert "--header none" in schema
    assert "column3 DOUBLE PRECISION" in schema
