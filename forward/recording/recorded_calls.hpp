#pragma once

#include "forward/packing/packed_arrays.hpp"
#include "runtime/executor/call_log.hpp"

// Calls together with their rows, as packed arrays.
namespace hw {

void pack_call(const engine::Call& call, const engine::Payload& payload, ArrayWriter& to);
// One call that can be read alone.
std::string pack_call(const engine::Call& call, const engine::Payload& payload);

class RecordedCall {
 public:
  // Throws Code::corrupt.
  void unpack(ArrayReader& from);
  // Good until the next `unpack`.
  engine::Payload payload() const {
    return {views_, numbers_.empty() ? nullptr : numbers_.data(), message_};
  }

  engine::Call call{};

 private:
  std::optional<Columns> cells_;
  std::vector<ColumnView> views_;
  Buffer<std::uint64_t> numbers_;
  std::string message_;
};

}  // namespace hw
