"""The other end of each bus, which shares no code with the command."""

import base64
import collections
import json
import queue
import socket
import threading
import time
import uuid

import confluent_kafka
import confluent_kafka.admin
import paho.mqtt.client
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from servers import PATIENCE


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


def encoded(message):
    return message if isinstance(message, bytes) else json.dumps(message).encode()


def is_end(message):
    return message.error() and message.error().code() == confluent_kafka.KafkaError._PARTITION_EOF


Stored = collections.namedtuple("Stored", "value key headers")


def nats_headers(text):
    lines = base64.b64decode(text).decode().lower().splitlines()
    return dict(line.split(": ", 1) for line in lines if ": " in line)


class Peer:
    """`listen` comes before anything is sent, and returns a function that takes `count` messages."""

    def __init__(self, server):
        self.server = server

    def url(self, topic):
        return f"{self.server.url}/{topic}"


class NatsPeer(Peer):
    first_number = 1
    patience = PATIENCE

    def requests(self, subject, bodies, headers=None):
        lines = "".join(f"{name}: {value}\r\n" for name, value in (headers or {}).items())
        head = f"NATS/1.0\r\n{lines}\r\n".encode() if headers else b""
        inbox = f"reply{uuid.uuid4().hex}".encode()
        answers = []
        with socket.create_connection(("127.0.0.1", self.server.port), self.patience) as connection:
            replies = connection.makefile("rb")
            connection.sendall(b'CONNECT {"verbose":false,"headers":true}\r\nSUB %s 1\r\n' % inbox)
            for start in range(0, len(bodies), 1000):
                for body in (some := bodies[start : start + 1000]):
                    sizes = b"%d %d" % (len(head), len(head + body)) if head else b"%d" % len(body)
                    words = (b"HPUB" if head else b"PUB", subject.encode(), inbox, sizes)
                    connection.sendall(b"%s\r\n%s\r\n" % (b" ".join(words), head + body))
                while len(answers) < start + len(some):
                    if (line := replies.readline()).startswith(b"MSG"):
                        answers.append(json.loads(replies.readline()))
                    elif line.startswith(b"PING"):
                        connection.sendall(b"PONG\r\n")
        return answers

    def api(self, verb, **body):
        return self.requests(f"$JS.API.{verb}", [encoded(body)])[0]

    def create(self, topic, **settings):
        answer = self.api(
            f"STREAM.CREATE.{topic}", **({"name": topic, "subjects": [topic]} | settings)
        )
        assert "error" not in answer

    def delete(self, topic):
        assert self.api(f"STREAM.DELETE.{topic}")["success"]

    def publish(self, topic, messages, headers=None):
        for answer in self.requests(topic, [encoded(message) for message in messages], headers):
            assert "error" not in answer

    def all(self, topic):
        return [each.value for each in self.stored(topic)]

    def stored(self, topic):
        streams = self.api("STREAM.LIST", subject=topic)["streams"]
        if not streams:
            return []
        name, last = streams[0]["config"]["name"], streams[0]["state"]["last_seq"]
        wanted = [encoded({"seq": sequence + 1}) for sequence in range(last)]
        stored = [
            each["message"] for each in self.requests(f"$JS.API.STREAM.MSG.GET.{name}", wanted)
        ]
        return [
            Stored(base64.b64decode(each["data"]), None, nats_headers(each.get("hdrs", "")))
            for each in sorted(stored, key=lambda each: each["seq"])
            if each["subject"] == topic
        ]

    def listen(self, topic):
        return lambda count: until(lambda: len(found := self.all(topic)) >= count and found)


class KafkaPeer(Peer):
    first_number = 0

    def settings(self):
        return {"bootstrap.servers": f"127.0.0.1:{self.server.port}", "log_level": 0}

    def admin(self):
        return confluent_kafka.admin.AdminClient(self.settings())

    def partitions(self, topic):
        found = self.admin().list_topics(timeout=PATIENCE).topics.get(topic)
        return len(found.partitions) if found else 0

    def create(self, topic, partitions=1, config=None):
        admin = self.admin()
        wanted = confluent_kafka.admin.NewTopic(topic, partitions, 1, config=config or {})
        admin.create_topics([wanted])[topic].result()
        until(lambda: self.partitions(topic))

    def delete(self, topic):
        admin = self.admin()
        admin.delete_topics([topic])[topic].result()
        until(lambda: not self.partitions(topic))

    def grow(self, topic, partitions):
        admin = self.admin()
        wanted = confluent_kafka.admin.NewPartitions(topic, partitions)
        admin.create_partitions([wanted])[topic].result()
        until(lambda: self.partitions(topic) == partitions)

    def publish(self, topic, messages, partition=0, **fields):
        """`fields` are a key, headers or a timestamp. None is a tombstone."""
        producer = confluent_kafka.Producer(self.settings() | {"enable.idempotence": True})
        producer.list_topics(topic, timeout=PATIENCE)
        for message in messages:
            value = None if message is None else encoded(message)
            producer.produce(topic, value, partition=partition, **fields)
        assert producer.flush(PATIENCE) == 0

    def transaction(self, name):
        producer = confluent_kafka.Producer(self.settings() | {"transactional.id": name})
        producer.init_transactions()
        return producer

    def committed(self, group, topic, partitions):
        consumer = confluent_kafka.Consumer(self.settings() | {"group.id": group})
        wanted = [confluent_kafka.TopicPartition(topic, n) for n in range(partitions)]
        offsets = [each.offset for each in consumer.committed(wanted, PATIENCE)]
        consumer.close()
        return offsets

    def stored(self, topic):
        if not self.partitions(topic):
            return []
        settings = {"enable.partition.eof": True, "enable.auto.commit": False, "group.id": "tests"}
        consumer = confluent_kafka.Consumer(
            self.settings() | settings | {"fetch.wait.max.ms": 10, "auto.offset.reset": "earliest"}
        )
        consumer.assign([confluent_kafka.TopicPartition(topic, 0, 0)])
        found = []
        while not is_end(message := consumer.poll(PATIENCE)):
            if not message.error():  # the client tries again after any other
                headers = {name: value.decode() for name, value in message.headers() or ()}
                found.append(Stored(message.value(), message.key(), headers))
        consumer.close()
        return found

    all, listen = NatsPeer.all, NatsPeer.listen


class MqttPeer(Peer):
    first_number = 1

    def __init__(self, server):
        super().__init__(server)
        self.clients = []

    def connect(self):
        client = paho.mqtt.client.Client(protocol=paho.mqtt.client.MQTTv5)
        client.connect("127.0.0.1", self.server.port)
        client.loop_start()
        self.clients.append(client)
        return client

    def create(self, topic):
        pass

    def publish(self, topic, messages, retain=False, headers=None):
        client = self.connect()
        properties = Properties(PacketTypes.PUBLISH)
        for pair in (headers or {}).items():
            properties.UserProperty = pair
        for sent in [
            client.publish(topic, encoded(each), 1, retain, properties) for each in messages
        ]:
            sent.wait_for_publish(PATIENCE)
        client.disconnect()

    def listen(self, topic):
        client, arrived, subscribed = self.connect(), queue.Queue(), threading.Event()
        client.on_message = lambda _client, _data, message: arrived.put(message.payload)
        client.on_subscribe = lambda *_: subscribed.set()
        client.subscribe(topic, qos=1)
        assert subscribed.wait(PATIENCE)
        return lambda count: [arrived.get(timeout=PATIENCE) for _ in range(count)]

    def close(self):
        for client in self.clients:
            client.disconnect()
