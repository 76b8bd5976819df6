// Finding what a rotation has made of a log: app.log.1, app.log-20240301, app-7.log or app.log.old.

#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "bindings/connectors/base/file.hpp"
#include "bindings/connectors/text/growth.hpp"

namespace hw::connectors {

struct FileStatus {
  static FileStatus of(const File& file);
  // Nothing unless a regular file is there.
  static std::optional<FileStatus> of(const std::string& path);

  std::uint64_t inode = 0;
  std::uint64_t size = 0;
  std::int64_t modified = 0;  // nanoseconds
};

struct RotatedFile {
  std::string path;
  File file;  // it has the log's name, which shows its format
  std::int64_t modified = FileStatus::of(file).modified;  // when it was opened
  Growth growth{file};
};

// The oldest beside `log` that `matches`, and was last written at `since` or later.
std::optional<RotatedFile> find_rotated(const std::string& log, std::int64_t since,
                                        const std::function<bool(const RotatedFile&)>& matches);
// The one that came after `old`, if the log has been rotated again since. Its name differs from
// that of `old` only in its numbers. Fails if it has been compressed.
std::optional<RotatedFile> find_successor(const std::string& log, const File& old);

}  // namespace hw::connectors
