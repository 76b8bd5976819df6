#pragma once

#include <headwater/pipeline.hpp>
#include <optional>
#include <string>
#include <vector>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/connectors/rows/table.hpp"

namespace hw::cli {

// The flags that say how files were saved. Each value is VALUE, for every table, or TABLE=VALUE.
struct FileFlags {
  std::vector<std::string> format;
  std::vector<std::string> delimiter;
  std::vector<std::string> quote;
  std::vector<std::string> escape;
  std::vector<std::string> decimal;
  std::vector<std::string> header;
  std::vector<std::string> encoding;
  std::vector<std::string> fields;  // [TABLE.]COLUMN=NAME
};

// As on a command line, or "none". Checkpoints store this.
std::string describe(const FileFlags& flags);

// The query's tables, with the fields that `flags` renames.
std::vector<Table> tables_of(const headwater::Pipeline& pipeline, const FileFlags& flags);
// As SQL does, it ignores case unless that tells two tables apart.
const Table& table_named(const std::vector<Table>& tables, std::string_view name,
                         std::string_view flag);
// Of a flag whose values are VALUE or TABLE=VALUE.
std::optional<std::string> value_for(const std::vector<std::string>& values, std::string_view flag,
                                     const std::vector<Table>& tables, const Table& table);
FileOptions file_options(const FileFlags& flags, const std::vector<Table>& tables,
                         const Table& table);

}  // namespace hw::cli
