#pragma once

#include <memory>
#include <string>

#include "bindings/connectors/rows/input.hpp"

namespace hw::connectors {

// Rows in any text format, perhaps gzipped, from a file or a pipe. "-" is standard input.
std::unique_ptr<Input> open_file(const std::string& path, const Table& table,
                                 const FileOptions& options);

}  // namespace hw::connectors
