"""Prints each result of a Headwater feed, and the inputs that caused it.

    python subscriber.py /usr/local/share/headwater/headwater.capnp tcp://127.0.0.1:5555

It needs only pyzmq and pycapnp. docs/feed.md specifies what it does.
"""

import argparse
import os
import sys
from collections.abc import Iterator
from typing import Any

import capnp  # type: ignore[import-untyped, unused-ignore]
import zmq

Id = tuple[int, int, int]  # stream, partition, number

WINDOW = 64
SILENCE_MS = 3000


def ids_of(ids: Any) -> Iterator[Id]:
    for span in ids.ranges:
        for place in range(span.count):
            yield ids.stream, ids.partition, span.first + place * span.stride


def cells_of(column: Any) -> list[Any]:
    kind = column.which()
    cells: list[Any]
    if kind == "bytes":
        data, ends = bytes(column.bytes.data), list(column.bytes.ends)
        cells = [data[start:end] for start, end in zip([0, *ends], ends, strict=False)]
    elif kind.startswith("integers"):
        cells = [column.base + entry for entry in getattr(column, kind)]
    else:
        cells = list(getattr(column, kind))
    for place, is_null in enumerate(column.nulls):
        if is_null:
            cells[place] = None
    return cells


def kind_of(union: Any) -> str:
    """Names what a union holds, which may have been added by a later release."""
    try:
        return str(union.which())
    except capnp.KjException:
        return "unknown"


class Graph:
    """Puts frames in order, and keeps the streams and live inputs that they add up to."""

    def __init__(self, schema: Any) -> None:
        self.schema = schema
        self.run = b""
        self.next = 0  # the frame that comes next
        self.in_step = False
        self.next_part = -1  # of the snapshot that is being read
        self.ended = False
        self.pieces = bytearray()
        self.streams: dict[int, Any] = {}
        self.live: dict[Id, list[Any]] = {}

    def take(self, message: bytes) -> None:
        with self.schema.Frame.from_bytes(message) as frame:
            if frame.version != 1:
                sys.exit(f"cannot read format version {frame.version}")
            if self.is_wanted(frame):
                self.read(frame)

    def is_wanted(self, frame: Any) -> bool:
        if bytes(frame.run) != self.run or frame.sequence > self.next:
            if self.in_step:
                print("gap")
            self.run, self.next, self.next_part = bytes(frame.run), frame.sequence, -1
            self.in_step = frame.sequence == 1
            self.live.clear()
        if frame.sequence < self.next or kind_of(frame) == "heartbeat":
            return False
        if not frame._has("snapshot"):
            self.next += 1
            events = frame.events if kind_of(frame) == "events" else []
            self.ended = len(events) == 1 and kind_of(events[0]) == "end"
            return self.in_step
        if self.in_step or frame.snapshot.index not in (0, self.next_part):
            return False
        if frame.snapshot.index == 0:
            self.live.clear()
        self.next_part = frame.snapshot.index + 1
        return True

    def read(self, frame: Any) -> None:
        if kind_of(frame) == "events":
            for event in frame.events:
                self.apply(event)
        elif kind_of(frame) == "fragment":
            self.pieces[frame.fragment.offset :] = frame.fragment.bytes
            if len(self.pieces) == frame.fragment.total:
                whole = bytes(self.pieces)
                with self.schema.Event.from_bytes(whole, 3 * len(whole) // 8) as event:
                    self.apply(event)
        if frame.snapshot.last:
            self.in_step = True
            print(f"snapshot of {len(self.live)} live inputs")
        sys.stdout.flush()

    def apply(self, event: Any) -> None:
        kind = kind_of(event)
        if kind == "stream":
            self.streams[event.stream.index] = event.stream.to_dict()
        elif kind == "inputs":
            columns = [cells_of(column) for column in event.inputs.columns]
            for place, key in enumerate(ids_of(event.inputs.ids)):
                self.live[key] = [cells[place] for cells in columns]
        elif kind == "expired":
            for key in ids_of(event.expired):
                del self.live[key]
        elif kind == "result":
            row = event.result.row
            values = [getattr(value, value.which()) for value in row.values]
            print(self.describe((row.view, 0, event.result.number), values))
            for ids in event.result.inputs:
                for key in ids_of(ids):
                    print(" ", self.describe(key, self.live[key]))

    def describe(self, key: Id, cells: list[Any]) -> str:
        index, partition, number = key
        stream = self.streams[index]
        words = [stream["name"] + (f".{partition}" if partition else "") + f":{number}"]
        for field, cell in zip(stream["columns"], cells, strict=True):
            if cell is not None and field["type"] in ("text", "bytea"):
                cell = bytes(cell).decode() if field["type"] == "text" else bytes(cell)
            words.append(f"{field['name']}={cell!r}")
        line = " ".join(words)
        return line if line.isprintable() else ascii(line)


def connect(kind: zmq.SocketType, endpoint: str) -> zmq.Socket[bytes]:
    socket: zmq.Socket[bytes] = zmq.Context.instance().socket(kind)
    socket.linger = 1000
    socket.maxmsgsize = 512 << 10
    socket.connect(endpoint)
    return socket


def follow_publisher(graph: Graph, endpoint: str, topic: bytes) -> None:
    with connect(zmq.SUB, endpoint) as socket:
        socket.subscribe(topic)
        while not graph.ended:
            heading, message = socket.recv_multipart()
            if heading == topic:
                graph.take(message)


def follow_server(graph: Graph, endpoint: str, name: bytes) -> None:
    """Subscribes from where the graph is, and returns at the end or when the server is lost."""
    with connect(zmq.DEALER, endpoint) as socket:

        def ask(credit: int, **what: Any) -> None:
            taken = max(graph.next - 1, 0)
            request = graph.schema.Request.new_message(
                version=1, credit=credit, run=graph.run, taken=taken, **what
            )
            socket.send(request.to_bytes())

        place = {"run": graph.run, "sequence": graph.next, "inStep": graph.in_step}
        ask(WINDOW, subscribe={**place, "orLatest": True, "name": name})
        while not graph.ended and socket.poll(SILENCE_MS):
            kind, body = socket.recv_multipart()
            if kind == b"error":
                sys.exit(ascii(body.decode()))
            if kind == b"unknown":
                return
            if kind == b"frame":
                graph.take(body)
            ask(credit=1 if kind == b"frame" else 0)
        if graph.ended:
            ask(0, leave=None)


def main() -> None:
    parser = argparse.ArgumentParser(description="Print a Headwater feed's results, explained.")
    parser.add_argument("schema", help="the installed share/headwater/headwater.capnp")
    parser.add_argument("endpoint")
    parser.add_argument("--published", action="store_true", help="the endpoint is a PUB socket")
    parser.add_argument("--topic", default="headwater")
    arguments = parser.parse_args()

    graph = Graph(capnp.load(arguments.schema))
    name = os.urandom(16)
    while not graph.ended:
        if arguments.published:
            follow_publisher(graph, arguments.endpoint, arguments.topic.encode())
        else:
            follow_server(graph, arguments.endpoint, name)
    print("end")
    zmq.Context.instance().term()  # lets the last request leave


if __name__ == "__main__":
    main()
