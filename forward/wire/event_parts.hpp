#pragma once

#include "forward/wire/event_decoder.hpp"
#include "forward/wire/wire.hpp"

// The checked reading of each part of an event.
namespace hw {

const std::shared_ptr<const Stream>& declared(const Streams& streams, std::uint32_t index);

Stream read_stream(wire::Stream::Reader from);
void read_ids(wire::Ids::Reader from, const Streams& streams, std::size_t most, Ids& ids);
PackedCells read_cells(wire::Column::Reader from, const Field& field, std::size_t rows);
InputBlockPtr read_inputs(wire::Inputs::Reader from, const Streams& streams,
                          std::shared_ptr<const Words> message);
void read_trace(wire::Result::Reader from, const Streams& streams, std::size_t most_inputs,
                Trace& trace);

}  // namespace hw
