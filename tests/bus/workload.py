"""Queries, their rows, and ways to follow a running command."""

import json
import signal

HOUR, DAY = 3600, 86400
TABLE = "CREATE TABLE readings (ts TIMESTAMP, meter BIGINT, wh BIGINT) WITH (event_time = 'ts'{});"
ECHO = TABLE.format("") + "CREATE VIEW echo AS SELECT meter, wh FROM readings;"
BLACKOUTS = (
    TABLE.format("")
    + """
    CREATE VIEW idle AS
      SELECT meter, window_time FROM TUMBLE(readings, ts, INTERVAL '1 day')
      GROUP BY meter, window_time HAVING sum(wh) = 0;
    CREATE VIEW blackouts AS
      SELECT window_start AS day, count(*) AS meters FROM TUMBLE(idle, window_time, INTERVAL '1 day')
      GROUP BY window_start HAVING count(*) > 7;
    """
)


def readings(days):
    """Twelve meters. On odd days, nine of them use nothing."""
    return [
        {"ts": ts, "meter": meter, "wh": 0 if ts // DAY % 2 and meter < 9 else 5}
        for ts in range(0, days * DAY, 6 * HOUR)
        for meter in range(12)
    ]


def counting(start, stop):
    return [{"ts": n, "meter": n, "wh": 1} for n in range(start, stop)]


def json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def run(headwater, sql, source, *flags):
    return ("run", headwater.write("query.sql", sql), "--input", f"readings={source}", *flags)


def start(headwater, *arguments):
    return headwater.start(*arguments, "--format", "jsonl")


def await_words(process, words):
    said = ""
    while words not in said:
        line = process.stderr.readline()
        assert line, f"it never said {words!r}, only {said!r}"
        said += line
    return said


def take(process, count):
    lines = [process.stdout.readline() for _ in range(count)]
    assert all(lines), process.stderr.read()
    return [json.loads(line) for line in lines]


def finish(process, status=0):
    """Returns the objects that it had yet to print."""
    rest = [json.loads(line) for line in process.stdout]
    assert process.wait() == status, process.stderr.read()
    return rest


def interrupt(process):
    process.send_signal(signal.SIGTERM)
    return finish(process, -signal.SIGTERM)


def causes(results):
    return [each["id"] for result in results for each in result["inputs"]]
