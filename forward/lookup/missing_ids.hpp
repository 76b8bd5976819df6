#pragma once

#include <string>
#include <string_view>

#include "forward/lookup/run_index.hpp"
#include "runtime/base/error.hpp"

// Ids as people write them, and why a run may lack one.
namespace hw {

struct WrittenId {
  // Throws Code::invalid_argument.
  explicit WrittenId(std::string_view written);

  std::string text;
  std::string stream;
  std::uint32_t partition = 0;
  std::uint64_t number = 0;
};

// These give the latest such stream. If the run has none they throw Code::not_found, or
// Code::corrupt if it has damage.
const Stream& output_named(const RunIndex& run, std::string_view name);
const Stream& table_named(const RunIndex& run, std::string_view name);

// `damage` is what the search for it came across, if any.
Error missing_result(const RunIndex& run, const Stream& view, const WrittenId& id,
                     std::string damage);
Error missing_input(const RunIndex& run, const Stream& table, const WrittenId& id,
                    std::string damage);

}  // namespace hw
