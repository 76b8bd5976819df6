#pragma once

#include <memory>
#include <string>

#include "bindings/connectors/rows/input.hpp"

namespace hw::connectors {

class Growth;
class ReaderThreads;

// Rows in any text format, perhaps gzipped, from a file or a pipe. "-" is standard input. A
// regular file is read ahead on `threads`, if there are any.
std::unique_ptr<Input> open_file(const std::string& path, const Table& table,
                                 const FileOptions& options,
                                 std::shared_ptr<ReaderThreads> threads = {});
// The same for a regular file that is still being written. It waits as a pipe does, but has no
// descriptor to wait on. `growth` must outlive it.
std::unique_ptr<Input> open_growing(File file, const Table& table, const FileOptions& options,
                                    Growth& growth);

}  // namespace hw::connectors
