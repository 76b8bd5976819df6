# What a Flink job tells `headwater collect`. docs/flink-internals.md explains the exchange.
# Reports are stored, and the two sides are upgraded apart, so fields are only ever added.
# The Java side has no generated code: Reports.java has these offsets.

@0xa19b6d9601e32efb;

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("hw::flink::wire");

struct Report {
  # A subtask sends one at a time, and again until it has a Reply. A repeat changes nothing.

  version @0 :UInt16;     # 1
  operator @1 :UInt32;
  submission @2 :UInt64;  # random, and new each time that the job is submitted
  subtask @3 :UInt32;
  parallelism @4 :UInt32;

  union {
    heartbeat @5 :Void;
    hello @6 :Hello;
    batch @7 :Batch;
    commit @8 :Commit;
    held @9 :Held;
  }
}

struct Hello {
  # The first report of each attempt of a subtask.

  restoredCheckpoint @0 :UInt64;  # 0 for none
  hasCheckpoints @1 :Bool;
  isAligned @2 :Bool;             # no record is in flight in a checkpoint
  jobName @3 :Text;
  streams @4 :List(Stream);
  operators @5 :List(UInt32);     # all that report
  sinks @6 :List(UInt32);
}

struct Stream {
  id @0 :UInt32;   # a hash of the rest
  kind @1 :UInt8;  # kinds and types are numbered as in headwater.h
  name @2 :Text;
  columns @3 :List(Column);

  struct Column {
    type @0 :UInt8;
    name @1 :Text;
  }
}

struct Batch {
  # Results that are kept until their Commit. A writer is one attempt of a sink's subtask.

  writer @0 :UInt64;
  number @1 :UInt64;  # from 1
  round @2 :UInt64;   # the last that began before these results were made
  clock @3 :Int64;    # milliseconds: the time of a result that has no other
  output @4 :UInt32;
  results @5 :Data;   # nodes; none if they were dropped
  lostFrom @6 :Int64; # the times of the dropped ones, or the least Int64 if not known
  lostTo @7 :Int64;
}

struct Commit {
  writer @0 :UInt64;
  through @1 :UInt64;     # its batches up to this one are part of a completed checkpoint
  confirmed @2 :UInt64;   # an earlier commit up to this one has had its reply
  checkpoint @3 :UInt64;
  output @4 :UInt32;
  isLast @5 :Bool;        # the writer has failed or stopped, and its later batches are void
  isFinished @6 :Bool;    # the reporting subtask has reached the end of its input
}

struct Held {
  # The inputs that a subtask's state reached in a round, which is a checkpoint if there are any.

  round @0 :UInt64;
  words @1 :Data;  # stream (4 bytes), partition (4), number / 64 (8), and a bit for each number (8)
  isFinished @2 :Bool;
}

struct Reply {
  status @0 :Status;
  reason @1 :Text;

  enum Status {
    stored @0;   # it is on disk
    unknown @1;  # send a Hello first
    refused @2;
  }
}
