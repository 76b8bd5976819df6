#pragma once

#include <memory>

#include "bindings/connectors/transport/transport.hpp"

namespace hw::connectors {

// The rows of a log: a regular file that grows, and may be rotated. It gives only rows whose line
// has ended. With AtEnd::stop it ends when it has caught up, and its bookmark is good for the rest.
// The file's name is its path.
std::unique_ptr<Input> follow_file(File file, const Table& table, const FileOptions& options,
                                   AtEnd at_end);

}  // namespace hw::connectors
