"""Who may use the console, and how much a request may take."""

import base64
import json
import re
import signal
import socket
from pathlib import Path

import pytest
from console import Console, eventually, read_if_there

TOKEN = "0123456789abcdef"


def test_other_names_and_sites_are_refused(headwater, record):
    record()
    console = Console(headwater, "--allow-host", "ops.example")
    own = f"127.0.0.1:{console.port}"
    for path, headers, status in [
        ("/api/run", {"Host": "localhost:9000"}, 200),  # through a tunnel
        ("/api/run", {"Host": "[::1]"}, 200),
        ("/api/run", {"Host": "OPS.example", "Origin": "https://ops.example"}, 200),
        ("/api/run", {"Origin": f"http://{own}", "Sec_Fetch_Site": "same-origin"}, 200),
        ("/", {"Sec_Fetch_Site": "cross-site"}, 200),  # a link in an alert
        ("/", {"Host": f"other.example:{console.port}"}, 403),
        ("/", {"Host": "127.0.0.1.other.example"}, 403),
        ("/", {"Host": "192.0.2.1"}, 403),
        ("/", {"Host": ""}, 403),
        ("/api/run", {"Origin": "http://other.example"}, 403),
        ("/api/run", {"Origin": "http://127.0.0.1:1"}, 403),
        ("/api/run", {"Origin": "null"}, 403),
        ("/api/run", {"Sec_Fetch_Site": "cross-site"}, 403),
        ("/api/run", {"Sec_Fetch_Site": "same-site"}, 403),
    ]:
        assert console.send("GET", path, **headers).status == status, headers


def test_the_page_may_run_only_its_own_script(night):
    first, second = (night.send("GET", "/") for _ in range(2))
    policy = first.getheader("Content-Security-Policy")
    (nonce,) = re.findall(r'<script nonce="(\w+)">', first.text)
    assert f"default-src 'none'; script-src 'nonce-{nonce}';" in policy and nonce not in second.text
    assert "frame-ancestors 'none'" in policy and "unsafe" not in policy
    assert night.send("GET", "/api/run").getheader("X-Content-Type-Options") == "nosniff"


@pytest.mark.parametrize("saved", [TOKEN, f"\ufeff{TOKEN} \r\n"])
def test_a_token_is_needed_once_there_is_one(headwater, record, saved):
    record()
    console = Console(headwater, "--token-file", headwater.write("token", saved))
    basic = "Basic " + base64.b64encode(f"anyone:{TOKEN}".encode()).decode()
    for given, status in [
        (f"Bearer {TOKEN}", 200),
        (basic, 200),
        (f"Bearer {TOKEN[:-1]}", 401),
        (f"Bearer {TOKEN}{TOKEN}", 401),
        ("Bearer ", 401),
        ("Basic !", 401),
    ]:
        assert console.send("GET", "/api/run", Authorization=given).status == status, given
    assert console.send("GET", "/").getheader("WWW-Authenticate").startswith("Basic")
    assert console.send("GET", "/", Authorization=basic, Host="192.0.2.1").status == 200
    assert console.send("GET", "/", Authorization=basic, Host="other.example").status == 403


def test_bad_flags_are_refused_before_it_listens(headwater, night):
    headwater.write("short", "secret\n")
    for flags, status, cause in [
        (["--listen", "0.0.0.0:0"], 2, "needs --token-file"),
        (["--listen", "7878"], 2, "is not HOST:PORT"),
        (["--listen", "127.0.0.1:70000"], 2, "is not HOST:PORT"),
        (["--listen", "127.0.0.1:0", "--token-file", "short"], 2, "at least 16"),
        (["--listen", "127.0.0.1:0", "--memory-limit", "1KiB"], 2, "32MiB or more"),
        (["--listen", f"127.0.0.1:{night.port}"], 1, "in use"),
    ]:
        assert cause in headwater("console", "j", *flags, status=status).stderr


def test_the_size_and_number_of_requests_are_bounded(night):
    assert night.send("POST", "/api/what-if", Content_Length=str(3 << 20)).status == 413
    assert night.send("POST", "/api/what-if", Transfer_Encoding="chunked").status == 411
    assert night.send("GET", "/", Padding="x" * 40_000).status == 431
    idle = [socket.create_connection(("127.0.0.1", night.port)) for _ in range(64)]
    with pytest.raises(ConnectionError):
        night.send("GET", "/")
    for connection in idle:
        connection.close()

    def answers():
        try:
            return night.send("GET", "/").status == 200
        except ConnectionError:
            return False

    eventually(answers)


def test_long_work_reports_progress_and_is_cancelled(large):
    console = large.console()
    jobs = [json.loads(console.begin("what-if", sql=large.endless).text)["job"] for _ in range(3)]
    assert "try again" in console.ask("summary", id="copies:1", status=503)["error"]
    assert console.ask("results", limit=1)["results"] and console.ask("why", id="copies:1")
    for job in jobs[1:]:
        assert console.send("DELETE", f"/api/jobs/{job}").status == 200
    assert len(console.children()) == 1
    eventually(
        lambda: 0 < json.loads(console.send("GET", f"/api/jobs/{jobs[0]}").text)["progress"] < 1
    )
    assert console.ask("summary", id="copies:1")["row"]["meter"] == -1


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_question_does_not_outlive_the_console(large, ending):
    console = large.console()
    assert console.begin("what-if", sql=large.endless).status == 202
    (child,) = console.children()
    console.process.send_signal(ending)
    eventually(lambda: read_if_there(Path(f"/proc/{child}/cmdline")), "")


def test_a_question_is_held_to_its_time_and_memory(large):
    console = large.console("--time-limit", "1s")
    assert (
        "more than the 1 second" in console.ask("what-if", sql=large.endless, status=422)["error"]
    )
    console = large.console("--memory-limit", "64MiB")
    hungry = large.sql.replace("SELECT meter,", "SELECT repeat('x', 1000000 + meter) AS meter,")
    assert "more than the 64 MiB" in console.ask("what-if", sql=hungry, status=422)["error"]
    assert console.ask("why", id="copies:5")["row"]["wh"] == 5
