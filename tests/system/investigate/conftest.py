"""Journals to investigate, made by the command."""

import csv
import io
import os
import subprocess
from pathlib import Path

import pytest
from chromium import SCREENS, Page, start_browser
from console import Console, ConsolePage

EXAMPLES = Path(__file__).parents[3] / "examples" / "data"

METERS = """
CREATE TABLE readings (ts TIMESTAMP, meter BIGINT, wh BIGINT) WITH (event_time = 'ts');
CREATE VIEW totals AS
  SELECT meter, window_time, sum(wh) AS total
  FROM HOP(readings, ts, INTERVAL '1 hour', INTERVAL '2 hours') WHERE wh >= 0
  GROUP BY meter, window_time;
CREATE VIEW peaks AS
  SELECT max(total) AS peak FROM TUMBLE(totals, window_time, INTERVAL '1 hour') GROUP BY window_end;
CREATE VIEW spikes AS SELECT meter, wh FROM readings WHERE wh > 1000;
"""

# Two meters report every half hour for six hours. Row 3 causes nothing, and row 10 is a spike.
READINGS = "ts,meter,wh\n" + "".join(
    f"{row // 2 * 1800},{row % 2},{ {2: -1, 9: 5000}.get(row, row) }\n" for row in range(24)
)


class Awkward:
    """Names and text that mean something in HTML, DOT, SQL, JSON or a terminal."""

    table = 'Nodes"; DROP TABLE run; -- <i>&amp;\\'
    column = '"><img src=x onerror=alert(1)>'
    texts = (
        "</script><script>alert(1)</script>",
        "<!--<script>",
        '"]; x -> y [label="\\N &lt;',
        "'); DROP TABLE nodes; --",
        "\x1b[2J\x9b31m\u2028é\\",
    )


@pytest.fixture
def record(headwater):
    def run(sql=METERS, rows=READINGS, table="readings"):
        headwater.write("q.sql", sql)
        headwater.write("in.csv", rows)
        flags = ("--input", f"{table}=in.csv", "--journal", "j", "--rejects", "rejects")
        return headwater.objects("run", "q.sql", *flags)

    return run


@pytest.fixture
def writer(headwater):
    """A run that has journalled all the readings, and is waiting for more."""
    headwater.write("q.sql", METERS)
    process = headwater.start("run", "q.sql", "--input", "readings=-", "--journal", "j")
    process.stdin.write(READINGS + "19800,0,9999\n")
    process.stdin.flush()
    tail = headwater.start("tail", "j", "--format", "jsonl")
    assert any('"id":"spikes:2"' in line for line in tail.stdout)
    return process


@pytest.fixture
def awkward(record):
    table, column = (
        '"' + name.replace('"', '""') + '"' for name in (Awkward.table, Awkward.column)
    )
    sql = f"""
      CREATE TABLE {table} (ts TIMESTAMP, {column} TEXT, _id BIGINT, x DOUBLE PRECISION)
        WITH (event_time = 'ts');
      CREATE VIEW nodes AS SELECT count(*) AS n, min({column}) AS "A", 1 AS a
        FROM TUMBLE({table}, ts, INTERVAL '1 day') GROUP BY window_end;"""
    rows = io.StringIO()
    reals = ("NaN", "-Infinity", "", "1e308", "-1e308")
    csv.writer(rows).writerows(
        [("ts", Awkward.column, "_id", "x")]
        + [(n, text, 2**53 + 1, reals[n]) for n, text in enumerate(Awkward.texts)]
    )
    (result,) = record(sql, rows.getvalue(), Awkward.table)
    assert len(result["inputs"]) == len(Awkward.texts)
    return Awkward


@pytest.fixture(scope="session")
def browser():
    with start_browser() as driver:
        yield driver


@pytest.fixture
def page(browser, headwater):
    yield Page(browser, headwater)
    assert browser.get_log("browser") == []  # no exception, and nothing fetched or refused


@pytest.fixture(params=SCREENS)
def screen(request, page):
    """The page, on a desktop and then on a phone."""
    page.set_screen(request.param)
    yield page
    page.browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


@pytest.fixture(params=SCREENS)
def tab(request, browser, headwater):
    """The console's page, on a desktop and then on a phone."""
    page = ConsolePage(browser, headwater)
    page.set_screen(request.param)
    yield page
    fits = page.fits_in(SCREENS[request.param][0])
    browser.get("about:blank")
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    assert fits
    # The browser logs each refusal by the API too.
    assert [entry for entry in browser.get_log("browser") if entry["source"] != "network"] == []


NIGHT = """
CREATE TABLE readings (ts TIMESTAMP, street TEXT, meter BIGINT, firmware TEXT, wh BIGINT)
  WITH (event_time = 'ts');
-- Meters that reported no use for an hour.
CREATE VIEW idle AS SELECT street, meter, window_time
  FROM TUMBLE(readings, ts, INTERVAL '1 hour')
  GROUP BY street, meter, window_time HAVING sum(wh) = 0;
CREATE VIEW blackouts AS SELECT street, window_start AS hour, count(*) AS meters
  FROM TUMBLE(idle, window_time, INTERVAL '1 hour')
  GROUP BY street, window_start HAVING count(*) >= 3;
CREATE VIEW peaks AS SELECT max(wh) AS wh FROM TUMBLE(readings, ts, INTERVAL '2 hours')
  GROUP BY window_end HAVING max(wh) > 150;
"""


@pytest.fixture
def night(headwater):
    """A console on the tutorial's night, which was recorded."""
    headwater.write("q.sql", NIGHT)
    flags = ("--journal", "j", "--record", "7 days", "--print", "none")
    headwater("run", "q.sql", "--input", f"readings={EXAMPLES / 'streets.csv'}", *flags)
    return Console(headwater)


class Large:
    """Every row is a result. The first lies years before the others, 100 of which share a second."""

    rows = 1_200_000
    start = 1_700_000_000
    sql = """
      CREATE TABLE readings (ts TIMESTAMP, meter BIGINT, wh BIGINT) WITH (event_time = 'ts');
      CREATE VIEW copies AS SELECT meter, wh FROM readings WHERE wh >= 0;"""
    # It pairs each row with all those of its day.
    endless = (
        sql
        + """
      CREATE VIEW pairs AS SELECT a.meter FROM readings a JOIN readings b
        ON b.ts BETWEEN a.ts - INTERVAL '1 day' AND a.ts AND a.wh + b.wh = -1;"""
    )


@pytest.fixture(scope="session")
def large_journal(tmp_path_factory):
    folder = tmp_path_factory.mktemp("large")
    (folder / "q.sql").write_text(Large.sql)
    rows = (f"{Large.start + n // 100},{n % 1000},{n + 1}\n" for n in range(1, Large.rows))
    flags = ("--journal", "j", "--record", "36500 days")
    subprocess.run(
        [
            os.path.abspath(os.environ["HEADWATER"]),
            "run",
            "q.sql",
            "--input=-",
            "--print=none",
            *flags,
        ],
        input="ts,meter,wh\n0,-1,1\n" + "".join(rows),
        cwd=folder,
        text=True,
        check=True,
    )
    return str(folder / "j")


@pytest.fixture
def large(headwater, large_journal):
    """Result `copies:N` has `wh` N. The console takes flags."""
    made = Large()
    made.console = lambda *flags: Console(headwater, *flags, journal=large_journal)
    return made
