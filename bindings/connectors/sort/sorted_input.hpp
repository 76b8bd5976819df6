#pragma once

#include <memory>

#include "bindings/connectors/rows/input.hpp"

namespace hw::connectors {

// The rows of `input` in order of event time, and of number where times are equal. What does not
// fit in `memory` bytes goes to a temporary file.
std::unique_ptr<Input> sorted(std::unique_ptr<Input> input, const Table& table, std::size_t memory);

}  // namespace hw::connectors
