"""The page, in headless Chromium."""

ONE_WINDOW = """
CREATE TABLE readings (ts TIMESTAMP, wh BIGINT, note TEXT) WITH (event_time = 'ts');
SELECT count(*) AS n FROM TUMBLE(readings, ts, INTERVAL '7 days') GROUP BY window_end;
"""


def test_from_a_result_to_an_input_to_all_it_caused(page, record):
    (peak,) = (result for result in record() if result["id"] == "peaks:3")
    page.open()
    page.click("#results .id", "peaks:3")
    assert page.texts("#result-cells dd") == [str(peak["row"]["peak"])]
    assert page.texts("#inputs td:first-child") == [row["id"] for row in peak["inputs"]]
    assert sorted(page.texts(".node.step .name")) == sorted(step["id"] for step in peak["steps"])

    step = peak["steps"][0]
    page.click(".node.step .name", step["id"])
    assert page.texts("#inputs td:first-child") == step["parents"]
    page.find("#all-inputs").click()

    page.mouse_at("#plot", 0.65, 0.05).click().perform()  # the highest point
    assert page.find("#impact-id").text == "readings:10"
    assert page.texts("#caused .id") == ["spikes:1", "peaks:3", "peaks:4"]
    page.click("#caused .id", "spikes:1")
    assert page.texts(".node .name") == ["spikes:1", "readings:10"]


def test_the_timeline_picks_and_zooms(page, record):
    record()
    page.open(at="#peaks%3A2")
    assert page.find("#result-id").text == "peaks:2"
    page.mouse_at("#timeline", 0.5, 0.5).click().perform()  # the second lane
    assert page.find("#result-id").text == "spikes:1"
    page.mouse_at("#timeline", 0.75, 0.2).click_and_hold().perform()
    page.mouse_at("#timeline", 0.99, 0.2).release().perform()
    assert page.texts("#results .id") == ["peaks:7", "peaks:6"]
    page.find("#unzoom").click()
    assert len(page.texts("#results .id")) == 8


def test_live_and_expired_inputs_look_different(page, writer):
    page.open(at="#peaks%3A5")
    assert page.find("#state").text == "still being written"
    assert page.texts("tr.expired td:first-child") == [f"readings:{n}" for n in range(13, 17)]
    assert page.texts("tr.live td:first-child") == [f"readings:{n}" for n in range(17, 21)]
    marks = [page.find(f"tr .mark.{state}") for state in ("live", "expired")]
    for style in ("background-color", "border-radius"):
        assert len({mark.value_of_css_property(style) for mark in marks}) == 2
    page.find("tr.live").click()
    assert "may cause more" in page.find("#impact-verdict").text


def test_a_result_with_100000_inputs(page, record):
    record(ONE_WINDOW, "ts,wh,note\n" + "".join(f"{n},{n % 977},\n" for n in range(100_000)))
    page.open()
    assert page.texts("#inputs-pager span") == ["1–10 of 100,000"]
    shown = len(page.texts(".node.expired"))
    page.find(".node.more").click()
    assert len(page.texts(".node.expired")) == shown + 25
    page.find("#inputs-pager [aria-label='Last page']").click()
    page.click("#inputs td:first-child", "readings:100000")
    assert page.texts("#caused .id") == ["result:1"]
    assert page.texts(".node[aria-current=true] .name") == ["readings:100000"]
    page.find("#input-search").send_keys("readings:5432")
    assert page.texts("#inputs td:first-child") == ["readings:5432"]
    assert len(page.texts("body *")) < 1000


def test_text_stays_text(page, awkward):
    page.open()
    assert page.texts("#inputs td:nth-child(3)") == list(awkward.texts)
    assert page.texts("#inputs td:nth-child(4)") == [str(2**53 + 1)] * len(awkward.texts)
    assert awkward.column in page.texts("#inputs th")
    page.find("#inputs tbody tr").click()
    assert page.texts("#impact-id") == [awkward.table + ":1"]
    assert page.texts("img, i") == [] and len(page.texts("script")) == 2


def test_no_results(page, record):
    record()
    page.open("--from", "2000-01-01")
    assert page.find("#empty").is_displayed()


def test_too_much_for_a_page_is_refused(headwater, record):
    record(ONE_WINDOW, "ts,wh,note\n" + "".join(f"{n},1,{'x' * 2**20}\n" for n in range(33)))
    assert "at most 32 MiB" in headwater("view", "j", "-o", "page.html", status=1).stderr
    assert list(headwater.folder.glob("page*")) == []
