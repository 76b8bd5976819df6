#include "tests/fuzz/harness/storage.hpp"

#include <xxhash.h>

#include <algorithm>
#include <cstring>

#include "forward/journal/format.hpp"
#include "forward/journal/segment_index.hpp"

namespace hw::fuzz {
namespace {

constexpr std::size_t kNameBytes = 64;
constexpr std::size_t kWord = sizeof(std::uint64_t);

// What lies past the end is empty, or zero.
std::string_view slice(std::string_view bytes, std::size_t start, std::size_t size = SIZE_MAX) {
  return bytes.substr(std::min(start, bytes.size()), size);
}

template <class Plain>
Plain read_at(std::string_view bytes, std::size_t start) {
  Plain plain{};
  slice(bytes, start).copy(reinterpret_cast<char*>(&plain), sizeof plain);
  return plain;
}

std::uint64_t hash(std::string_view bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

void put_checksum(std::string& bytes, std::size_t start, std::uint64_t checksum) {
  if (start + kWord > bytes.size() || read_at<std::uint64_t>(bytes, start) == 0) return;
  std::memcpy(&bytes[start], &checksum, kWord);
}

void seal_segment(std::string& segment) {
  for (std::size_t start = 0; start + sizeof(RecordHeader) <= segment.size(); start += kWord) {
    const auto header = read_at<RecordHeader>(segment, start);
    if (header.marker != RecordHeader::kMarker) continue;
    put_checksum(segment, start + kWord,
                 hash(slice(segment, start + sizeof header, header.size), start));
  }
}

void seal_index(std::string& index, std::string_view segment) {
  struct Header {
    std::uint64_t checksum;
    std::uint64_t magic;
    SegmentHeader start;
    RecordHeader last_record;
    SegmentIndex::Summary summary;
    std::uint32_t block_count;
    std::uint32_t span_count;
  };
  if (index.size() < sizeof(Header)) return;
  auto header = read_at<Header>(index, 0);
  header.start = read_at<SegmentHeader>(segment, 0);
  header.last_record = read_at<RecordHeader>(segment, header.summary.last_record);
  std::memcpy(index.data(), &header, sizeof header);

  const std::size_t block_bytes = header.block_count * sizeof(SegmentIndex::Block);
  std::uint64_t checksum = hash(slice(index, kWord, sizeof header - kWord), 0);
  checksum = hash(slice(index, sizeof header, block_bytes), checksum);
  put_checksum(index, 0, hash(slice(index, sizeof header + block_bytes), checksum));
}

}  // namespace

Strings pack_journal(const Files& files) {
  Strings parts;
  for (const auto& [name, bytes] : files) {
    parts.push_back(name);
    parts.back().resize(kNameBytes);
    parts.back() += bytes;
  }
  require(unpack_journal(parts_of(joined(parts))) == files, "the harness knows the checksums");
  return parts;
}

Files unpack_journal(std::span<const std::string_view> parts) {
  Files files;
  for (const std::string_view part : parts) {
    std::string name(part.substr(0, std::min(kNameBytes, part.find('\0'))));
    std::erase(name, '/');
    files[name] = slice(part, kNameBytes);
  }
  for (auto& [name, bytes] : files) {
    if (name.ends_with(".segment")) seal_segment(bytes);
  }
  for (auto& [name, bytes] : files) {
    const auto segment = files.find(name.substr(0, name.rfind('.')) + ".segment");
    if (name.ends_with(".index") && segment != files.end()) seal_index(bytes, segment->second);
  }
  return files;
}

std::string sealed_checkpoint(std::string_view checkpoint) {
  std::string sealed(checkpoint);
  put_checksum(sealed, 2 * kWord, hash(slice(checkpoint, 3 * kWord), 0));
  return sealed;
}

}  // namespace hw::fuzz
