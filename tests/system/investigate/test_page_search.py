"""Finding results, steps and inputs on the page."""

from searches import ALERTS, ROWS, SEARCHES
from selenium.webdriver.common.keys import Keys

FLEET = """
CREATE TABLE readings (ts TIMESTAMP, meter BIGINT, wh BIGINT) WITH (event_time = 'ts');
CREATE VIEW totals AS SELECT meter, window_time, sum(wh) AS total
  FROM TUMBLE(readings, ts, INTERVAL '1 day') GROUP BY meter, window_time;
CREATE VIEW fleet AS SELECT count(*) AS meters, sum(total) AS total
  FROM TUMBLE(totals, window_time, INTERVAL '1 day') GROUP BY window_end;
"""


def test_every_term_must_hold_of_a_whole_value(screen, record):
    record(ALERTS, ROWS)
    screen.open()
    for text, numbers in SEARCHES.items():
        assert screen.search("result", text) == [f"alerts:{n}" for n in numbers], text
    assert screen.search("result", "metre=137") == []
    assert "None has a column metre" in screen.find("#result-note").text


def test_a_search_says_what_it_hides_and_does_not_outlast_its_rows(screen, record):
    (peak,) = (result for result in record() if result["id"] == "peaks:3")
    screen.open(at="#peaks%3A3")
    assert screen.search("input", "5000") == ["readings:10"]
    step = next(step for step in peak["steps"] if "readings:10" not in step["parents"])
    screen.click(".node.step .name", step["id"])
    assert screen.texts("#inputs td:first-child") == step["parents"]

    assert screen.search("input", step["parents"][0]) == step["parents"][:1]
    assert "The search hides 3 of 4" in screen.find("#input-note").text
    screen.find("#input-note button").click()
    assert screen.texts("#inputs td:first-child") == step["parents"]
    assert not screen.find("#input-note").is_displayed()


def test_one_of_6000_steps_is_found_and_read(screen, record):
    record(FLEET, "ts,meter,wh\n" + "".join(f"{n},{n},{n * 7 % 6000}\n" for n in range(6000)))
    screen.open()
    screen.find(".node.more").click()
    assert screen.has_focus("#step-search") and screen.is_in_sight("#step-search")
    assert screen.texts("#steps-pager span") == ["1–10 of 6,000"]
    screen.focus("#steps-pager [aria-label='Last page']")
    screen.press(Keys.ENTER)
    assert screen.has_focus("#steps-pager [aria-label='Previous page']")
    for first in ("0", "5999"):
        screen.click("#steps th button", "total")
        assert screen.texts("#steps td[data-name=total]")[0] == first

    (step,) = screen.search("step", "meter=5137")
    screen.click("#steps td:first-child", step)
    cells = dict(zip(screen.texts("#step-cells dt"), screen.texts("#step-cells dd"), strict=True))
    assert (cells["meter"], cells["total"]) == ("5137", str(5137 * 7 % 6000))
    assert screen.is_in_sight("#step-cells")
    assert screen.texts("#inputs td:first-child") == ["readings:5138"]
    assert screen.texts(".node[aria-current=true] .name") == [step]
