#include "forward/lookup/run_index.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "forward/journal/index_file.hpp"
#include "forward/journal/indexer.hpp"
#include "forward/journal/stream_copies.hpp"
#include "forward/journal/sync_marks.hpp"
#include "forward/lookup/block_reader.hpp"
#include "forward/wire/event_parts.hpp"

namespace hw {
namespace {

using IndexedSegment = RunIndex::IndexedSegment;

// Catching up with less than this is quicker than writing the index again.
constexpr std::uint64_t kUnsavedBytes = std::uint64_t{256} << 10;

// Nothing if the segment is gone.
std::optional<IndexedSegment> index_segment(const Segment& segment, bool is_last,
                                            std::shared_ptr<const SegmentIndex> known) {
  struct stat file {};
  const std::uint64_t size = stat(segment.path.c_str(), &file) == 0 ? file.st_size : 0;
  if (!known || known->summary.end > size) {
    known = std::make_shared<const SegmentIndex>(
        load_index(segment).value_or(SegmentIndex{{.next_sequence = segment.first_sequence}}));
  }
  const std::uint64_t start = known->summary.end;
  if (start != 0 && start == size) return IndexedSegment{segment, known, known->damage};

  auto reader = SegmentReader::open(segment);
  if (!reader) return std::nullopt;
  const std::uint64_t known_end = start == 0 && is_last ? indexed_end(segment) : 0;
  reader->seek(start);
  Indexer indexer(*known);
  for (auto record = reader->next(); record.frame; record = reader->next()) {
    indexer.note_damage(record.damage);
    indexer.add(record.frame, record.offset);
  }
  // As damage, this keeps the saved index that shows it from being replaced.
  if (const std::uint64_t next = indexer.index().summary.next_sequence; next < known_end) {
    indexer.note_damage(describe_cut(segment, next, known_end));
  }
  const auto index = std::make_shared<const SegmentIndex>(indexer.index());
  if (start == 0 || index->summary.end / kUnsavedBytes > start / kUnsavedBytes) {
    save_index(segment, *index);
  }
  const SegmentReader::Tail tail = reader->tail();
  return IndexedSegment{segment, index,
                        index->damage.empty() && !tail.is_torn ? tail.damage : index->damage};
}

void add_stream(const std::shared_ptr<const Stream>& stream, Streams& streams) {
  if (stream->index >= streams.size()) streams.resize(stream->index + 1);
  if (!streams[stream->index]) streams[stream->index] = stream;
}

void read_streams_of(const IndexedSegment& indexed, std::uint32_t block, Streams& streams) {
  BlockReader reader(indexed, block);
  while (const auto event = reader.next()) {
    if (event->kind != wire::Event::STREAM) continue;
    add_stream(std::make_shared<const Stream>(read_stream(event->plain.getStream())), streams);
  }
  reader.check();
}

// Every snapshot restates the streams, so one that is lost to damage may be found in a later
// segment.
void read_streams(IndexedSegment& indexed, Streams& streams) {
  std::optional<std::uint32_t> tried;
  for (const auto& [key, block, first, last] : indexed.index->spans) {
    if (key.kind != SpanKind::stream || block == tried) continue;
    if (key.stream < streams.size() && streams[key.stream]) continue;
    tried = block;
    try {
      reading("a stream", [&] { read_streams_of(indexed, *tried, streams); });
    } catch (const Error& error) {
      if (error.code() == Code::not_found) return;
      if (error.code() != Code::corrupt) throw;
      if (indexed.damage.empty()) indexed.damage = error.what();
    }
  }
}

void note_missing_frames(IndexedSegment& indexed, const Segment& next) {
  const std::uint64_t expected = indexed.index->summary.next_sequence;
  if (!indexed.damage.empty() || expected >= next.first_sequence) return;
  indexed.damage = fmt::format("frames {} to {} are missing before {}", expected,
                               next.first_sequence - 1, next.path);
}

void note_cut(IndexedSegment& last, std::uint64_t sync_mark) {
  const std::uint64_t next = last.index->summary.next_sequence;
  if (last.damage.empty() && next < sync_mark)
    last.damage = describe_cut(last.file, next, sync_mark);
}

}  // namespace

std::uint64_t RunIndex::result_count() const {
  std::uint64_t count = 0;
  for (const IndexedSegment& indexed : segments) count += indexed.index->summary.result_count;
  return count;
}

Time RunIndex::watermark() const {
  constexpr std::size_t kMostBlocks = 16;
  if (has_ended()) return kEndOfTime;
  Time found = kNoTime;
  const std::size_t blocks = segments.empty() ? 0 : segments.back().index->blocks.size();
  for (std::size_t back = 1; back <= std::min(blocks, kMostBlocks) && found == kNoTime; ++back) {
    reading(segments.back().file.path, [&] {
      BlockReader reader(segments.back(), static_cast<std::uint32_t>(blocks - back));
      while (const auto event = reader.next()) {
        if (event->kind == wire::Event::WATERMARK) found = event->plain.getWatermark();
      }
    });
  }
  return found;
}

std::string RunIndex::damage() const {
  for (const IndexedSegment& indexed : segments) {
    if (!indexed.damage.empty()) return indexed.damage;
  }
  return {};
}

const Stream* RunIndex::find_stream(std::string_view name) const {
  const auto found = std::find_if(streams.rbegin(), streams.rend(), [&](const auto& stream) {
    return stream && stream->name == name;
  });
  return found != streams.rend() ? found->get() : nullptr;
}

const Stream* RunIndex::find_stream(std::string_view name, StreamKind kind) const {
  const auto found = std::find_if(streams.rbegin(), streams.rend(), [&](const auto& stream) {
    return stream && stream->name == name && stream->kind == kind;
  });
  return found != streams.rend() ? found->get() : nullptr;
}

std::vector<std::uint32_t> RunIndex::namesakes(std::uint32_t stream) const {
  if (stream >= streams.size() || !streams[stream]) return {stream};
  std::vector<std::uint32_t> all;
  for (const auto& other : streams) {
    if (other && other->name == streams[stream]->name && other->kind == streams[stream]->kind) {
      all.push_back(other->index);
    }
  }
  return all;
}

std::optional<RunIndex::Extent> RunIndex::extent(const SegmentIndex::Key& key) const {
  std::optional<Extent> all;
  const std::vector<std::uint32_t> meant = namesakes(key.stream);
  for (const IndexedSegment& indexed : segments) {
    for (const SegmentIndex::Span& span : indexed.index->spans) {
      if (span.key.kind != key.kind || span.key.partition != key.partition ||
          !std::ranges::binary_search(meant, span.key.stream)) {
        continue;
      }
      if (!all) all = Extent{span.first, span.last};
      all = Extent{std::min(all->first, span.first), std::max(all->last, span.last)};
    }
  }
  return all;
}

RunIndexPtr index_run(const std::vector<Segment>& segments, const RunIndex* before,
                      std::uint64_t sync_mark) {
  auto run = std::make_shared<RunIndex>();
  run->id = segments.front().run;
  if (before != nullptr) run->streams = before->streams;
  const auto find_known = [&](const Segment& segment) -> const IndexedSegment* {
    if (before == nullptr) return nullptr;
    const auto indexed =
        std::ranges::lower_bound(before->segments, segment.number, {},
                                 [](const IndexedSegment& old) { return old.file.number; });
    return indexed != before->segments.end() && indexed->file.path == segment.path ? &*indexed
                                                                                   : nullptr;
  };
  for (const Segment& segment : segments) {
    const IndexedSegment* known = find_known(segment);
    auto indexed = index_segment(segment, &segment == &segments.back(),
                                 known != nullptr ? known->index : nullptr);
    if (!indexed) {
      run->segments.clear();  // retention takes the oldest first
      continue;
    }
    read_streams(*indexed, run->streams);
    if (!indexed->damage.empty() && (known == nullptr || known->damage.empty())) {
      for (const auto& stream : read_stream_copies(segment)) {
        if (stream) add_stream(stream, run->streams);
      }
    }
    if (!run->segments.empty()) note_missing_frames(run->segments.back(), segment);
    run->segments.push_back(std::move(*indexed));
  }
  if (!run->segments.empty()) note_cut(run->segments.back(), sync_mark);
  return run;
}

}  // namespace hw
