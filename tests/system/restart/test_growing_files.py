"""--keep-open and --follow: files that grow, and are rotated."""

import gzip
import json
import os
import random
import shutil
import signal
import time

import pytest
from kill_trial import graph_of

TABLE = "CREATE TABLE t (ts TIMESTAMP, x BIGINT) WITH (event_time = 'ts'{});"
ECHO = "CREATE MATERIALIZED VIEW v AS SELECT ts, x FROM t;"
SUMS = """CREATE MATERIALIZED VIEW v AS SELECT sum(x) AS x
          FROM TUMBLE(t, ts, INTERVAL '10 seconds') GROUP BY window_time;"""
RUN = ("run", "q.sql", "--input", "t.csv")
RESUME = (*RUN, "--journal", "j", "--resume")
HEADER = "ts,x\n"


def lines(first, last):
    return "".join(f"{n},{n}\n" for n in range(first, last + 1))


def numbered(first, last):
    return [(n, f"t:{n}") for n in range(first, last + 1)]


def summary(results):
    return [(r["row"]["x"], " ".join(i["id"] for i in r["inputs"])) for r in results]


class Log:
    """Each write has a later time than the last, however coarse the file system's clock is."""

    def __init__(self, headwater, name="t.csv", start=HEADER):
        self.path = headwater.folder / name
        self.add(start)

    def add(self, text, suffix=""):
        path = self.named(suffix)
        with path.open("ab") as file:
            file.write(text.encode() if isinstance(text, str) else text)
        os.utime(path, ns=(time.time_ns(),) * 2)

    def named(self, suffix):
        return self.path.with_name(self.path.name + suffix)

    def rotate(self, how, start=HEADER):
        for number in range(len(list(self.path.parent.glob(self.path.name + ".*"))), 0, -1):
            self.named(f".{number}").rename(self.named(f".{number + 1}"))
        if how == "rename":
            self.path.rename(self.named(".1"))
        else:
            shutil.copy2(self.path, self.named(".1"))
            os.truncate(self.path, 0)
        self.add(start)


def follow(headwater, *arguments):
    return headwater.start(*arguments, "--follow", "--format", "jsonl")


def take(process, count):
    return summary(json.loads(process.stdout.readline()) for _ in range(count))


def stop(process):
    """Returns what it said, having checked that it printed nothing more."""
    process.terminate()
    assert process.stdout.read() == ""
    assert process.wait() == -signal.SIGTERM, process.stderr.read()
    return process.stderr.read()


def keep_open(headwater, *arguments):
    return summary(headwater.objects(*RESUME, "--keep-open", *arguments))


@pytest.fixture(autouse=True)
def query(headwater):
    headwater.write("q.sql", TABLE.format("") + ECHO)


rotations = pytest.mark.parametrize("how", ["rename", "copy"])


def test_keep_open_leaves_windows_and_an_unfinished_row(headwater):
    headwater.write("q.sql", TABLE.format("") + SUMS)
    log = Log(headwater, start=HEADER + "1,1\n11,2\n12,3")
    assert keep_open(headwater) == [(1, "t:1")]
    assert "unfinished row" in headwater(*RESUME, "--keep-open").stderr
    log.add("0\n13,4")
    assert keep_open(headwater) == []
    assert summary(headwater.objects(*RESUME)) == [(36, "t:2 t:3 t:4")]
    log.add("\n50,5\n")
    assert keep_open(headwater) == []


@pytest.mark.parametrize(
    ("name", "text", "flags"),
    [
        ("t.csv", '\ufeffa title\r\nts,x,note\r\n1,10,"a\r\nb"\r\n\r\n2,20,\r\n13,30,é\r\n', ()),
        ("t.csv", "1,10\n2,20\n13,30\n", ("--header", "none")),
        ("t.csv", "ts,x\n1,10\n2,20\n13,30\n", ("--encoding", "utf-16le")),
        ("t.log", '\n{"ts":1,"x":10}\n{\n "ts": 2,\n "x": 20\n}\n{"ts":13,"x":30}\n', ()),
    ],
)
def test_a_file_may_be_cut_at_any_byte(headwater, name, text, flags):
    headwater.write("q.sql", TABLE.format("") + SUMS)
    log = Log(headwater, name, "")
    run = ("run", "q.sql", "--input", name, *flags, "--journal")
    for byte in text.encode("utf-16le" if "--encoding" in flags else "utf-8"):
        log.add(bytes([byte]))
        headwater(*run, "j", "--resume", "--keep-open")
    headwater(*run, "j", "--resume")
    headwater(*run, "whole")
    feeds = [headwater("tail", j, "--format", "jsonl").stdout.splitlines() for j in ("j", "whole")]
    assert graph_of(feeds[0]) == graph_of(feeds[1])
    assert summary(headwater.objects("results", "j", "--why")) == [(30, "t:1 t:2"), (30, "t:3")]


def test_a_lookup_table_is_loaded_and_closed(headwater):
    headwater.write(
        "q.sql",
        TABLE.format("") + "CREATE TABLE m (x BIGINT, y BIGINT);"
        "CREATE MATERIALIZED VIEW v AS SELECT m.y AS x FROM t JOIN m ON t.x = m.x;",
    )
    headwater.write("m.csv", "x,y\n1,10\n2,20")
    log = Log(headwater, start=HEADER + lines(1, 1))
    run = ("run", "q.sql", "--input", "t=t.csv", "--input", "m=m.csv", "--journal", "j", "--resume")
    assert summary(headwater.objects(*run, "--keep-open")) == [(10, "t:1 m:1")]
    process = follow(headwater, *run)
    log.add(lines(2, 2))
    assert take(process, 1) == [(20, "t:2 m:2")]


def test_a_pipe_is_kept_open_too(headwater):
    headwater.write("q.sql", TABLE.format("") + SUMS)
    run = ("run", "q.sql", "--input", "-", "--journal", "j", "--resume")
    assert headwater.objects(*run, "--keep-open", input=HEADER + lines(1, 2)) == []
    assert summary(headwater.objects(*run, input=HEADER + lines(3, 3))) == [(6, "t:1 t:2 t:3")]


def test_follow_gives_results_as_rows_come(headwater):
    log = Log(headwater, start="")
    process = follow(headwater, *RUN)
    log.add(HEADER + lines(1, 2) + "3,3")
    assert take(process, 2) == numbered(1, 2)
    log.add("0\n")
    assert take(process, 1) == [(30, "t:3")]
    stop(process)


def test_a_quiet_file_becomes_idle(headwater):
    headwater.write("q.sql", TABLE.format(", idle_timeout = '300 milliseconds'") + SUMS)
    Log(headwater, "quiet.csv")
    log = Log(headwater, start=HEADER + lines(1, 2))
    process = follow(headwater, *RUN, "--input", "quiet.csv")
    for second in range(20, 30):
        log.add(f"{second},0\n")
        time.sleep(0.1)
    assert take(process, 1) == [(3, "t:1 t:2")]


@rotations
@pytest.mark.parametrize("run", [RUN, RESUME])
def test_follow_goes_on_in_the_new_file(headwater, how, run):
    log = Log(headwater, start=HEADER + lines(1, 2))
    process = follow(headwater, *run)
    assert take(process, 2) == numbered(1, 2)
    # Unseen, the log gains rows, is rotated twice, and grows past its old size.
    process.send_signal(signal.SIGSTOP)
    log.add(lines(3, 4))
    log.rotate(how, HEADER + lines(5, 6))
    log.rotate(how, "x,more,ts\n" + "".join(f"{n},,{n}\n" for n in range(7, 21)))
    process.send_signal(signal.SIGCONT)
    assert take(process, 18) == numbered(3, 20)
    log.rotate(how, HEADER + lines(21, 21))
    assert take(process, 1) == numbered(21, 21)
    assert "missing" not in stop(process)


def test_a_renamed_file_is_read_until_its_writer_moves_on(headwater):
    log = Log(headwater, start=HEADER + lines(1, 1))
    process = follow(headwater, *RUN)
    assert take(process, 1) == numbered(1, 1)
    log.rotate("rename", "")
    time.sleep(0.2)
    log.add(lines(2, 2) + "3,3", ".1")
    assert take(process, 1) == numbered(2, 2)
    log.add(HEADER + lines(4, 4))
    assert take(process, 2) == numbered(3, 4)


def test_truncation_without_a_copy_is_reported(headwater):
    log = Log(headwater, start=HEADER + lines(1, 2) + "3,")
    process = follow(headwater, *RUN)
    assert take(process, 2) == numbered(1, 2)
    os.truncate(log.path, 0)
    log.add(HEADER + lines(3, 9))
    assert take(process, 7) == numbered(3, 9)
    assert "was truncated" in stop(process)


@rotations
def test_a_rotation_while_stopped_is_followed(headwater, how):
    log = Log(headwater, start=HEADER + lines(1, 2))
    assert keep_open(headwater) == numbered(1, 2)
    log.add(lines(3, 3))
    log.rotate(how, "")
    assert keep_open(headwater) == numbered(3, 3)
    log.add(HEADER + lines(4, 4))
    log.rotate(how, HEADER + lines(5, 5))
    assert keep_open(headwater) == numbered(4, 5)
    log.rotate(how)
    assert keep_open(headwater) == []
    log.add(lines(6, 6))
    log.rotate(how, HEADER + lines(7, 7))
    assert keep_open(headwater) == numbered(6, 7)
    log.add(lines(8, 8))
    assert summary(headwater.objects(*RESUME)) == numbered(8, 8)


def test_resuming_needs_the_rotated_files(headwater):
    log = Log(headwater, start=HEADER + lines(1, 2))
    keep_open(headwater)
    log.rotate("rename", HEADER + lines(3, 3))
    log.rotate("rename", HEADER + lines(4, 4))
    assert "resume with --follow or --keep-open" in headwater(*RESUME, status=1).stderr
    log.named(".2").rename(headwater.folder / "away")
    assert "old file beside it" in headwater(*RESUME, "--keep-open", status=1).stderr
    (headwater.folder / "away").rename(log.named(".2"))
    log.named(".1").rename(log.named(".1.gz"))
    assert "decompress it" in headwater(*RESUME, "--keep-open", status=1).stderr
    log.named(".1.gz").rename(log.named(".1"))
    assert keep_open(headwater) == numbered(3, 4)


def test_an_edited_file_is_not_taken_for_a_rotated_one(headwater):
    log = Log(headwater, start=HEADER + lines(1, 2))
    keep_open(headwater)
    log.path.rename(log.named("~"))
    log.add(HEADER + "1,7\n" + lines(2, 3))
    assert "has changed" in headwater(*RESUME, "--keep-open", status=1).stderr


@rotations
@pytest.mark.parametrize("seed", range(2))
def test_kills_and_rotations_lose_and_repeat_nothing(headwater, how, seed):
    rng = random.Random(seed)
    log = Log(headwater, start=HEADER + lines(1, 1))
    keep_open(headwater)
    count = 1
    for _ in range(8):
        process = follow(headwater, *RESUME, "--print", "none")
        for _ in range(rng.randrange(1, 5)):
            more = rng.randrange(1, 3000)
            log.add(lines(count + 1, count + more))
            count += more
            if rng.random() < 0.4:
                count += 1
                log.rotate(how, HEADER + lines(count, count))
            time.sleep(rng.random() / 10)
        process.send_signal(rng.choice([signal.SIGKILL, signal.SIGTERM]))
        assert process.wait() < 0, process.stderr.read()
    keep_open(headwater, "--print", "none")
    assert summary(headwater.objects("results", "j", "--why")) == numbered(1, count)


@pytest.mark.parametrize("flag", ["--follow", "--keep-open"])
@pytest.mark.parametrize(
    ("content", "more", "words"),
    [
        (gzip.compress(HEADER.encode(), mtime=0), (), "gzipped"),
        ('\n[{"ts": 1, "x": 1}]', (), "JSON array"),
        ("[\n", ("--input-format", "jsonl"), "JSON array"),
        (HEADER, ("--sort", "t"), "--sort t needs all the rows"),
    ],
    ids=["gzip", "array", "open array", "sort"],
)
def test_what_cannot_grow_is_refused(headwater, flag, content, more, words):
    headwater.write("t.csv", content)
    assert words in headwater(*RESUME, flag, *more, status=2).stderr
    assert not (headwater.folder / "j").exists()


def test_flags_that_cannot_work_are_refused(headwater):
    log = Log(headwater)
    for arguments, words in [
        (RUN, "needs --journal"),
        ((*RESUME, "--checkpoint-every", "off"), "leaves a checkpoint"),
        ((*RESUME, "--follow"), "choose one"),
    ]:
        assert words in headwater(*arguments, "--keep-open", status=2).stderr
    with log.path.open() as file:
        said = headwater("run", "q.sql", "--input", "-", "--follow", stdin=file, status=2).stderr
    assert "standard input is a file" in said
