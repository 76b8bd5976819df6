#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "runtime/base/words.hpp"
#include "runtime/columns/stream.hpp"
#include "runtime/provenance/tracker/node.hpp"

namespace hw::tracker {

// Throws unless a stream or a column, as `of` says, may have this name.
void check_name(std::string_view name, std::string_view of);

// "readings:42", or "readings.3:42" outside partition 0.
std::string input_name(const Stream& table, std::uint32_t partition, std::uint64_t number);

// A partition of a table, or a view: what the C ABI calls a source.
struct StreamPartition {
  // Where its inputs come from.
  enum class Origin : std::uint8_t { unused, here, imported };

  const Stream* stream = nullptr;
  std::uint32_t id = 0;
  std::uint32_t partition = 0;
  std::atomic<std::uint64_t> last_number{0};
  std::atomic<bool> has_used_zero{false};
  std::atomic<Origin> origin{Origin::unused};
};

// A tracker's streams. They are only ever added, so a partition is found without a lock.
class StreamRegistry {
 public:
  // Adds the stream, whose index is ignored, and the partition, unless they are there.
  StreamPartition& declare(const Stream& stream, std::uint32_t partition);
  // The stream of that name, if any. Throws if the two disagree or `stream` is not valid. A view
  // that is imported agrees with an output.
  const Stream* match(const Stream& stream);

  // Throws unless the id was given out, for a stream of that kind.
  StreamPartition& find(std::uint32_t id, StreamKind kind) const {
    if (id == 0 || id > last_id_ || at(id).stream->kind != kind) refuse(id, kind);
    return at(id);
  }
  // The same for a stream of any kind.
  StreamPartition& find(std::uint32_t id) const;
  StreamPartition& partition_of(const AncestryNode& node) const { return at(node.partition_id); }
  InputId id_of(const AncestryNode& input) const;

  // NULL past the last.
  const Stream* stream(std::size_t index);
  std::size_t size();
  // NULL if there is none.
  const Stream* named(std::string_view name);
  // The number of an output's last result.
  std::uint64_t results_of(const Stream& output);

  // Streams keep their indexes, and partitions their ids.
  void save(WordWriter& writer);
  void load(WordReader& reader);
  // The partition whose id is the next word.
  StreamPartition& find_saved(WordReader& reader) const;

 private:
  static constexpr std::size_t kChunk = 256;
  static constexpr std::size_t kMaxPartitions = kChunk * 4096;

  StreamPartition& at(std::uint32_t id) const { return (*chunks_[id / kChunk])[id % kChunk]; }
  [[noreturn]] void refuse(std::uint32_t id, StreamKind kind) const;
  const Stream* find_equal(const Stream& stream, bool view_may_be_output) const;

  std::mutex mutex_;
  std::deque<Stream> streams_;  // by index
  std::map<std::string_view, const Stream*> by_name_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> by_partition_;
  // By id. A chunk never moves, so it can be read while others are added.
  std::array<std::unique_ptr<std::array<StreamPartition, kChunk>>, kMaxPartitions / kChunk> chunks_;
  std::atomic<std::uint32_t> last_id_{0};
};

}  // namespace hw::tracker
