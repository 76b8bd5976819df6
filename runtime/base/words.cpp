#include "runtime/base/words.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <utility>

#include "runtime/base/error.hpp"

namespace hw {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::size_t kWord = sizeof(std::int64_t);
constexpr std::size_t kChecksumAt = 2 * kWord;
constexpr std::size_t kHeaderBytes = 3 * kWord;

std::size_t padded(std::size_t bytes) { return (bytes + kWord - 1) / kWord * kWord; }

}  // namespace

void WordWriter::bytes(std::string_view bytes) {
  put(bytes.size());
  output_.append(bytes);
  output_.resize(padded(output_.size()), 0);
}

void WordReader::expect(bool holds) {
  if (!holds) fail(Code::corrupt, "the checkpoint is damaged: its state does not add up");
}

std::int64_t WordReader::word() {
  expect(rest_.size() >= kWord);
  std::int64_t word = 0;
  std::memcpy(&word, rest_.data(), kWord);
  rest_.remove_prefix(kWord);
  return word;
}

std::size_t WordReader::count(std::size_t most) {
  const auto number = static_cast<std::size_t>(word());
  expect(number <= most);
  return number;
}

std::string_view WordReader::bytes() {
  const std::size_t size = count(rest_.size());
  expect(padded(size) <= rest_.size());
  return std::exchange(rest_, rest_.substr(padded(size))).substr(0, size);
}

std::uint64_t checksum(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

void CheckpointHeader::begin(WordWriter& writer) const {
  writer.output().append(magic);
  writer(version, 0);
}

Buffer<char> CheckpointHeader::finish(WordWriter& writer) {
  Buffer<char>& bytes = writer.output();
  const std::uint64_t sum = checksum({&bytes[kHeaderBytes], bytes.size() - kHeaderBytes});
  std::memcpy(&bytes[kChecksumAt], &sum, sizeof sum);
  return std::move(bytes);
}

std::int64_t CheckpointHeader::read(std::string_view checkpoint, WordReader& reader) const {
  if (checkpoint.size() < kHeaderBytes || !checkpoint.starts_with(magic)) {
    fail(Code::corrupt,
         "this is not a Headwater checkpoint of that kind, or it is damaged at its start");
  }
  reader.word();
  const std::int64_t found = reader.word();
  if (found < 1 || found > version) {
    fail(Code::unsupported,
         "the checkpoint is damaged, or has format version {} and needs a later "
         "Headwater than this, which reads up to version {}",
         found, version);
  }
  if (static_cast<std::uint64_t>(reader.word()) != checksum(checkpoint.substr(kHeaderBytes))) {
    fail(Code::corrupt, "the checkpoint is damaged: its checksum does not match");
  }
  return found;
}

}  // namespace hw
