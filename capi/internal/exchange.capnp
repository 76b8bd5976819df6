# What the workers of a host engine send each other. It is never stored, and all workers are of one
# build, so it may change. runtime/exchange/message.hpp says what the fields mean.

@0xb801c8d8380203ad;

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("hw::wire");
using import "/forward/headwater.capnp".Column;

struct ExchangeMessage {
  size @0 :UInt32;
  layout @1 :List(UInt32);
  values @2 :List(Cells);
  times @3 :Cells;
  places @4 :Cells;
  ancestors @5 :List(Ancestors);
  partitions @6 :List(Partition);
  rejected @7 :List(Rejected);
  sender @8 :UInt32;
  stats @9 :List(Stats);

  struct Cells {
    type @0 :UInt8;
    size @1 :UInt32;
    column @2 :Column;
  }

  struct Ancestors {
    rank @0 :UInt32;
    partition @1 :UInt32;
    size @2 :UInt32;
    values @3 :List(Cells);
    numbers @4 :Cells;
    times @5 :Cells;
    parentCounts @6 :Cells;
    parents @7 :Cells;
  }

  struct Partition {
    table @0 :UInt32;
    number @1 :UInt32;
    state @2 :UInt8;
    tableHasRows @3 :Bool;
    watermark @4 :Int64;
  }

  struct Rejected {
    stream @0 :UInt32;
    reason @1 :UInt32;
    count @2 :UInt64;
  }

  struct Stats {
    rowsIn @0 :UInt64;
    rowsOut @1 :UInt64;
    rowsRejected @2 :UInt64;
    late @3 :UInt64;
    future @4 :UInt64;
    malformed @5 :UInt64;
    error @6 :UInt64;
    bytesHeld @7 :UInt64;
  }
}
