#include "forward/journal/retention.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "forward/journal/index_file.hpp"
#include "forward/journal/segment_reader.hpp"
#include "runtime/base/error.hpp"
#include "runtime/base/log.hpp"

namespace hw {
namespace {

void remove_segment(const Segment& segment) {
  if (unlink(segment.path.c_str()) != 0 && errno != ENOENT) {
    fail_system(errno, "delete", segment.path);
  }
  remove_index(segment);
}

void cut(const Segment& segment, std::uint64_t size) {
  const Descriptor file(open(segment.path.c_str(), O_WRONLY | O_CLOEXEC));
  if (!file || ftruncate(file.get(), static_cast<off_t>(size)) != 0 || fsync(file.get()) != 0) {
    fail_system(errno, "cut the torn tail of", segment.path);
  }
}

Duration age_of(const struct stat& file) {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::microseconds>(now).count() -
         (file.st_mtim.tv_sec * kSecond + file.st_mtim.tv_nsec / 1000);
}

}  // namespace

// Only the last segment can be torn, as each is synced before the next is made.
std::string repair_journal(const std::string& directory) {
  const auto segments = list_segments(directory);
  auto reader = segments.empty() ? std::nullopt : SegmentReader::open(segments.back());
  if (!reader) return {};

  std::string damage;
  SegmentReader::Record record;
  while ((record = reader->next()).frame) {
    if (damage.empty()) damage = record.damage;
  }
  const Segment& segment = reader->segment();
  const std::uint64_t torn = reader->tail().bytes;
  if (record.offset <= sizeof(SegmentHeader)) {
    remove_segment(segment);
  } else if (torn > 0) {
    cut(segment, record.offset);
  }
  if (torn == 0) return damage;
  return fmt::format("{}{}cut a torn tail of {} bytes from {} at offset {}", damage,
                     damage.empty() ? "" : "; ", torn, segment.path, record.offset);
}

void apply_retention(const std::string& directory, const Retention& limits, std::uint64_t needed) {
  const auto segments = list_segments(directory);
  std::vector<struct stat> files(segments.size());
  std::uint64_t total = 0;
  for (std::size_t i = 0; i < segments.size(); ++i) {
    if (stat(segments[i].path.c_str(), &files[i]) == 0) total += files[i].st_size;
  }
  for (std::size_t i = 0; i + 1 < segments.size(); ++i) {
    const bool too_large = limits.bytes != 0 && total > limits.bytes;
    const bool too_old = limits.age != 0 && age_of(files[i]) > limits.age;
    const bool is_needed =
        segments[i].run == segments.back().run && segments[i + 1].first_sequence > needed;
    if (is_needed || !(too_large || too_old)) return;
    remove_segment(segments[i]);
    log(LogLevel::info, "retention deleted {}", segments[i].path);
    total -= files[i].st_size;
    if (segments[i].run == segments[i + 1].run) continue;
    // Its sync mark, queries and recording are named after it.
    for_each_file(directory, [&, run = segments[i].run.hex()](std::string_view name) {
      if (name.starts_with(run + '-')) unlink(fmt::format("{}/{}", directory, name).c_str());
    });
  }
}

}  // namespace hw
