#pragma once

#include <string_view>
#include <vector>

namespace hw::connectors {

// Finds the rows of a message that is a JSON array of objects, or has an object on each line.
// Returns false if it is neither. It validates no row, and stops at one more than `most`.
bool split_message(std::string_view message, std::size_t most, std::vector<std::string_view>& rows);

}  // namespace hw::connectors
