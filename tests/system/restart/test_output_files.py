"""--output VIEW=FILE and --rejects have each line once, whatever stopped the run."""

import json
import os
import resource
import signal

import pytest
from test_resume import QUERY, RUN, SUMS, TABLE, as_csv, rows, stop_partway, until

FILES = ("o.csv", "o.jsonl", "rejects")
FLAGS = ("--input", "t.csv", "--output", "o.csv", "--output", "o.jsonl", "--rejects", "rejects")
QUIET = ("--print", "none")


def contents(headwater):
    return {name: (headwater.folder / name).read_bytes() for name in FILES}


@pytest.fixture
def whole(headwater):
    """What an unbroken run writes."""
    headwater.write("q.sql", QUERY)
    headwater.write("t.csv", as_csv(rows(8000)))
    headwater("run", "q.sql", *FLAGS, *QUIET)
    written = contents(headwater)
    assert all(text.count(b"\n") > 100 for text in written.values())
    return written


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_a_line_cut_short_is_completed(headwater, whole, how):
    stop_partway(headwater, *FLAGS, how=how, lines=200)
    for name, text in contents(headwater).items():
        headwater.write(name, whole[name][: len(text) + 9])
    done = headwater(*RUN, *FLAGS, *QUIET, "--resume")
    assert contents(headwater) == whole
    assert "lacks" not in done.stderr and "again" not in done.stderr
    headwater(*RUN, *FLAGS, "--resume")
    assert contents(headwater) == whole


def test_rows_are_not_added_under_another_header(headwater, whole):
    stop_partway(headwater, *FLAGS, lines=200)
    headwater.write("o.csv", contents(headwater)["o.csv"].replace(b",k,", b",j,", 1))
    assert "Move it away" in headwater(*RUN, *FLAGS, *QUIET, "--resume", status=1).stderr
    (headwater.folder / "o.csv").unlink()
    headwater(*RUN, *FLAGS, *QUIET, "--resume")
    assert contents(headwater) == whole


def test_lines_that_the_journal_never_heard_of_are_not_repeated(headwater, whole):
    stop_partway(headwater, *FLAGS, lines=100)
    for name in FILES:
        headwater.write(name, whole[name])
    stop_partway(headwater, *FLAGS, "--resume", lines=100)
    headwater(*RUN, *FLAGS, *QUIET, "--resume")
    assert contents(headwater) == whole


@pytest.mark.parametrize("fullest", ["o.jsonl", "rejects"])
def test_a_full_disk_loses_and_repeats_nothing(headwater, whole, fullest):
    """A limit on the size of files stands in for the disk."""
    if fullest == "rejects":
        headwater.write("t.csv", as_csv(rows(8000)).replace("?", "?" * 40000))
        headwater("run", "q.sql", *FLAGS, *QUIET)
        whole = contents(headwater)
    for part in (0.3, 0.5, 0.9):
        most = int(len(whole[fullest]) * part)
        done = headwater(
            *RUN,
            *FLAGS,
            *QUIET,
            "--resume",
            status=1,
            preexec_fn=lambda most=most: resource.setrlimit(resource.RLIMIT_FSIZE, (most, most)),
        )
        assert f"cannot write to {fullest}" in done.stderr
        assert contents(headwater)[fullest].endswith(b"}\n")
    headwater(*RUN, *FLAGS, *QUIET, "--resume")
    assert contents(headwater) == whole


@pytest.mark.parametrize("change", ["deleted", "shortened", "moved", "new"])
def test_a_file_of_results_is_made_whole_from_the_journal(headwater, whole, change):
    earlier = {"moved": ("--output", "old.csv"), "new": ()}.get(change, ("--output", "o.csv"))
    stop_partway(headwater, "--input", "t.csv", *earlier, lines=100)
    path = headwater.folder / "o.csv"
    if change == "shortened":
        os.truncate(path, 1000)
    elif change == "moved":
        (headwater.folder / "old.csv").replace(path)
    else:
        path.unlink()
    (headwater.folder / "o.jsonl").unlink()
    done = headwater(*RUN, *FLAGS, *QUIET, "--resume")
    assert path.read_bytes() == whole["o.csv"]
    assert ("written again" in done.stderr) == (change == "shortened")


def test_results_that_retention_deleted_are_not_lost_in_silence(headwater):
    headwater.write("q.sql", QUERY)
    headwater.write("t.csv", as_csv(rows(30000)))
    flags = ("--input", "t.csv", "--rejects", "rejects", "--output", "o.csv")
    flags += ("--retain-size", "100KiB", "--resume")
    headwater(*RUN, *flags, *QUIET)
    path = headwater.folder / "o.csv"
    whole = path.read_bytes()
    os.truncate(path, 1000)
    assert "Move it away" in headwater(*RUN, *flags, status=1).stderr
    assert path.read_bytes() == whole[:1000]
    path.unlink()
    assert "o.csv lacks results 1 to" in headwater(*RUN, *flags).stderr
    assert whole.endswith(path.read_bytes().split(b"\n", 1)[1])


def test_results_and_rejects_of_rows_that_a_pipe_lost_are_kept(headwater):
    headwater.write("q.sql", TABLE.format("") + SUMS)
    flags = ("--input", "-", "--output", "o.jsonl", "--rejects", "rejects")
    first = headwater.start(*RUN, *flags)
    first.stdin.write(as_csv([(1, "a", 1), (2, "a", "?"), (50, "a", 2)]))
    assert first.stdout.readline()
    until(lambda: "sums:3" in headwater.start("results", "j").stdout.read())
    first.kill()
    first.wait()
    headwater.write("o.jsonl", "")  # as if the kill had come before they were pulled
    headwater(*RUN, *flags, "--resume", input=as_csv([(60, "a", 4), (61, "a", "?")]))
    written = [json.loads(line) for line in (headwater.folder / "o.jsonl").read_text().splitlines()]
    assert written == headwater.objects("results", "j", "--why") and len(written) == 6
    assert [each["id"] for each in headwater.rejects()] == ["t:2", "t:5"]


@pytest.mark.parametrize(("old", "kept"), [('{}\n{"id":"t:', "{}\n"), ("notes", "notes\n")])
def test_rejects_that_the_checkpoint_does_not_know_are_added_to(headwater, whole, old, kept):
    stop_partway(headwater, "--input", "t.csv", lines=100)
    headwater.write("rejects", old)
    headwater(*RUN, *FLAGS, *QUIET, "--resume")
    written = contents(headwater)["rejects"]
    added = written.removeprefix(kept.encode())
    assert added and added != written and whole["rejects"].endswith(b"\n" + added)
