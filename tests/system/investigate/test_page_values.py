"""Whether the page shows numbers and times truthfully, and the ones that matter."""

import pytest

DOUBLES = """
CREATE TABLE readings (ts TIMESTAMP, x DOUBLE PRECISION) WITH (event_time = 'ts');
SELECT x FROM readings;
"""

DAYS = """
CREATE TABLE readings (ts TIMESTAMP, wh BIGINT) WITH (event_time = 'ts');
CREATE VIEW bad_days AS SELECT {columns} count(*) AS n
  FROM TUMBLE(readings, ts, INTERVAL '1 day') GROUP BY window_start;
"""

BLACKOUTS = """
CREATE TABLE readings (customer_id BIGINT, reading_datetime TIMESTAMP, general_supply_kwh DOUBLE)
  WITH (event_time = 'reading_datetime');
CREATE VIEW blackouts AS SELECT window_start, count(*) AS meters
  FROM TUMBLE(readings, reading_datetime, INTERVAL '30 minutes')
  WHERE general_supply_kwh = 0 GROUP BY window_start HAVING count(*) > 7;
"""

ZEROS = "customer_id,reading_datetime,general_supply_kwh\n" + "".join(
    f"{10017472 + n},2013-07-01T11:30:00Z,0\n" for n in range(20)
)


def test_a_rounded_number_is_marked(screen, record):
    shown = {
        "20240301.0": "x=20240301.0",
        "1234567890123.0": "x=1234567890123.0",
        "0.1234567": "x=0.1234567",
        "8.666666666666666": "x≈8.66667",
        "20240301.123456": "x≈20240301.1",
    }
    record(DOUBLES, "ts,x\n" + "".join(f"{n},{x}\n" for n, x in enumerate(shown)))
    screen.open()
    assert screen.texts("#results .muted")[::-1] == list(shown.values())
    assert screen.texts("#result-cells dd") == ["20240301.123456"]


@pytest.mark.parametrize(
    ("columns", "span"),
    [
        ("window_start AS day,", "window 2024-03-01 00:00 to 2024-03-02 00:00"),
        ("", "first input 2024-03-01 03:00, until 2024-03-02 00:00"),
    ],
)
def test_a_day_lies_over_its_own_date(screen, record, columns, span):
    rows = "ts,wh\n" + "".join(f"2024-03-0{day}T03:00:00Z,0\n" for day in (1, 2))
    record(DAYS.format(columns=columns), rows)
    screen.open(at="#bad_days%3A1")
    drawn = screen.drawing("#timeline")
    assert drawn["2024-03-02"] - drawn["ring"] > 50
    assert "2024-03-03" not in drawn  # there is room for it only under the second day
    assert span in screen.find("#result-about").text
    across = drawn["ring"] / screen.find("#timeline").size["width"]
    screen.mouse_at("#timeline", across, 0.25).perform()
    assert screen.find("#tooltip").text.split("\n")[:2] == ["bad_days:1", span]
    assert screen.is_in_sight("#timeline")


def test_the_zeros_of_a_blackout_are_in_sight(screen, record):
    record(BLACKOUTS, ZEROS)
    screen.open()
    assert screen.texts("#column option:checked") == ["plot general_supply_kwh"]
    assert all(
        "general_supply_kwh=0.0" in text for text in screen.texts(".node.expired text:last-of-type")
    )
    assert len(screen.texts(".node.expired")) > 0
    screen.scroll_to("#inputs")
    assert screen.find("#inputs td:last-child").text == "0.0"
    assert screen.is_in_sight("#inputs td:last-child")


def test_a_grouping_key_is_not_plotted(screen, record):
    record(rows="ts,meter,wh\n" + "".join(f"{n},{n % 3},5\n" for n in range(6)))
    screen.open()
    assert screen.texts("#column option:checked") == ["plot wh"]
