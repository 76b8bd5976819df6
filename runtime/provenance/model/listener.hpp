#pragma once

#include <cstdint>
#include <span>

#include "runtime/columns/column.hpp"
#include "runtime/provenance/model/explanations.hpp"
#include "runtime/provenance/model/number_range.hpp"

namespace hw {

// Receives the live graph of a pipeline or tracker, in the order that a feed must keep. Calls come
// one at a time, and their arguments are borrowed for the call.
class GraphListener {
 public:
  virtual ~GraphListener() = default;

  virtual void on_stream(const Stream& stream) = 0;
  // Each column has a cell for each of the numbers.
  virtual void on_inputs(const Stream& table, std::uint32_t partition, NumberRanges numbers,
                         Views columns) = 0;
  virtual void on_results(const Explanations& results) = 0;
  virtual void on_expired(const Stream& table, std::uint32_t partition, NumberRanges numbers) = 0;

  virtual void on_watermark(Time watermark) = 0;
  // `count` is the total since the run began.
  virtual void on_rejected(const Stream& stream, Reason reason, std::uint64_t count) = 0;
  virtual void on_end() = 0;

  // Sends on what has been gathered, and throws if an outlet has failed. Cheap if there is nothing.
  virtual void flush() = 0;
};

}  // namespace hw
