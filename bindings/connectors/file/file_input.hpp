#pragma once

#include <memory>
#include <string>

#include "bindings/connectors/rows/input.hpp"

namespace hw::connectors {

class ReaderThreads;

// Rows in any text format, perhaps gzipped, from a file or a pipe. "-" is standard input. A
// regular file is read ahead on `threads`, if there are any.
std::unique_ptr<Input> open_file(const std::string& path, const Table& table,
                                 const FileOptions& options,
                                 std::shared_ptr<ReaderThreads> threads = {});

}  // namespace hw::connectors
