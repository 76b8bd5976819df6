#include "bindings/flink/collector/report_log.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "bindings/connectors/base/failure.hpp"
#include "runtime/base/words.hpp"

namespace hw::flink {
namespace {

using connectors::File;

struct EntryHeader {
  std::uint64_t size = 0;
  std::int64_t received = 0;
  std::uint64_t checksum = 0;

  std::uint64_t checksum_of(std::string_view report) const {
    return hw::checksum(report) + received;
  }
};

std::optional<std::string> read_entry(const File& file, std::uint64_t offset, EntryHeader& header) {
  const std::string start = file.read_at(offset, sizeof header);
  if (start.size() < sizeof header) return std::nullopt;
  std::memcpy(&header, start.data(), sizeof header);
  if (header.size > file.size().value_or(0) - offset - sizeof header) return std::nullopt;
  std::string report = file.read_at(offset + sizeof header, header.size);
  if (header.checksum_of(report) != header.checksum) return std::nullopt;
  return report;
}

std::set<std::uint64_t> files_in(const std::string& directory) {
  std::set<std::uint64_t> numbers;
  for (const auto& entry : std::filesystem::directory_iterator(directory)) {
    if (entry.path().extension() != ".reports") continue;
    numbers.insert(std::strtoull(entry.path().stem().c_str(), nullptr, 10));
  }
  return numbers;
}

}  // namespace

void ReportLog::replay(std::uint64_t first_file, const std::function<void(const Entry&)>& visit) {
  end_.file = first_file;
  for (const std::uint64_t number : files_in(directory_)) {
    if (number < first_file) continue;
    end_.file = number;
    const File file = File::to_read(path_of(number));
    EntryHeader header;
    std::uint64_t offset = 0;
    for (; const auto report = read_entry(file, offset, header);
         offset += sizeof header + header.size) {
      visit({{number, offset}, header.received, *report});
    }
    // Going on past damage would give later results the ids of those that it hides.
    EntryHeader next;
    if (header.size < file.size() && read_entry(file, offset + sizeof header + header.size, next)) {
      connectors::fail("{} is damaged at byte {}; move {} away to start a new run", file.name(),
                       offset, directory_);
    }
  }
}

std::uint64_t ReportLog::start_file() {
  sync();
  file_.reset();
  end_ = {end_.file + 1, 0};
  return end_.file;
}

ReportLog::Position ReportLog::append(std::string_view report, std::int64_t received) {
  if (!file_) {
    file_.emplace(File::to_write(path_of(end_.file), O_EXCL));
    connectors::sync_directory(directory_);
  }
  EntryHeader header{report.size(), received};
  header.checksum = header.checksum_of(report);
  file_->write({reinterpret_cast<const char*>(&header), sizeof header});
  file_->write(report);
  is_synced_ = false;
  const Position position = end_;
  end_.offset += sizeof header + report.size();
  return position;
}

void ReportLog::sync() {
  if (std::exchange(is_synced_, true)) return;
  if (::fdatasync(file_->descriptor()) != 0) connectors::fail_to("sync", file_->name());
}

std::optional<std::string> ReportLog::read(Position position) const {
  if (!std::filesystem::exists(path_of(position.file))) return std::nullopt;
  EntryHeader header;
  return read_entry(File::to_read(path_of(position.file)), position.offset, header);
}

void ReportLog::delete_except(const std::set<std::uint64_t>& files) const {
  for (const std::uint64_t number : files_in(directory_)) {
    if (number < end_.file && !files.contains(number)) std::filesystem::remove(path_of(number));
  }
}

std::string ReportLog::path_of(std::uint64_t file) const {
  return fmt::format("{}/{:010}.reports", directory_, file);
}

}  // namespace hw::flink
