"""What a recording keeps, and what questions say where it has nothing."""

import shutil
from datetime import UTC, datetime

import pytest

QUERY = """
CREATE TABLE t (ts TIMESTAMP, k BIGINT, v BIGINT) WITH (event_time = 'ts');
CREATE VIEW w AS SELECT k, window_start AS hour, count(*) AS n FROM TUMBLE(t, ts, INTERVAL '1 hour')
  GROUP BY k, window_start HAVING count(*) > 100;
"""
HOURS = 100
# Each of ten keys has 60 rows an hour.
ROWS = "ts,k,v\n" + "".join(f"{n * 6},{n % 10},{n * n % 99991}\n" for n in range(HOURS * 600))
RUN = ("run", "q.sql", "--input", "t.csv", "--journal", "j", "--batch-rows", "500")


def time(hour):
    return datetime.fromtimestamp(hour * 3600, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def record(headwater, *flags):
    headwater.write("q.sql", QUERY)
    headwater.write("new.sql", QUERY.replace("> 100", "> 0 AND k = 3"))
    headwater.write("t.csv", ROWS)
    headwater(*RUN, "--record", *flags)
    return parts(headwater)


def parts(headwater):
    return sorted((headwater.folder / "j").glob("*.recording"))


def outcome(headwater, *question):
    """What is printed, or None if it is refused with what is covered."""
    process = headwater.start(*question, "--format", "jsonl")
    printed, said = process.communicate()
    if process.returncode == 0:
        return printed
    assert process.returncode == 1 and "The recording covers" in said, said
    return None


def is_answered(headwater, first, last=None):
    """Any answer about these hours must be the whole truth."""
    end = (first if last is None else last) + 1
    condition = f"k = 3 AND hour >= '{time(first)}' AND hour < '{time(end)}'"
    found = outcome(headwater, "why-not", "j", "w", condition)
    assert found is None or (found.count("\n") == 1 and f'"count":{end - first},' in found), found
    assert found is None or found.count('"n":60') == found.count('"n":')
    added = outcome(headwater, "what-if", "j", "new.sql", "--from", time(first), "--to", time(end))
    assert added is None or added.count("\n") == added.count('"n":60') == end - first
    return found is not None and added is not None


def test_times_outside_the_recording(headwater):
    recorded = record(headwater, "30 days")
    headwater(*RUN, "--resume", "--record", "30 days")
    assert parts(headwater) == recorded
    assert is_answered(headwater, 0, HOURS - 1)
    assert not is_answered(headwater, -5)
    assert not is_answered(headwater, HOURS + 5)


def test_retention_by_time(headwater):
    record(headwater, "10 hours")
    assert is_answered(headwater, HOURS - 10, HOURS - 1)
    assert not is_answered(headwater, 0)
    assert not is_answered(headwater, 0, HOURS - 1)
    assert "earliest time" in headwater("why-not", "j", "w", "k = 3", status=1).stderr
    assert "are not compared" in headwater("what-if", "j", "new.sql").stderr


def test_retention_by_size(headwater):
    whole = sum(part.stat().st_size for part in record(headwater, "30 days"))
    shutil.rmtree(headwater.folder / "j")
    kept = record(headwater, "30 days", "--record-size", str(whole // 2))
    assert whole // 4 < sum(part.stat().st_size for part in kept) <= whole // 2
    assert is_answered(headwater, HOURS - 10, HOURS - 1)
    assert not is_answered(headwater, 0)


@pytest.mark.parametrize("which", [0, 2, -1])
def test_damage_never_gives_a_wrong_answer(headwater, which):
    part = record(headwater, "101 hours")[which]
    sound = part.read_bytes()
    offsets = (3, 20, 100, 300, len(sound) // 2, len(sound) - 500)
    flipped = [sound[:at] + bytes([sound[at] ^ 1]) + sound[at + 1 :] for at in offsets]
    for damaged in [*flipped, *(sound[:at] for at in offsets), None]:
        part.unlink() if damaged is None else part.write_bytes(damaged)
        # The state at the start of a part is not read by a replay that runs into it.
        assert not is_answered(headwater, 0, HOURS - 1) or damaged in flipped[3:5]
        assert is_answered(headwater, HOURS - 1 if which == 0 else 0)
    for hour in range(0, HOURS, 7):
        is_answered(headwater, hour)


def test_a_resumed_run_records_on_and_one_without_the_flag_leaves_a_gap(headwater):
    lines = ROWS.splitlines(keepends=True)
    headwater.write("q.sql", QUERY)
    headwater.write("new.sql", QUERY.replace("> 100", "> 0 AND k = 3"))
    for hours, flags in (2.5, "30 days"), (4.5, "30 days"), (6.5, ""), (9.5, "30 days"), (12.5, ""):
        headwater.write("t.csv", "".join(lines[: int(hours * 600)]))
        headwater(*RUN, "--resume", "--keep-open", *(("--record", flags) if flags else ()))
    assert is_answered(headwater, 0, 3)
    assert is_answered(headwater, 7, 8)
    for hour in 4, 5, 6, 9, 10:
        assert not is_answered(headwater, hour)
    assert not is_answered(headwater, 7, 11)
