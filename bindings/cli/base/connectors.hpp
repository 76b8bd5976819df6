// The command is built on the connectors, and uses their names (File, Table, say, refuse) as its
// own.

#pragma once

namespace hw::connectors {}

namespace hw::cli {
using namespace connectors;
}  // namespace hw::cli
