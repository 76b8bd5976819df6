#pragma once

#include "bindings/connectors/format/format.hpp"

namespace hw::connectors {

// Finds the delimiter and the header without a table to go by, and then the type of each column.
InferredSchema infer_csv_schema(TextFile& text, const FileOptions& options);

}  // namespace hw::connectors
