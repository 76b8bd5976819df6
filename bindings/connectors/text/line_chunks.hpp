#pragma once

#include <memory>

#include "bindings/connectors/text/byte_stream.hpp"

namespace hw::connectors {

// Each read gives the next `lines` lines, or as many as there is room for. So where a chunk ends
// depends on the text alone, and it usually holds one full batch. For bytes that never wait.
std::unique_ptr<Bytes> in_chunks_of(std::size_t lines, std::unique_ptr<Bytes> bytes);

}  // namespace hw::connectors
