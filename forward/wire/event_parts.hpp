#pragma once

#include "forward/wire/column_decoder.hpp"
#include "forward/wire/event_decoder.hpp"
#include "forward/wire/event_walker.hpp"

// The checked reading of each part of an event, in either version.
namespace hw {

const std::shared_ptr<const Stream>& declared(const Streams& streams, std::uint32_t index);
const std::shared_ptr<const Stream>& declared_table(const Streams& streams, std::uint32_t index);

Stream read_stream(wire::Stream::Reader from);
// Packed cells are only checked when they are unpacked.
InputBlockPtr read_inputs(const WireEvent& event, const Streams& streams);
void read_expired(const WireEvent& event, const Streams& streams, Ids& into);
// A few bytes of version 1 can name very many edges, so they are held to `most_inputs`.
void read_results(const WireEvent& event, const Streams& streams, std::size_t most_inputs,
                  Detail detail, ResultBatch& into);

// For an index: these check little, and take no longer for a large event than for a small one.
IdSpan span_of(const WireEvent& event);
ResultSummary summary_of(const WireEvent& event);

}  // namespace hw
