"""URLs, settings, TLS and passwords."""

import re
import shutil
from pathlib import Path

import pytest
from following import await_words, run, start, take
from servers import PASSWORD, SERVERS, USER, make_certificate
from workload import ECHO, counting, json_lines


@pytest.fixture(scope="module", params=["nats", "kafka", "mqtt"])
def secure(request, tmp_path_factory):
    if request.param == "kafka":
        yield request.getfixturevalue("kafka").server
        return
    with SERVERS[request.param](tmp_path_factory.mktemp("secure"), secure=True) as server:
        yield server


def settings_for(server):
    return {
        "ca_file": server.certificate,
        "cert_file": server.certificate,
        "key_file": server.key,
        "user": USER,
        "password": PASSWORD,
    }


def url_of(server, topic, host="localhost"):
    return f"{server.scheme}://{host}:{server.secure_port}/{topic}"


def write_config(headwater, text):
    (headwater.folder / headwater.write("buses.ini", text)).chmod(0o600)
    return "--bus-config", "buses.ini"


def section(name, settings):
    return f"[{name}]\n" + "".join(f"{key} = {value}\n" for key, value in settings.items())


def send(headwater, url, *flags, **options):
    file = headwater.write("rows.jsonl", json_lines(counting(7, 8)))
    return headwater(*run(headwater, ECHO, file, "--output", url, *flags), **options)


def test_settings_come_from_the_environment_or_a_file(headwater, secure, topic, monkeypatch):
    url, settings = url_of(secure, topic), settings_for(secure)
    for key, value in settings.items():
        monkeypatch.setenv(f"HEADWATER_{secure.scheme}_{key}".upper(), str(value))
    fields = ("--field", "ts=time", "--field", "meter=row.meter")
    reader = start(headwater, *run(headwater, ECHO, url, *fields))
    await_words(reader, "subscribed" if secure.scheme == "mqtt" else "waiting for a")

    # A server's own section outranks the environment, which outranks the bus's section.
    monkeypatch.setenv(f"HEADWATER_{secure.scheme.upper()}_PASSWORD", "wrong")
    text = section(secure.scheme, {"user": "wrong"})
    text += section(url.rpartition("/")[0], {"password": PASSWORD})
    send(headwater, url, *write_config(headwater, text))
    assert take(reader, 1)[0]["row"]["meter"] == 7


@pytest.mark.parametrize("fault", ["password", "authority", "name"])
def test_a_refusal_is_final_and_shows_no_secret(headwater, secure, topic, fault):
    settings = settings_for(secure)
    if fault == "password":
        settings["password"] += "-not"
    elif fault == "authority":
        settings["ca_file"] = make_certificate(headwater.folder / "other")[0]
    url = url_of(secure, topic, "127.0.0.1" if fault == "name" else "localhost")
    flags = write_config(headwater, section(secure.scheme, settings))
    said = send(headwater, url, *flags, status=1).stderr
    assert re.search("auth" if fault == "password" else "verif|handshake", said.lower()), said
    assert PASSWORD not in said and "connect_timeout" not in said


def test_tls_does_not_fall_back_to_plain(headwater, bus, topic):
    flags = write_config(
        headwater, section(bus.server.scheme, {"tls": "true", "connect_timeout": 1})
    )
    assert bus.url(topic) in send(headwater, bus.url(topic), *flags, status=1).stderr


@pytest.mark.parametrize(
    "arguments",
    [
        "tail nats://me:SECRET@{}/t",
        "tail mqtt://me:SECRET/1@{}/t",
        "tail kafka://{}/t?password=SECRET",
        "tail amqp://me:SECRET@{}/t",
        "tail journal nats://SECRET@{}/t",
        "bridge journal kafka://me:SECRET@{}/t",
        "run query.sql --input=nothing=nats://me:SECRET@{}/t",
    ],
)
def test_credentials_in_a_url_are_refused_unseen(headwater, nobody, arguments):
    said = headwater(*arguments.format(nobody).split(), status=2).stderr
    assert "cannot hold credentials" in said and "SECRET" not in said


@pytest.mark.parametrize(
    "text, complaint",
    [
        ("password = SECRET", "line 1: a section"),
        ("[SECRET]", "line 1: a section is a bus"),
        ("[kafka]\nSECRET", "line 2: expected NAME = VALUE"),
        ("[kafka]\n\npassword: SECRET=1", "line 3: expected NAME = VALUE"),
        ("[kafka]\ntoken = SECRET", "line 2: expected NAME = VALUE"),
        ("[kafka]\ntls = SECRET", "true or false"),
        ("[kafka]\nconnect_timeout = SECRET", "whole seconds"),
        ("[kafka]\nkey_file = SECRET", "key_file names: No such file"),
        ("[kafka]\npassword = SECRET", "needs a user"),
        ("[kafka]\nsecurity.protocol = SECRET", "refuses the value of security.protocol"),
        ("[kafka]\nno.such = SECRET", "no property no.such"),
    ],
)
def test_bad_settings_are_refused_unseen(headwater, nobody, text, complaint):
    said = headwater("tail", f"kafka://{nobody}/t", *write_config(headwater, text), status=2).stderr
    assert complaint in said and "SECRET" not in said


def test_settings_that_everyone_can_read_are_refused(headwater, nobody):
    flags = write_config(headwater, "[nats]\n")
    (headwater.folder / "buses.ini").chmod(0o644)
    assert "chmod 600" in headwater("tail", f"nats://{nobody}/t", *flags, status=2).stderr


@pytest.mark.parametrize(
    "flags, complaint",
    [
        ("--output kafka://{}", "name a topic"),
        ("--output kafka://{}/a/b", "only letters"),
        ("--output kafka://{}x/t", "port must be"),
        ("--output nats:///t", "host name"),
        ("--output nats://{}/a..b", "words without spaces"),
        ("--output nats://{}/a%0d%0ab", "control characters"),
        ("--output nats://{}/a.*", "wildcard"),
        ("--output mqtt://{}/100%", "%25"),
        ("--output amqp://{}/t", "is not a kafka://"),
        ("--output nothing=nats://{}/t", "the outputs are echo"),
        ("--input mqtt://{}/a/#/b", "# the last"),
        ("--input mqtt://{}/t --stop-at-end", "keeps no history"),
        ("--input nats://{}/t --sort readings", "needs --stop-at-end"),
    ],
)
def test_bad_usage_is_refused_before_connecting(headwater, nobody, flags, complaint):
    command = run(headwater, ECHO, headwater.write("rows.jsonl", ""), *flags.format(nobody).split())
    assert complaint in headwater(*command, status=2).stderr


def test_a_run_without_a_bus_loads_no_client(headwater):
    process = start(headwater, *run(headwater, ECHO, "-", "--input-format", "jsonl"))
    process.stdin.write(json_lines(counting(0, 1)))
    take(process, 1)
    loaded = Path(f"/proc/{process.pid}/maps").read_text()
    assert "libheadwater" in loaded
    assert not [name for name in ("librdkafka", "libnats", "libmosquitto") if name in loaded]


def test_a_missing_module_is_named(headwater, nobody):
    (headwater.folder / "bin").mkdir()
    headwater.program = shutil.copy(headwater.program, headwater.folder / "bin")
    said = headwater("tail", f"nats://{nobody}/t", status=1).stderr
    assert "headwater-nats.so, which is not installed" in said
