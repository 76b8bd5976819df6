#include "forward/journal/sync_marks.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <charconv>
#include <cstdio>

#include "runtime/base/error.hpp"

namespace hw {
namespace {

std::string name_of(const RunId& run, std::uint64_t sequence) {
  return fmt::format("{}-{}.synced", run.hex(), sequence);
}

void for_each_mark(const std::string& directory,
                   const std::function<void(const RunId&, std::uint64_t)>& visit) {
  for_each_file(directory, [&](std::string_view name) {
    const std::size_t dash = name.find('-');
    if (dash == name.npos || !name.ends_with(".synced")) return;
    const auto run = RunId::from_hex(name.substr(0, dash));
    std::uint64_t sequence = 0;
    std::from_chars(name.begin() + dash + 1, name.end(), sequence);
    if (run && name == name_of(*run, sequence)) visit(*run, sequence);
  });
}

}  // namespace

std::map<RunId, std::uint64_t> read_sync_marks(const std::string& directory) {
  std::map<RunId, std::uint64_t> marks;
  for_each_mark(directory, [&](const RunId& run, std::uint64_t sequence) {
    marks[run] = std::max(marks[run], sequence);
  });
  return marks;
}

std::uint64_t read_sync_mark(const std::string& directory, const RunId& run) {
  return read_sync_marks(directory)[run];
}

void move_sync_mark(const std::string& directory, const RunId& run, std::uint64_t from,
                    std::uint64_t to) {
  const std::string path = directory + "/" + name_of(run, to);
  if (from != 0 && std::rename((directory + "/" + name_of(run, from)).c_str(), path.c_str()) == 0) {
    return;
  }
  const Descriptor made(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
}

void remove_sync_marks(const std::string& directory,
                       const std::function<bool(const RunId&)>& is_unwanted) {
  for_each_mark(directory, [&](const RunId& run, std::uint64_t sequence) {
    if (is_unwanted(run)) unlink((directory + "/" + name_of(run, sequence)).c_str());
  });
}

std::string describe_cut(const Segment& last, std::uint64_t next, std::uint64_t synced) {
  return fmt::format(
      "the journal has been cut short in or after {}: frames {} to {} were written, and are "
      "missing",
      last.path, next, synced - 1);
}

}  // namespace hw
