"""Getting about the page: by its address, by touch and by the keyboard."""

from selenium.webdriver.common.keys import Keys


def test_an_address_shows_its_result_or_says_that_there_is_none(screen, record):
    record()
    screen.open(at="#peaks:2")
    assert screen.find("#result-id").text == "peaks:2"
    assert screen.is_in_sight("#result-id")
    for unknown in ("peaks:26", "100%"):
        screen.go_to(unknown)
        assert screen.find("#missing-id").text == unknown and screen.is_in_sight("#missing")
        assert not screen.find("#explanation").is_displayed()
        assert screen.texts("#results [aria-current=true]") == []
    screen.click("#results .id", "peaks:3")
    assert screen.browser.current_url.endswith("#peaks:3")
    assert screen.find("#result-id").text == "peaks:3"
    assert not screen.find("#missing").is_displayed()


def test_back_returns_to_the_last_result(screen, record):
    record()
    screen.open()
    screen.browser.execute_cdp_cmd("Page.resetNavigationHistory", {})  # it holds only 50
    for result in ("peaks:3", "spikes:1", "spikes:1"):
        screen.click("#results .id", result)
    assert screen.browser.execute_script("return history.length") == 3
    for result in ("peaks:3", "peaks:7"):
        screen.go_back()
        assert screen.find("#result-id").text == result


def test_the_impact_card_covers_nothing_and_goes_with_its_input(screen, record):
    record()
    screen.open(at="#peaks%3A3")
    screen.click("#inputs td:first-child", "readings:10")
    screen.scroll_to("#results")
    assert screen.is_in_sight("#results button")
    screen.click("#caused .id", "peaks:4")
    assert screen.find("#impact-id").text == "readings:10"
    screen.click("#results .id", "peaks:7")
    assert not screen.find("#impact").is_displayed()
    assert screen.texts("#inputs [aria-current=true]") == []


def test_the_answer_to_a_tap_is_in_sight(screen, record):
    record()
    screen.open()
    screen.click("#results .id", "peaks:6")
    assert screen.is_in_sight("#result-id")
    screen.find(".node.step").click()
    assert screen.is_in_sight("#inputs-title")
    screen.find("#inputs tbody tr").click()
    assert screen.is_in_sight("#impact-id")
    screen.find("#caused button").click()
    assert screen.is_in_sight("#result-id")
    screen.mouse_at("#timeline", 0.5, 0.5).click().perform()
    assert screen.find("#result-id").text == "spikes:1" and screen.is_in_sight("#result-id")
    body = screen.find("body")
    assert body.get_property("scrollWidth") == body.get_property("clientWidth")


def test_the_focus_stays_on_a_choice_or_goes_to_its_answer(screen, record):
    record(rows="ts,meter,wh\n" + "".join(f"{n * 600},0,1\n" for n in range(24)))
    screen.open()
    for choice, key, then in (
        ("#results button:nth-child(3)", Keys.ENTER, "#results [aria-current=true], #why"),
        (".node.step", Keys.SPACE, ".node.step[aria-current=true], #inputs-card"),
        ("#all-inputs", Keys.ENTER, "#inputs-card"),
        ("#inputs tbody tr", Keys.ENTER, "#inputs [aria-current=true], #impact"),
        ("#caused button", Keys.ENTER, "#caused [aria-current=true], #why"),
        ("#impact-close", Keys.ENTER, "#inputs tbody tr"),
        (".node.more", Keys.ENTER, ".node:not(.more)"),
    ):
        screen.focus(choice)
        screen.press(key)
        assert screen.has_focus(then), choice


def test_the_keyboard_reaches_the_timeline(screen, record):
    record()
    screen.open()
    screen.press(Keys.TAB)
    assert screen.has_focus("#timeline")
    screen.press(Keys.LEFT, Keys.LEFT, Keys.RIGHT)
    assert screen.find("#tooltip .id").text == "peaks:6"
    screen.press(Keys.HOME, "+")
    assert "peaks:7" not in screen.texts("#results .id")
    screen.press("-")
    assert len(screen.texts("#results .id")) == 8
    screen.press(Keys.HOME, Keys.ENTER)
    assert screen.find("#result-id").text == "peaks:1"
