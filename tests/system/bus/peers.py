"""The other end of each bus, which shares no code with the command."""

import base64
import json
import queue
import socket
import threading
import time

import confluent_kafka
import confluent_kafka.admin
import paho.mqtt.client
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


class Peer:
    """`listen` comes before anything is sent, and returns a function that takes `count` messages."""

    def __init__(self, server):
        self.server = server

    def url(self, topic):
        return f"{self.server.url}/{topic}"


class NatsPeer(Peer):
    first_number = 1

    def requests(self, subject, bodies):
        with socket.create_connection(("127.0.0.1", self.server.port), PATIENCE) as connection:
            replies = connection.makefile("rb")
            connection.sendall(b'CONNECT {"verbose":false}\r\nSUB reply 1\r\n')
            for body in bodies:
                connection.sendall(
                    b"PUB %s reply %d\r\n%s\r\n" % (subject.encode(), len(body), body)
                )
            answers = []
            while len(answers) < len(bodies):
                if replies.readline().startswith(b"MSG"):
                    answers.append(json.loads(replies.readline()))
            return answers

    def api(self, verb, **body):
        return self.requests(f"$JS.API.{verb}", [encoded(body)])[0]

    def create(self, topic, **settings):
        answer = self.api(
            f"STREAM.CREATE.{topic}", **({"name": topic, "subjects": [topic]} | settings)
        )
        assert "error" not in answer

    def publish(self, topic, messages):
        for answer in self.requests(topic, [encoded(message) for message in messages]):
            assert "error" not in answer

    def all(self, topic):
        streams = self.api("STREAM.LIST", subject=topic)["streams"]
        if not streams:
            return []
        name, last = streams[0]["config"]["name"], streams[0]["state"]["last_seq"]
        wanted = [encoded({"seq": sequence + 1}) for sequence in range(last)]
        stored = [
            each["message"] for each in self.requests(f"$JS.API.STREAM.MSG.GET.{name}", wanted)
        ]
        return [base64.b64decode(each["data"]) for each in stored if each["subject"] == topic]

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

    def publish(self, topic, messages, partition=0):
        producer = confluent_kafka.Producer(self.settings() | {"enable.idempotence": True})
        producer.list_topics(topic, timeout=PATIENCE)
        for message in messages:
            producer.produce(topic, encoded(message), partition=partition)
        assert producer.flush(PATIENCE) == 0

    def all(self, topic):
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
                found.append(message.value())
        consumer.close()
        return found

    listen = NatsPeer.listen


class MqttPeer(Peer):
    first_number = 1

    def __init__(self, server):
        super().__init__(server)
        self.clients = []

    def connect(self):
        client = paho.mqtt.client.Client()
        client.connect("127.0.0.1", self.server.port)
        client.loop_start()
        self.clients.append(client)
        return client

    def create(self, topic):
        pass

    def publish(self, topic, messages):
        client = self.connect()
        for sent in [client.publish(topic, encoded(message), qos=1) for message in messages]:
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
