#include "forward/journal/index_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <span>

#include "forward/journal/format.hpp"

namespace hw {
namespace {

using Block = SegmentIndex::Block;
using Span = SegmentIndex::Span;

// Nothing else bounds an index that is read without its segment.
constexpr off_t kLargestUnmatched = off_t{16} << 20;

// Bytes of the segment that tell it from one that was cut, or cut and written again.
struct Fingerprint {
  std::array<char, sizeof(SegmentHeader)> start{};
  std::array<char, sizeof(RecordHeader)> last_record{};

  bool operator==(const Fingerprint&) const = default;
};

// The blocks follow, then the spans.
struct FileHeader {
  std::uint64_t checksum = 0;                                         // of all that follows
  std::array<char, 8> magic{'H', 'W', 'I', 'N', 'D', 'E', 'X', '1'};  // with the version
  Fingerprint fingerprint;
  SegmentIndex::Summary summary;
  std::uint32_t block_count = 0;
  std::uint32_t span_count = 0;
};

static_assert(std::has_unique_object_representations_v<FileHeader> &&
              std::has_unique_object_representations_v<Span>);

std::string path_of(const Segment& segment) {
  return segment.path.substr(0, segment.path.rfind('.')) + ".index";
}

Descriptor open_to_read(const std::string& path, struct stat& status) {
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  return file && fstat(file.get(), &status) == 0 ? std::move(file) : Descriptor();
}

bool read_at(const Descriptor& file, void* into, std::size_t size, std::uint64_t offset) {
  return std::cmp_equal(pread(file.get(), into, size, static_cast<off_t>(offset)), size);
}

std::optional<Fingerprint> fingerprint_of(const Segment& segment,
                                          const SegmentIndex::Summary& summary) {
  struct stat status {};
  const Descriptor file = open_to_read(segment.path, status);
  Fingerprint fingerprint;
  if (!file || std::cmp_less(status.st_size, summary.end) ||
      !read_at(file, &fingerprint.start, sizeof fingerprint.start, 0) ||
      !read_at(file, &fingerprint.last_record, sizeof fingerprint.last_record,
               summary.last_record)) {
    return std::nullopt;
  }
  return fingerprint;
}

template <class T>
std::string_view bytes_of(const T* values, std::size_t count) {
  return {reinterpret_cast<const char*>(values), count * sizeof(T)};
}

std::uint64_t checksum_of(const FileHeader& header, const SegmentIndex& index) {
  std::uint64_t sum = record_checksum(bytes_of(&header, 1).substr(sizeof header.checksum), 0);
  sum = record_checksum(bytes_of(index.blocks.data(), index.blocks.size()), sum);
  return record_checksum(bytes_of(index.spans.data(), index.spans.size()), sum);
}

bool write_all(const Descriptor& file, std::string_view bytes) {
  return std::cmp_equal(write(file.get(), bytes.data(), bytes.size()), bytes.size());
}

std::optional<SegmentIndex> read_index(const Segment& segment, bool must_match) {
  struct stat status {};
  const Descriptor file = open_to_read(path_of(segment), status);
  FileHeader header;
  if (!file || !read_at(file, &header, sizeof header, 0) || header.magic != FileHeader().magic ||
      (!must_match && status.st_size > kLargestUnmatched)) {
    return std::nullopt;
  }
  const std::size_t block_bytes = header.block_count * sizeof(Block);
  const std::size_t span_bytes = header.span_count * sizeof(Span);
  // A block's spans take less than a few times its own bytes, which bounds what a forgery can cost.
  if (std::cmp_not_equal(status.st_size, sizeof header + block_bytes + span_bytes) ||
      (must_match && fingerprint_of(segment, header.summary) != header.fingerprint) ||
      (block_bytes + span_bytes) / 4 > header.summary.end) {
    return std::nullopt;
  }
  SegmentIndex index{header.summary, std::vector<Block>(header.block_count),
                     std::vector<Span>(header.span_count)};
  if (!read_at(file, index.blocks.data(), block_bytes, sizeof header) ||
      !read_at(file, index.spans.data(), span_bytes, sizeof header + block_bytes) ||
      checksum_of(header, index) != header.checksum ||
      !std::ranges::is_sorted(index.spans, {}, &Span::block) ||
      (!index.spans.empty() && index.spans.back().block >= index.blocks.size())) {
    return std::nullopt;
  }
  return index;
}

}  // namespace

std::optional<SegmentIndex> load_index(const Segment& segment) { return read_index(segment, true); }

std::uint64_t indexed_end(const Segment& segment) {
  const auto index = read_index(segment, false);
  return index && index->summary.has_end != 0 ? index->summary.next_sequence : 0;
}

// It is not synced: after a power cut, the checksum and the fingerprint tell whether it is of use.
void save_index(const Segment& segment, const SegmentIndex& index) {
  const auto fingerprint = fingerprint_of(segment, index.summary);
  if (index.blocks.empty() || !index.damage.empty() || !fingerprint) return;
  FileHeader header{.fingerprint = *fingerprint,
                    .summary = index.summary,
                    .block_count = static_cast<std::uint32_t>(index.blocks.size()),
                    .span_count = static_cast<std::uint32_t>(index.spans.size())};
  header.checksum = checksum_of(header, index);

  const std::string path = path_of(segment);
  std::string draft = path + ".XXXXXX";
  const Descriptor file(mkostemp(draft.data(), O_CLOEXEC));
  if (!file) return;
  if (!write_all(file, bytes_of(&header, 1)) ||
      !write_all(file, bytes_of(index.blocks.data(), index.blocks.size())) ||
      !write_all(file, bytes_of(index.spans.data(), index.spans.size())) ||
      std::rename(draft.c_str(), path.c_str()) != 0) {
    unlink(draft.c_str());
  }
  // Retention may have taken the segment meanwhile.
  if (access(segment.path.c_str(), F_OK) != 0) remove_index(segment);
}

void remove_index(const Segment& segment) { unlink(path_of(segment).c_str()); }

}  // namespace hw
