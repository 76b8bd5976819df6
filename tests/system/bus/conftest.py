"""Servers that last the whole session."""

import os
import socket
import sys
import uuid
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parent.parent))  # for restart.kill_trial

from peers import KafkaPeer, MqttPeer, NatsPeer
from servers import Kafka, Mosquitto, Nats


@pytest.fixture(autouse=True)
def without_own_settings(monkeypatch):
    for name in [name for name in os.environ if name.startswith("HEADWATER_")]:
        monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def kafka(tmp_path_factory):
    with Kafka(tmp_path_factory.mktemp("kafka")) as server:
        yield KafkaPeer(server)


@pytest.fixture(scope="session")
def nats(tmp_path_factory):
    with Nats(tmp_path_factory.mktemp("nats")) as server:
        yield NatsPeer(server)


@pytest.fixture(scope="session")
def current_nats(tmp_path_factory):
    with Nats(tmp_path_factory.mktemp("nats"), is_current=True) as server:
        yield NatsPeer(server)


@pytest.fixture(scope="session")
def mqtt(tmp_path_factory):
    with Mosquitto(tmp_path_factory.mktemp("mqtt")) as server:
        peer = MqttPeer(server)
        yield peer
        peer.close()


@pytest.fixture(params=["nats", "kafka", "mqtt"])
def bus(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["nats", "current_nats"])
def jetstream(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["nats", "current_nats", "kafka"])
def log(request):
    """A bus that keeps its messages."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def topic():
    return f"t{uuid.uuid4().hex}"


@pytest.fixture
def nobody():
    """An address that is ours, and refuses connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"
