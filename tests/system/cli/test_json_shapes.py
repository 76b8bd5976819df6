"""JSON as programs save it, and keys that look alike."""

import json

import pytest
from reading import read, run_of


def column_of(headwater, rows, declared, *flags):
    content = "".join(json.dumps({"ts": 1} | row) + "\n" for row in rows)
    run = run_of(headwater, content, declared, name="t.json")
    return read(headwater, run, declared.split()[0], *flags)


@pytest.mark.parametrize("flags", [[], ["--field", "pm10=pm10"]])
@pytest.mark.parametrize("key", ["pm10", "PM10"])
def test_a_neighbouring_key_never_stands_in(headwater, key, flags):
    rows = [{"pm1_0": 2, key: 40}, {"pm1_0": 3}, {"pm1_0": 4, "Pm-10": 41}, {"pm1_0": 5}]
    assert column_of(headwater, rows, "pm10 BIGINT", *flags) == ([40, None, 41, None], [], "")


def test_a_key_that_proves_to_be_a_neighbour_is_reported(headwater):
    rows = [{"pm1_0": 2}] * 3 + [{"pm1_0": 2, "pm10": 40}, {"pm1_0": 2}]
    values, _, said = column_of(headwater, rows, "pm10 BIGINT")
    assert values == [2, 2, 2, 40, None]
    assert "earlier rows filled pm10 from the key 'pm1_0'" in said


def test_keys_that_match_equally_well_need_a_choice(headwater):
    rows = [{"a": {"b": 1}, "AB": 2}, {"AB": 3}]
    values, rejected, _ = column_of(headwater, rows, "a_b BIGINT")
    assert values == [] and ["--field" in message for message in rejected] == [True, True]
    assert column_of(headwater, rows, "a_b BIGINT", "--field", "a_b=a.b")[0] == [1, None]


def test_rows_may_spell_one_key_differently(headwater):
    rows = [{"meter_id": 1}, {"meterId": 2}, {"meter": {"ID": 3}}, {"meter_id": 4}]
    assert column_of(headwater, rows, "meter_id BIGINT") == ([1, 2, 3, 4], [], "")


@pytest.mark.parametrize(
    ("column", "key"), [("größe", "GRÖSSE"), ("цена_руб", "Цена Руб"), ("οδός", "ΟΔΌΣ")]
)
def test_case_is_ignored_in_any_script(headwater, column, key):
    assert column_of(headwater, [{key: 7}], f"{column} BIGINT")[0] == [7]
    assert read(headwater, run_of(headwater, f"ts,{key}\n1,7\n", f"{column} BIGINT"), column)[
        0
    ] == [7]


@pytest.mark.parametrize("path", ["v[-1]", "v[*]", "v[]", "v[0:1]", "v[1", "$..v", "v.*", ""])
def test_a_path_that_cannot_work_is_refused(headwater, path):
    run = run_of(headwater, '{"ts": 1, "v": [1, 2]}', "x BIGINT", name="t.json")
    assert "a path names one value" in headwater(*run, "--field", f"x={path}", status=2).stderr


@pytest.mark.parametrize("path", ["v[1]", "$.v[1]", "v.1", "speed [m/s]"])
def test_a_path_that_can_work_does(headwater, path):
    rows = [{"v": [1, 2], "v1": 3, "speed [m/s]": 2}]
    assert column_of(headwater, rows, "x BIGINT", "--field", f"x={path}")[0] == [2]


def test_python_writes_nan_and_infinity_bare(headwater):
    rows = [{"v": float(v), "NaN": float("nan")} for v in ("1.5", "nan", "inf", "-inf")]
    expected = [1.5, "NaN", "Infinity", "-Infinity"]
    assert column_of(headwater, rows, "v DOUBLE PRECISION") == (expected, [], "")


def test_an_array_on_one_line_may_be_longer_than_a_row(headwater):
    content = json.dumps([{"ts": n, "v": n, "pad": "x" * 10_000} for n in range(2000)])
    run = run_of(headwater, content, "v BIGINT", name="data")
    assert read(headwater, run, "v") == (list(range(2000)), [], "")


def test_an_array_on_a_pipe_gives_rows_as_they_come(headwater):
    run = run_of(headwater, "", "v BIGINT")
    process = headwater.start(*run[:3], "t=-", "--format", "jsonl")
    for start, value in (("[", 1), (", ", 2)):
        process.stdin.write(start + json.dumps({"ts": 1, "v": value}, indent=value - 1 or None))
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["row"]["v"] == value
    process.communicate("]")
    assert process.returncode == 0


@pytest.mark.parametrize(
    ("good", "bad"),
    [('"v": 1\n }', '"v": 1'), ('"v": 1\n', '"v: 1\n'), (',\n  "v": 1', '\n  "v": 1')],
)
def test_a_broken_object_in_an_array_costs_only_itself(headwater, good, bad):
    content = json.dumps([{"ts": 1, "v": n} for n in range(3)], indent=1).replace(good, bad)
    values, rejected, _ = read(headwater, run_of(headwater, content, "v BIGINT"), "v")
    assert values == [0, 2] and len(rejected) == 1


def test_an_array_that_was_cut_short_is_reported(headwater):
    run = run_of(headwater, '[{"ts": 1, "v": 1},\n', "v BIGINT")
    values, (message,), _ = read(headwater, run, "v")
    assert values == [1] and "cut short" in message
