# The frames of a Headwater feed. docs/feed.md gives the rules that they keep.
# Fields and events are only ever added: skip those that you do not know.
# SPDX-License-Identifier: Apache-2.0

@0xd3a1f6c48b72e915;

struct Frame {
  # One unpacked message in the standard stream framing, under 512 KiB.

  version @0 :UInt16;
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
  # A piece of one Event message that is too large for a frame. Pieces lie in successive frames.
  offset @0 :UInt64;
  total @1 :UInt64;
  bytes @2 :Data;
}

struct Event {
  union {
    end @0 :Void;
    stream @1 :Stream;
    inputs @2 :Inputs;
    result @3 :Result;
    expired @4 :List(Ids);
    watermark @5 :Int64;
    rejected @6 :List(Rejected);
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
  ids @0 :Ids;
  columns @1 :List(Column);  # each with a cell for every id
}

struct Column {
  nulls @0 :List(Bool);  # empty if no cell is NULL
  union {
    integers @1 :List(Int64);  # bigint and timestamp
    doubles @2 :List(Float64);
    booleans @3 :List(Bool);
    bytes :group {             # text and bytea
      ends @4 :List(UInt32);   # where in `data` each cell ends
      data @5 :Data;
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
  inputs @3 :List(Ids);     # the edges: every input that the parents lead to
}

struct Derived {
  view @0 :UInt32;
  time @1 :Int64;
  values @2 :List(Value);
  parentSteps @3 :List(UInt32);  # places in Result.steps, from 0
  parentInputs @4 :List(Ids);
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
