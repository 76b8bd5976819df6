#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "bindings/connectors/base/file.hpp"

namespace hw::flink {

// The reports that have been accepted, on disk. They are stored before they take effect, so that a
// restarted collector can do the same again, and batches wait here for their commits.
class ReportLog {
 public:
  struct Position {
    std::uint64_t file = 0;
    std::uint64_t offset = 0;
  };
  struct Entry {
    Position position;
    std::int64_t received = 0;  // seconds since 1970
    std::string_view report;
  };

  explicit ReportLog(std::string directory) : directory_(std::move(directory)) {}

  // Visits the entries of the files from `first_file` on. A torn last entry had no reply, and is
  // left out.
  void replay(std::uint64_t first_file, const std::function<void(const Entry&)>& visit);

  // Later entries go to a new file, whose number it returns.
  std::uint64_t start_file();
  Position append(std::string_view report, std::int64_t received);
  void sync();
  std::uint64_t bytes_in_file() const { return end_.offset; }

  // Nothing if it is damaged or gone.
  std::optional<std::string> read(Position position) const;
  // Deletes the files before the current one, but for these.
  void delete_except(const std::set<std::uint64_t>& files) const;

 private:
  std::string path_of(std::uint64_t file) const;

  std::string directory_;
  Position end_;
  std::optional<connectors::File> file_;  // opened at its first entry
  bool is_synced_ = true;
};

}  // namespace hw::flink
