#pragma once

#include <headwater/pipeline.hpp>
#include <string>

#include "bindings/cli/base/failure.hpp"
#include "bindings/cli/base/file.hpp"

namespace hw::cli {

// Opens the query in a file. An error in it is bad usage, and names the file.
inline headwater::Pipeline open_query(const std::string& path,
                                      const headwater::Options& options = {},
                                      headwater::Feed* feed = nullptr) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::string sql = read_file(path);
  if (sql.starts_with(kByteOrderMark)) sql.erase(0, kByteOrderMark.size());
  try {
    return headwater::Pipeline(sql, options, feed);
  } catch (const headwater::Error& error) {
    if (error.code() != HEADWATER_INVALID_SQL && error.code() != HEADWATER_INVALID_ARGUMENT &&
        error.code() != HEADWATER_LIMIT) {
      throw;
    }
    refuse("{}: {}", path, error.what());
  }
}

}  // namespace hw::cli
