#pragma once

#include <string>
#include <vector>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/connectors/rows/table.hpp"
#include "bindings/connectors/rows/topic_options.hpp"

namespace hw::cli {

// The flags that say which messages of a topic are read, and how.
struct TopicFlags {
  std::vector<std::string> start_at;  // [TABLE=]WHERE
  std::string stop_at;
  bool stop_at_end = false;
  std::string group;
  std::string schema_registry;
};

// A lookup table is always read from its oldest message to its end.
TopicOptions topic_options(const TopicFlags& flags, const std::vector<Table>& tables,
                           const Table& table);

}  // namespace hw::cli
