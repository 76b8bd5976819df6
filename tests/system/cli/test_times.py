"""A time is read as what it means, or there is a message."""

import datetime
import re

import pytest
from reading import read, run_of

TEN = "2024-03-01T10:00:00Z"
BERLIN = "time_zone = 'Europe/Berlin'"


def times(headwater, cells, options=""):
    run = run_of(headwater, "ts\n" + "".join(f'"{cell}"\n' for cell in cells), options=options)
    return read(headwater, run, "ts")


@pytest.mark.parametrize(
    ("pattern", "cell", "time"),
    [
        ("%Y-%jT%H:%M:%S", "2023-045T06:00:00", "2023-02-14T06:00:00Z"),
        ("%G-W%V-%u", "2020-W53-7", "2021-01-03T00:00:00Z"),
        ("%Y-%m-%d %H:%M:%S,%f", "2024-03-01 10:00:00,25", "2024-03-01T10:00:00.250000Z"),
        ("%Y-%m-%d %H:%M:%S.%f", "2024-03-01 10:00:00", TEN),
        ("%F %T.%3N%z", "2024-03-01 15:30:00.000+05:30", TEN),
        ("%F %H:%M:%E*S %Ez", "2024-03-01 10:00:00.0 Z", TEN),
        ("%d/%b/%Y:%T %z", "01/Mar/2024:02:00:00 -0800", TEN),
        ("%d.%m.%y %I:%M %p", "1.3.24 12:30 am", "2024-03-01T00:30:00Z"),
        ("%F %T %Z", "2024-03-01 19:00:00 Asia/Tokyo", TEN),
        ("%F %T %Z%z", "2024-03-01 11:00:00 GMT+0100", TEN),
        ("%s.%f", "-1.5", "1969-12-31T23:59:58.500000Z"),
    ],
)
def test_every_directive_takes_effect(headwater, pattern, cell, time):
    assert times(headwater, [cell], f"time_format = '{pattern}'") == ([time], [], "")


@pytest.mark.parametrize(
    ("pattern", "advice"),
    [
        ("%H:%M:%S", "no date"),
        ("%Y-%m-%d %H:%m", "minutes are %M"),
        ("%Y-%M-%d", "no month"),
        ("%Y-%m-%d %I:%M", "needs %p"),
        ("%Y-%m-%d %H:%M %p", "goes with %I"),
        ("%G-%m-%d", "is %Y"),
        ("%Y-%V-%u", "%G"),
        ("%Y %U", "weekday"),
        ("%F %H:%M:%s", "seconds are %S"),
        ("%F %Q", "no directive %Q"),
        ("%F %", "no directive %"),
    ],
)
def test_a_pattern_that_cannot_work_is_refused(headwater, pattern, advice):
    query = run_of(headwater, "", options=f"time_format = '{pattern}'")[1]
    assert advice in headwater("check", query, status=2).stderr


@pytest.mark.parametrize(
    ("pattern", "cell", "advice"),
    [
        ("%d/%m/%Y %H:%M", "06/05/024 10:00", "time_format"),
        ("%a %F", "Mon 2024-03-01", "contradict"),
        ("%Y-%j", "2023-366", "not a real time"),
        ("%G-W%V-%u", "2021-W53-1", "not a real time"),
        ("%F %T %Z", "2024-03-01 10:00:00 EST", "time_zone"),
        ("", "Feb 28 23:59:58", "time_year"),
        ("", "01-Mar-24", "time_format"),
        ("", "2024-03-01 10:3", "time_format"),
        ("", "2024-03-01 13:00 AM", "contradict"),
        ("", "2024-03-01 10:00 IST", "time_zone"),
    ],
)
def test_a_time_that_does_not_fit_is_rejected(headwater, pattern, cell, advice):
    kept, (message,), _ = times(headwater, [cell], pattern and f"time_format = '{pattern}'")
    assert kept == [] and advice in message


def test_a_short_year_is_not_in_antiquity(headwater):
    cells = ["06/05/2023 10:00", "06/05/24 10:00", "07/05/24 10:00"]
    kept, _, said = times(headwater, cells, "time_format = '%d/%m/%Y %H:%M'")
    assert [time[:10] for time in kept] == ["2023-05-06", "2024-05-06", "2024-05-07"]
    assert said.count("%y") == 1


def test_a_pattern_without_a_year_gets_a_warning(headwater):
    then = datetime.datetime.now(datetime.UTC) - datetime.timedelta(days=30)
    kept, _, said = times(headwater, [f"{then:%b %d}"], "time_format = '%b %d'")
    assert kept == [f"{then:%Y-%m-%d}T00:00:00Z"] and "time_year" in said


def test_a_pattern_without_a_day_gets_a_warning(headwater):
    kept, _, said = times(headwater, ["2024-03"], "time_format = '%Y-%m'")
    assert kept == ["2024-03-01T00:00:00Z"] and "has no day" in said


def test_spellings_with_one_meaning_need_no_pattern(headwater):
    cells = [
        "1 Mar 2024 10:00:00",
        "01-MAR-2024 10:00",
        "01MAR2024:10:00:00",
        "01/Mar/2024:11:00:00 +0100",
        "March 1st, 2024 at 10:00 AM",
        "Mar 1, 2024, 10:00:00\u202fAM",
        "Fri, 01 Mar 2024 10:00:00 GMT",
        "Fri Mar  1 10:00:00 2024",
        "Fri Mar 01 10:00:00 UTC 2024",
        "Fri Mar 01 2024 11:00:00 GMT+0100 (Central European Standard Time)",
        "2024-Mar-01 10:00",
        "2024.3.1 10:00",
        "2024-061T10:00",
        "2024-W09-5T10:00",
        "20240301T100000Z",
        "2024-03-01 11:00:00 +0100 CET",
        "2024-03-01T11:00+01:00[Europe/Berlin]",
        "2024-03-01 5:00 America/New_York",
    ]
    assert times(headwater, cells) == ([TEN] * len(cells), [], "")


def test_syslog_gets_its_year_and_passes_new_year(headwater):
    cells = ["Dec 31 23:59:58", "Jan  1 00:00:01", "Dec 31 23:59:59", "Feb 29 00:00:00"]
    for pattern in ("", ", time_format = '%b %d %T'"):
        kept, _, _ = times(headwater, cells, "time_year = '2023', lateness = '1m'" + pattern)
        assert [time[:10] for time in kept] == [
            "2023-12-31",
            "2024-01-01",
            "2023-12-31",
            "2024-02-29",
        ]


def test_the_current_year_is_the_last_twelve_months(headwater):
    then = datetime.datetime.now(datetime.UTC) - datetime.timedelta(days=300)
    kept, _, _ = times(headwater, [f"{then:%b %d %H:%M}"], "time_year = 'current'")
    assert kept == [f"{then:%Y-%m-%dT%H:%M}:00Z"]


@pytest.mark.parametrize(
    ("choice", "local", "utc"),
    [
        ("earlier", "02:30", "00:30"),
        ("later", "02:30", "01:30"),
        ("by order", "01:30 02:00 02:30 02:00 02:30 03:00", "23:30 00:00 00:30 01:00 01:30 02:00"),
        ("by order", "01:00 02:00 02:00 03:00", "23:00 00:00 01:00 02:00"),
        ("by order", "01:00 01:00 02:00 02:00 02:00 02:00", "23:00 23:00 00:00 00:00 01:00 01:00"),
        ("by order", "02:10 02:10 02:09 02:59 02:01 02:58", "00:10 00:10 00:09 00:59 01:01 00:58"),
    ],
)
def test_the_table_says_which_repeated_hour_is_meant(headwater, choice, local, utc):
    cells = [f"2023-10-29 {clock}" for clock in local.split()]
    options = f"{BERLIN}, lateness = '5m', repeated_hour = '{choice}'"
    kept, rejected, said = times(headwater, cells, options)
    assert ([time[11:16] for time in kept], rejected, said) == (utc.split(), [], "")


def test_a_repeated_hour_gets_one_warning(headwater):
    kept, _, said = times(headwater, ["2023-10-29 02:00", "2023-10-29 02:30"], BERLIN)
    assert kept == ["2023-10-29T00:00:00Z", "2023-10-29T00:30:00Z"]
    assert said.count("repeated_hour") == 1


def test_an_abbreviation_settles_a_repeated_hour(headwater):
    cells = ["2023-10-29 02:30 CEST", "Sun Oct 29 02:30:00 CET 2023"]
    expected = ["2023-10-29T00:30:00Z", "2023-10-29T01:30:00Z"]
    assert times(headwater, cells, BERLIN) == (expected, [], "")


def test_a_column_may_have_its_own_options(headwater):
    options = (
        "time_format = '%d/%m/%Y %H:%M', sent.time_unit = 'ms', "
        "due.time_format = '%m/%d/%y %H', due.time_zone = 'Asia/Tokyo'"
    )
    content = "ts,sent,due\n01/03/2024 10:00,1709287200000,03/01/24 19\n"
    run = run_of(headwater, content, "sent TIMESTAMP, due TIMESTAMP", options)
    assert headwater.objects(*run)[0]["row"] == {"ts": TEN, "sent": TEN, "due": TEN}


@pytest.mark.parametrize(
    ("option", "advice"),
    [
        ("n.time_unit = 'ms'", "no TIMESTAMP column n"),
        ("ts.lateness = '1s'", "no column option lateness"),
        ("ts.time_unit = 'h'", "'ms'"),
        ("ts.time_format = '%H:%M'", "no date"),
        ("time_year = '24'", "'current'"),
        ("repeated_hour = 'first'", "'by order'"),
    ],
)
def test_an_option_that_cannot_work_is_refused(headwater, option, advice):
    query = run_of(headwater, "", "n BIGINT", option)[1]
    assert advice in headwater("check", query, status=2).stderr


def test_one_wrong_time_gets_advice_that_works(headwater):
    cells = [f"2024-03-01 00:00:0{second}" for second in range(6)]
    cells[2] = "2026-03-01 00:00:02"
    kept, _, said = times(headwater, cells, "")
    assert len(kept) == 3 and "t:3 jumped ahead, and made 3 of them late" in said
    advice = re.search("max_jump = '[^']+'", said)[0]
    for batch in ("1", "3", "100"):
        run = run_of(headwater, "\n".join(["ts", *cells]), options=advice)
        kept, _, _ = read(headwater, run, "ts", "--batch-rows", batch)
        (reject,) = headwater.rejects()
        assert len(kept) == 5 and reject["row"] == {"ts": "2026-03-01T00:00:02Z"}
