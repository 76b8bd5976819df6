# The frames of a Headwater feed. docs/frames.md gives the rules that they keep.
# Fields and events are only ever added: skip those that you do not know.
# SPDX-License-Identifier: Apache-2.0

@0xd3a1f6c48b72e915;

struct Frame {
  # One unpacked message in the standard stream framing, under 512 KiB.

  version @0 :UInt16;    # 1, or 2 if it has packed events; a reader refuses any other
  run @1 :Data;          # 16 random bytes
  sequence @2 :UInt64;   # from 1

  snapshot @3 :SnapshotPart;
  # Set on the frames of a snapshot. They restate the streams and live inputs as they were just
  # before frame `sequence`, and use up no number. A reader that is in step skips them.

  union {
    events @4 :List(Event);
    fragment @5 :Fragment;
    heartbeat @6 :Void;  # `sequence` is that of the next frame, so that loss shows
  }
}

struct SnapshotPart {
  index @0 :UInt32;  # from 0
  last @1 :Bool;
}

struct Fragment {
  # A piece of one Event message that is too large for a frame. Pieces lie in successive frames,
  # and all but the last have the same size. A restart can leave an event unfinished: drop its
  # pieces when another begins. In version 2 they are pieces of the bytes of one `packedResults`.
  offset @0 :UInt64;
  total @1 :UInt64;
  bytes @2 :Data;
}

struct Event {
  union {
    end @0 :Void;  # alone in the last frame
    stream @1 :Stream;
    inputs @2 :Inputs;
    result @3 :Result;
    expired @4 :Ids;  # at most 4096
    watermark @5 :Int64;
    rejected @6 :Rejected;
    missing @7 :Missing;
    predecessor @8 :Data;  # the id of the run before this one, whose live inputs are now void
    calls @9 :Data;        # only for a pipeline that resumes this run: see docs/journal.md

    # Only in version 2, which a subscriber must ask for. docs/frames.md gives their bytes.
    packedInputs @10 :Data;
    packedResults @11 :Data;
    packedExpired @12 :Data;

    changed @13 :Changed;  # in both versions
  }
}

enum Type {
  unknown @0;
  boolean @1;
  bigint @2;
  double @3;
  text @4;
  bytea @5;
  timestamp @6;  # microseconds since 1970-01-01T00:00:00Z, as are all times here
}

struct Stream {
  index @0 :UInt32;  # names it in other events
  name @1 :Text;
  kind @2 :Kind;
  columns @3 :List(Field);
  timeColumn @4 :Int32 = -1;  # a table's event time; a lookup table has none

  enum Kind {
    unknown @0;
    table @1;
    view @2;
    output @3;
  }

  struct Field {
    name @0 :Text;
    type @1 :Type;
    # A DECIMAL(precision, scale) has the type text, and cells such as -12.50. Others have 0 here.
    precision @2 :UInt8;
    scale @3 :UInt8;
  }
}

struct Ids {
  # Inputs of one partition of one table, in ascending order.
  stream @0 :UInt32;
  partition @1 :UInt32;
  ranges @2 :List(Range);

  struct Range {
    # first, first + stride, ... Sensors that report in turn make long strides.
    first @0 :UInt64;
    count @1 :UInt32;
    stride @2 :UInt32 = 1;
  }
}

struct Inputs {
  ids @0 :Ids;               # at most 4096
  columns @1 :List(Column);  # each with a cell for every id
}

struct Column {
  nulls @0 :List(Bool);  # empty if no cell is NULL
  base @1 :Int64;        # a bigint or timestamp cell is this plus its entry, which is often narrow
  union {
    integers8 @2 :List(UInt8);
    integers16 @3 :List(UInt16);
    integers32 @4 :List(UInt32);
    integers64 @5 :List(Int64);
    doubles @6 :List(Float64);
    booleans @7 :List(Bool);
    bytes :group {            # text and bytea
      ends @8 :List(UInt32);  # where in `data` each cell ends
      data @9 :Data;
    }
  }
}

struct Value {
  union {
    null @0 :Void;
    integer @1 :Int64;
    double @2 :Float64;
    boolean @3 :Bool;
    bytes @4 :Data;
  }
}

struct Result {
  number @0 :UInt64;
  row @1 :Derived;
  steps @2 :List(Derived);  # each comes after every step that it is a parent of
  inputs @3 :List(Ids);     # the edges: every input that the parents lead to, ascending
}

struct Derived {
  view @0 :UInt32;
  time @1 :Int64;
  values @2 :List(Value);
  parentSteps @3 :List(UInt32);  # places in Result.steps, from 0, ascending
  parentInputs @4 :List(Ids);    # left out in a result without steps: they are Result.inputs
}

struct Rejected {
  stream @0 :UInt32;
  reason @1 :Reason;
  count @2 :UInt64;  # since the run began

  enum Reason {
    unknown @0;
    late @1;
    future @2;
    malformed @3;
    error @4;
  }
}

struct Missing {
  # Rows of a partition with these times, inclusive, may have been lost in a restart. The least
  # Int64 is a bound that is not known; a later event with the same `from` then gives `to`.
  stream @0 :UInt32;
  partition @1 :UInt32;
  from @2 :Int64;
  to @3 :Int64;
}

struct Changed {
  # The run goes on with another query. After this an input that had expired may be announced
  # again, and a stream whose columns or kind changed is declared under a new index.
  sql @0 :Data;         # the whole of the new query, as UTF-8
  watermark @1 :Int64;  # at the change; the least Int64 if there was none yet
}

struct Request {
  # What a subscriber sends to `serve`: on connecting, as it takes frames, and every second.

  version @0 :UInt16;
  credit @1 :UInt32;  # so many more frames may be sent
  run @2 :Data;       # the subscriber has finished with this run's frames ...
  taken @3 :UInt64;   # ... up to and including this one

  union {
    progress @4 :Void;
    subscribe @5 :Subscription;
    leave @6 :Void;
  }
}

struct Subscription {
  run @0 :Data;         # empty for the latest
  sequence @1 :UInt64;  # the first frame wanted; 0 for the oldest there is
  now @2 :Bool;         # start with the frames that are yet to be made
  inStep @3 :Bool;      # the subscriber has all before `sequence`, and needs no snapshot
  orLatest @4 :Bool;    # if `run` is gone or cannot go on, turn to the latest run
  name @5 :Data;        # 16 random bytes, the same on every connection of one subscriber
  frameVersion @6 :UInt16;  # the latest that the subscriber reads; 0 means 1
}
