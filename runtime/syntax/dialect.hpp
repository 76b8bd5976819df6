#pragma once

#include <string>

namespace hw::sql {

enum class Dialect { headwater, flink };

struct QueryText {
  bool operator==(const QueryText&) const = default;

  std::string sql;
  Dialect dialect = Dialect::headwater;
};

}  // namespace hw::sql
