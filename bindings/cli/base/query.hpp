#pragma once

#include <headwater/pipeline.hpp>
#include <string>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/connectors/base/console.hpp"
#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/file.hpp"

namespace hw::cli {

struct Query {
  std::string path;
  std::string sql;
  std::string dialect;
};

inline Query read_query(const std::string& path, const std::string& dialect) {
  return {path, read_text_file(path), dialect};
}

// An error in it is bad usage, and names the file.
inline headwater::Pipeline open_query(const Query& query, headwater::Options options = {},
                                      headwater::Feed* feed = nullptr) {
  options.set("dialect", query.dialect);
  try {
    return headwater::Pipeline(query.sql, options, feed);
  } catch (const headwater::Error& error) {
    if (error.code() != HEADWATER_INVALID_SQL && error.code() != HEADWATER_INVALID_ARGUMENT &&
        error.code() != HEADWATER_LIMIT) {
      throw;
    }
    refuse("{}: {}", query.path, error.what());
  }
}

inline void say_warnings(const Query& query, const headwater::Pipeline& pipeline) {
  for (const std::string_view warning : pipeline.warnings()) {
    say(fmt::format("{}: warning: {}", query.path, warning));
  }
}

}  // namespace hw::cli
