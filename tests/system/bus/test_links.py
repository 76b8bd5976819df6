"""--console-url."""

import json

from following import run
from workload import TABLE, counting, json_lines

SQL = TABLE.format("") + 'CREATE VIEW "é ""#1/%" AS SELECT meter FROM readings;'
FRAGMENT = "%C3%A9%20%22%231%2F%25:2"


def two_rows(headwater):
    return run(headwater, SQL, headwater.write("rows.jsonl", json_lines(counting(0, 2))))


def test_a_result_links_to_its_page_and_can_still_be_explained(headwater, nats, topic):
    flags = ("--journal", "j", "--output", nats.url(topic))
    headwater(*two_rows(headwater), *flags, "--console-url", "http://127.0.0.1:7878/")
    bridge = ("bridge", "j", nats.url(topic + "feed"), "--format", "json")
    headwater(*bridge, "--console-url", "https://127.0.0.1/ops")
    [only] = headwater.objects("runs", "j")

    sent = nats.all(topic)[1].decode()
    assert json.loads(sent)["link"] == f"http://127.0.0.1:7878/?run={only['run']}#{FRAGMENT}"
    events = [message.decode() for message in nats.all(topic + "feed")]
    linked = [event for event in events if "link" in json.loads(event)]
    assert [json.loads(event)["event"] for event in linked] == ["result"] * 2
    assert json.loads(linked[1])["link"] == f"https://127.0.0.1/ops/?run={only['run']}#{FRAGMENT}"
    for message in (sent, linked[1], json.dumps(json.loads(sent), indent=2)):
        [why] = headwater.objects("why", "j", message)
        assert why["inputs"][0]["id"] == "readings:2"


def test_links_that_could_not_work_are_refused(headwater, nobody):
    bus, url = f"nats://{nobody}/t", ("--console-url", "http://127.0.0.1:7878")
    sending = (*two_rows(headwater), "--output", bus)
    for arguments, words in [
        ((*sending, *url), "requires --journal"),
        ((*two_rows(headwater), "--journal", "j", *url), "needs --output URL"),
        (("bridge", "j", bus, *url), "needs --format json"),
        *(
            ((*sending, "--journal", "j", "--console-url", bad), "must be such as")
            for bad in ("127.0.0.1:7878", "http://", 'http://127.0.0.1/"', "http://127.0.0.1/#a")
        ),
    ]:
        assert words in headwater(*arguments, status=2).stderr
    assert not (headwater.folder / "j").exists()
