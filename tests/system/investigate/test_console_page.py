"""The console in headless Chromium, on a desktop and on a phone."""

import shutil
import time

from console import Console, eventually
from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

ONE_WINDOW = """
CREATE TABLE readings (ts TIMESTAMP, wh BIGINT, note TEXT) WITH (event_time = 'ts');
SELECT max(wh) AS peak FROM TUMBLE(readings, ts, INTERVAL '7 days') GROUP BY window_end;
"""

HOLD_NEXT_WHY = """
const original = fetch;
fetch = (url, options) => {
  if (!String(url).includes("api/why?")) return original(url, options);
  fetch = original;
  const held = new Promise((resolve) => (window.release = resolve));
  return original(url, options).then((response) => held.then(() => response));
};"""


def box(name):
    return f".page:not([hidden]) .stream[href$='view={name}']"


def test_a_live_run_is_followed(tab, headwater, writer):
    console = Console(headwater)
    tab.visit(console)
    tab.says(box("readings"), "rows in 25 rows out 25 rejected 0 memory")
    tab.says(box("peaks"), "held back by readings, partition 0")
    tab.says("#newest button:first-child", "spikes:2")
    assert len(tab.texts("#query-graph .arrow")) == 3
    writer.stdin.write("0,0,1\n19800,1,7777\n")
    writer.stdin.flush()
    tab.says("#newest .new", "spikes:3")
    tab.says(box("readings"), "rows in 27 rows out 26 rejected 1")
    tab.tap(box("spikes"))
    tab.shows("#sql", ["CREATE VIEW spikes AS SELECT meter, wh FROM readings WHERE wh > 1000;"])
    assert tab.is_in_sight("#sql-title")

    tab.go_to("#peaks:5")
    tab.shows("tr.live td:first-child", [f"readings:{n}" for n in range(17, 21)])
    tab.tap("tr.live")
    tab.says("#impact-verdict", "Live, so it may cause more. It caused 1 result")
    tab.says("#key-others", "not recorded")
    writer.stdin.close()
    tab.shows("#state", ["ended"])
    tab.shows("tr.live td:first-child", [])
    tab.says("#impact-verdict", "Expired")
    tab.says("#results button:first-child", "peaks:7")


def test_a_click_is_not_lost_to_news_of_the_run(tab, headwater, writer):
    console = Console(headwater)
    tab.visit(console)
    tab.says("#newest button:first-child", "spikes:2")
    tab.settle()
    tab.mouse_at("#newest button", 0.5, 0.5).click_and_hold().perform()
    # With this, the list would have another result in the place of the one that is held.
    writer.stdin.write("19800,1,7777\n")
    writer.stdin.flush()
    eventually(lambda: console.ask("results")["results"][0]["id"], "spikes:3")
    time.sleep(2)  # two polls; nothing shows that the page is holding back
    ActionChains(tab.browser, 0).release().perform()
    tab.shows("#result-id", ["spikes:2"])
    tab.says("#results button:first-child", "spikes:3")


def test_selected_text_outlasts_a_poll(tab, headwater, writer):
    tab.visit(Console(headwater), "#peaks:5")
    tab.shows("tr.live td:first-child", [f"readings:{n}" for n in range(17, 21)])
    cell = tab.find("tr.live td")
    tab.browser.execute_script("getSelection().selectAllChildren(arguments[0])", cell)
    tab.await_answers("live", 2)
    assert tab.browser.execute_script("return String(getSelection())").strip() == "readings:17"


def test_a_link_may_come_before_its_result(tab, headwater, writer):
    tab.visit(Console(headwater), "#spikes:3")
    tab.says("#result-status", "spikes:2")
    assert not tab.find("#explanation").is_displayed()
    writer.stdin.write("19800,1,7777\n")
    writer.stdin.flush()
    tab.shows("#result-cells dd", ["1", "7777"])


def test_a_result_opens_on_what_matters(tab, night):
    tab.visit(night, "#blackouts:2")
    tab.says("#standing-out", "firmware = 4.2 these 100% other readings 0%")
    assert tab.is_in_sight("#result-id")
    tab.says("#result-about", "window 2024-03-01 02:00 to 2024-03-01 03:00 · from 6 inputs")
    tab.says("#key-others", "16 recorded rows")
    assert Select(tab.find("#column")).first_selected_option.text == "plot wh"
    assert "sum(wh) = 0" in tab.drawing("#plot")
    parts = ("#standing-out", "#graph", "#inputs")
    assert sorted(parts, key=lambda part: tab.find(part).location["y"]) == list(parts)

    tab.click("#results .id", "peaks:1")
    tab.says("#standing-out", "max(wh) in peaks was decided by 1 input")
    drawn = tab.drawing("#plot")
    assert "max(wh) > 150" in drawn and "sum(wh) = 0" not in drawn and "ring" in drawn
    (deciding,) = night.ask("summary", id="peaks:1")["deciding"][0]["inputs"]
    tab.click("#standing-out .choices .id", deciding["id"])
    tab.shows("#caused .id", ["peaks:1"])
    assert tab.is_in_sight("#impact-id")


def test_every_view_has_an_address(tab, night):
    tab.visit(night, "#/results")
    tab.shows("#result-id", ["blackouts:3"])
    tab.fill("#result-search", "mill 02:00")
    tab.shows("#results .id", ["blackouts:2"])
    tab.says("#result-note", "The search finds 1.")
    tab.click("#results .id", "blackouts:2")
    tab.shows("#result-id", ["blackouts:2"])
    tab.click("#steps td:first-child", "idle#2")
    tab.click("#inputs td:first-child", "readings:42")
    assert tab.address() == "#blackouts:2?q=mill+02:00&step=idle%232&input=readings:42"
    assert f"?run={night.ask('run')['run']}#" in tab.browser.current_url

    tab.browser.refresh()
    tab.shows("#inputs td:first-child", ["readings:34", "readings:42"])
    tab.shows("#impact-id, #results .id", ["blackouts:2", "readings:42"])
    tab.go_back()
    tab.shows("#result-id", ["blackouts:3"])
    assert not tab.find("#impact").is_displayed()
    tab.go_to("#/results?from=junk")
    tab.says("#search-status", "must be a time")
    tab.shows("#results .id", [])
    tab.go_to("#/elsewhere")
    assert tab.find("#nowhere").is_displayed()


def test_why_not_marks_the_graph(tab, night):
    tab.visit(night, "#/why-not")
    tab.says("#why-not-columns", "street, hour, meters")
    tab.fill("[name=condition]", "street = 'Quay Road' AND hour = '2024-03-01 02:00'" + Keys.ENTER)
    tab.says(box("blackouts"), "1 dropped: count(*) >= 3")
    assert tab.texts(box("peaks") + " p") == [] and tab.is_in_sight("#why-not-answer h2")
    assert tab.texts("#findings .compared")[0] == "count(*)=2 "
    tab.browser.refresh()
    tab.says("#findings", "blackouts: 1 dropped")
    tab.fill("[name=condition]", "colour = 3" + Keys.ENTER)
    tab.says("#why-not-status", "colour")
    assert not tab.find("#why-not-answer").is_displayed()


def test_what_if_and_impact(tab, night):
    tab.visit(night, "#/what-if")
    sql = night.ask("query")["sql"]
    eventually(lambda: tab.find("textarea").get_property("value"), sql)
    tab.browser.execute_script(
        "arguments[0].value = arguments[1]", tab.find("textarea"), sql.replace(">= 3", "= 2")
    )
    tab.tap("#what-if-form .primary")
    tab.says("#differences-title", "1 result added, 3 removed")
    assert tab.is_in_sight("#differences-title")
    tab.tap("#differences .added")
    tab.says("#differences details[open]", "street=Quay Road meter=")
    tab.click("#differences a", "blackouts:2")
    tab.shows("#result-id", ["blackouts:2"])

    tab.click("nav a", "Impact")
    tab.says("#impact-columns", "firmware")
    tab.fill("[name=where]", "firmware = '4.2' AND ts >= '2024-03-01 02:00'" + Keys.ENTER)
    tab.says("#affected", "blackouts:2")
    tab.fill("[name=where]", "readings:33" + Keys.ENTER)
    tab.says("#affected-title", "readings:33 caused")


def test_a_large_journal(tab, large):
    console = large.console()
    tab.visit(console, "#/results")
    tab.says("#results-pager", "1,200,000 results")
    tab.shows("#result-id", ["copies:1200000"])
    tab.fill("#result-search", "meter=7")
    tab.says("#results-pager", "1,200 results")
    tab.shows("#results button:first-child .id", ["copies:1199008"])
    tab.click("#results-pager button", "Older ›")
    tab.shows("#results button:first-child .id", ["copies:1190008"])
    tab.mouse_at("#timeline", 0.1, 0.2).click_and_hold().perform()
    tab.mouse_at("#timeline", 0.5, 0.2).release().perform()
    tab.says("#results-pager", "0 results")
    tab.tap("#unzoom")
    tab.fill("#result-search", "meter=-1")
    tab.shows("#results .id", ["copies:1"])
    tab.fill("#result-search", "metre=7")
    tab.says("#result-note", "None has a column metre")
    assert len(tab.texts("body *")) < 1000

    tab.click("nav a", "What if")
    eventually(tab.find("textarea").is_displayed)
    tab.find("textarea").send_keys(large.endless.removeprefix(large.sql), Keys.CONTROL, Keys.ENTER)
    eventually(lambda: len(tab.texts("#what-if-status progress[value]")), 1)
    assert tab.texts("#what-if-status button") == ["Cancel"]
    tab.find("#what-if-status button").click()  # `tap` would wait for the endless work
    tab.says("#what-if-status", "Cancelled")
    eventually(console.children, [])


def test_a_result_too_large_to_list_is_still_summed_up(tab, headwater, record):
    record(ONE_WINDOW, "ts,wh,note\n" + "".join(f"{n},{n},{'x' * 2**16}\n" for n in range(520)))
    tab.visit(Console(headwater), "#result:1")
    tab.says("#result-status", "at most 32")
    tab.says("#why", "max(wh) in result was decided by 1 input")
    assert tab.texts("#result-cells dd") == ["519"] and not tab.find("#graph").is_displayed()


def test_text_stays_text(tab, headwater, awkward):
    tab.visit(Console(headwater))
    tab.shows("#query-graph .id", [awkward.table, "nodes"])
    tab.tap("#query-graph .table")
    tab.shows("#sql-title", [awkward.table])
    tab.go_to("#nodes:1")
    tab.shows("#inputs td:nth-child(3)", list(awkward.texts))
    assert tab.texts("#inputs td:nth-child(4)") == [str(2**53 + 1)] * len(awkward.texts)
    tab.tap("#inputs tbody tr")
    tab.shows("#caused .id", ["nodes:1"])
    tab.says("#standing-out", "<img src=x")
    assert tab.texts("img, i") == [] and len(tab.texts("script")) == 1


def test_it_waits_for_a_console_that_has_gone_and_for_a_run(tab, headwater, night):
    tab.visit(night, "#peaks:1")
    tab.shows("#result-id", ["peaks:1"])
    night.process.kill()
    night.process.wait()
    tab.go_to("#blackouts:2")
    tab.says("#result-status", "does not answer")
    Console(headwater, port=night.port)
    tab.shows("#result-cells dd", ["Mill Lane", "2024-03-01T02:00:00Z", "3"])
    shutil.rmtree(headwater.folder / "j")
    tab.says("#offline", "Go to the latest run")


def test_an_answer_that_comes_late_is_not_shown(tab, night):
    tab.visit(night, "#blackouts:1")
    tab.shows("#result-id", ["blackouts:1"])
    tab.browser.execute_script(HOLD_NEXT_WHY)
    for address in ("#blackouts:2", "#peaks:1", "#blackouts:2"):
        tab.go_to(address)
    tab.says("#standing-out", "firmware = 4.2")
    tab.browser.execute_async_script("release(); setTimeout(arguments[0], 300)")
    assert tab.find("#graph").is_displayed() and len(tab.texts("#inputs tbody tr")) == 6


def test_the_keyboard_and_a_draft_survive_a_change_of_page(tab, night):
    tab.visit(night, "#/what-if")
    eventually(tab.find("textarea").is_displayed)
    tab.find("textarea").send_keys("-- mine")
    tab.go_to("#/query")
    tab.says("#newest", "blackouts:3")
    tab.focus("#newest button")
    tab.press(Keys.ENTER)
    tab.shows("#result-id", ["blackouts:3"])
    assert tab.has_focus("#results-page, #results-page *")
    tab.go_to("#/what-if")
    assert tab.find("textarea").get_property("value").endswith("-- mine")
    tab.tap("#what-if-reset")
    assert tab.find("textarea").get_property("value") == night.ask("query")["sql"]
