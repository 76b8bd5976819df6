#!/usr/bin/env python3
"""Starts real bus servers on loopback, runs a command against each, and stops them.

    tests/system/bus/servers.py [--bus nats] [--bus kafka] [--bus mqtt] -- COMMAND ... {url} ...

The command runs once for each bus, NATS and Kafka by default, with {url} replaced by a URL such as
nats://127.0.0.1:4222. Without a command, it only fetches the servers that Debian lacks.
"""

import argparse
import base64
import getpass
import hashlib
import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path
from typing import Self

PATIENCE = 180  # seconds; reached only when something is broken
CURRENT_NATS = "v2.14.10"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "headwater"
USER, PASSWORD = "meter", "s3cret-Pa55word"
PORTS = list(range(15000, 32000))  # none is given twice: its server may only be resting
random.SystemRandom().shuffle(PORTS)


def run(*command: str | Path) -> None:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(f"{command[0]} failed:\n{done.stdout}{done.stderr}")


def program(name: str) -> str:
    found = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")
    if found is None:
        raise RuntimeError(f"{name} is not installed, and the bus tests need it")
    return found


def free_port() -> int:
    """One below the ephemeral range, so that no client takes it while its server restarts."""
    while True:
        port = PORTS.pop()
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        return port


def make_certificate(stem: Path) -> tuple[Path, Path]:
    """A certificate for the name localhost, which is its own authority, and its key."""
    certificate, key = stem.with_suffix(".crt"), stem.with_suffix(".key")
    words = (
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
        " -subj /CN=localhost -addext subjectAltName=DNS:localhost"
    )
    run(program("openssl"), *words.split(), "-out", certificate, "-keyout", key)
    return certificate, key


def kafka_jars() -> Path:
    """Fetches the broker that pom.xml names, unless the cache has it."""
    pom = Path(__file__).with_name("pom.xml")
    jars = CACHE / f"kafka-{hashlib.sha256(pom.read_bytes()).hexdigest()[:12]}"
    if jars.exists():
        return jars
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        goal = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies"
        copy = shutil.copy(pom, scratch)
        run(program("mvn"), "-q", "-B", "-f", copy, goal, f"-DoutputDirectory={scratch}/jars")
        if not jars.exists():
            Path(scratch, "jars").rename(jars)
    return jars


def current_nats() -> Path:
    """Builds it, unless the cache has it. Debian's is 2.9, which hides several faults."""
    folder = CACHE / f"nats-{CURRENT_NATS}"
    if not (folder / "nats-server").exists():
        module = f"github.com/nats-io/nats-server/v2@{CURRENT_NATS}"
        run("env", f"GOBIN={folder}", "CGO_ENABLED=0", program("go"), "install", module)
    return folder / "nats-server"


class Server:
    """A process that keeps its port and its data across restarts."""

    scheme: str
    ready: str  # what it logs once it can be used

    def __init__(self, folder: Path, secure: bool = False) -> None:
        """A secure one wants TLS, the certificate that it shows itself, and the password."""
        self.folder, self.secure = folder, secure
        self.port = self.secure_port = free_port()
        self.certificate, self.key = make_certificate(folder / "localhost")
        self.process: subprocess.Popen[bytes] | None = None
        self.command = self.configure()

    def configure(self) -> list[str]:
        raise NotImplementedError

    def write(self, name: str, text: str) -> str:
        (self.folder / name).write_text(text)
        return str(self.folder / name)

    @property
    def url(self) -> str:
        return f"{self.scheme}://127.0.0.1:{self.port}"

    def start(self) -> None:
        log = self.folder / "log"
        with log.open("wb") as output:
            self.process = subprocess.Popen(
                self.command, cwd=self.folder, stdout=output, stderr=output
            )
        deadline = time.monotonic() + PATIENCE
        while self.ready not in log.read_text():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{self.scheme} did not start:\n{log.read_text()[-3000:]}")
            time.sleep(0.05)

    def stop(self, how: signal.Signals = signal.SIGKILL) -> None:
        if self.process is not None:
            self.process.send_signal(how)
            self.process.wait()

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


class Nats(Server):
    scheme, ready = "nats", "Server is ready"

    def __init__(
        self,
        folder: Path,
        secure: bool = False,
        is_current: bool = False,
        settings: str = "",
        jetstream: str = "",
    ) -> None:
        self.program = str(current_nats() if is_current else program("nats-server"))
        self.settings, self.jetstream = settings, jetstream
        super().__init__(folder, secure)

    def configure(self) -> list[str]:
        text = f"""
            listen: 127.0.0.1:{self.port}
            jetstream {{
                store_dir: "{self.folder}"
                {self.jetstream}
            }}
            {self.settings}
        """
        if self.secure:
            text += f"""
                authorization {{ user: {USER}, password: "{PASSWORD}" }}
                tls {{
                    cert_file: "{self.certificate}", key_file: "{self.key}"
                    ca_file: "{self.certificate}", verify: true, timeout: 30
                }}
            """
        return [self.program, "-c", self.write("nats.conf", text)]


def nats_cluster(folder: Path, is_current: bool) -> list[Nats]:
    """Three servers, which are yet to be started."""
    addresses = [f"127.0.0.1:{free_port()}" for _ in range(3)]
    routes = ", ".join(f"nats://{address}" for address in addresses)
    servers = []
    for number, address in enumerate(addresses):
        (own := folder / str(number)).mkdir()
        cluster = f"cluster {{ name: three, listen: {address}, routes: [{routes}] }}"
        servers.append(Nats(own, False, is_current, f"server_name: n{number}\n{cluster}"))
    return servers


class Mosquitto(Server):
    scheme, ready = "mqtt", " running"

    def configure(self) -> list[str]:
        lines = [
            f"user {getpass.getuser()}",
            "persistence true",
            f"persistence_location {self.folder}/",
            "max_queued_messages 100000",
            f"listener {self.port} 127.0.0.1",
            f"allow_anonymous {str(not self.secure).lower()}",
        ]
        if self.secure:
            passwords = self.write("passwords", f"{USER}:{PASSWORD}\n")
            run(program("mosquitto_passwd"), "-U", passwords)
            lines += [f"password_file {passwords}", "require_certificate true"]
            lines += [f"{name} {self.certificate}" for name in ("cafile", "certfile")]
            lines += [f"keyfile {self.key}"]
        return [program("mosquitto"), "-c", self.write("mosquitto.conf", "\n".join(lines) + "\n")]


class Kafka(Server):
    """One KRaft node. It is slow to start, so it always has both a plain and a secure port."""

    scheme, ready = "kafka", "Kafka Server started"

    def __init__(self, folder: Path, secure: bool = False, partitions: int = 2) -> None:
        """It gives so many partitions to a topic that a client makes by naming it."""
        self.partitions = partitions
        super().__init__(folder, secure)

    def configure(self) -> list[str]:
        self.secure_port, controller = free_port(), free_port()
        (self.folder / "data").mkdir()
        cluster = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
        self.write("data/meta.properties", f"version=1\nnode.id=1\ncluster.id={cluster}\n")
        keystore = self.write("keystore.pem", self.key.read_text() + self.certificate.read_text())
        plain = f"PLAINTEXT://127.0.0.1:{self.port}"
        login = "org.apache.kafka.common.security.plain.PlainLoginModule required"
        text = f"""
            process.roles=broker,controller
            node.id=1
            controller.quorum.voters=1@127.0.0.1:{controller}
            controller.listener.names=CONTROLLER
            listeners={plain},SAFE://127.0.0.1:{self.secure_port},CONTROLLER://127.0.0.1:{controller}
            advertised.listeners={plain},SAFE://localhost:{self.secure_port}
            listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SAFE:SASL_SSL
            listener.name.safe.sasl.enabled.mechanisms=PLAIN
            listener.name.safe.plain.sasl.jaas.config={login} user_{USER}="{PASSWORD}";
            listener.name.safe.ssl.client.auth=required
            ssl.keystore.type=PEM
            ssl.keystore.location={keystore}
            ssl.truststore.type=PEM
            ssl.truststore.location={self.certificate}
            log.dirs={self.folder}/data
            log.cleaner.backoff.ms=100
            log.cleaner.dedupe.buffer.size=2097152
            offsets.topic.num.partitions=1
            offsets.topic.replication.factor=1
            log.initial.task.delay.ms=0
            log.retention.check.interval.ms=200
            log.retention.ms=-1
            num.partitions={self.partitions}
            num.network.threads=1
            num.io.threads=2
            broker.heartbeat.interval.ms=500
            broker.session.timeout.ms=5000
            transaction.state.log.num.partitions=1
            transaction.state.log.replication.factor=1
            transaction.state.log.min.isr=1
        """
        light = ["-Xmx256m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"]
        properties = self.write("kafka.properties", text)
        return [program("java"), *light, "-cp", f"{kafka_jars()}/*", "kafka.Kafka", properties]


SERVERS: dict[str, type[Server]] = {"nats": Nats, "kafka": Kafka, "mqtt": Mosquitto}


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--bus", action="append", choices=SERVERS)
    parser.add_argument("command", nargs="*")
    arguments = parser.parse_args()
    if not arguments.command:
        print(kafka_jars(), current_nats())
        return 0
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # which stops the server
    failed = False
    for bus in arguments.bus or ["nats", "kafka"]:
        with tempfile.TemporaryDirectory() as folder, SERVERS[bus](Path(folder)) as server:
            command = [word.replace("{url}", server.url) for word in arguments.command]
            failed |= subprocess.run(command, check=False).returncode != 0
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
