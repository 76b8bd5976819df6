#include "forward/index/run_index.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "forward/frames/event_parts.hpp"
#include "forward/index/block_reader.hpp"
#include "forward/index/index_file.hpp"
#include "forward/index/indexer.hpp"

namespace hw {
namespace {

using Part = RunIndex::Part;

// Catching up with less than this is quicker than writing the index again.
constexpr std::uint64_t kUnsavedBytes = std::uint64_t{256} << 10;

// Nothing if the segment is gone.
std::optional<Part> index_segment(const Segment& segment,
                                  std::shared_ptr<const SegmentIndex> known) {
  struct stat file {};
  const std::uint64_t size = stat(segment.path.c_str(), &file) == 0 ? file.st_size : 0;
  if (!known || known->summary.end > size) {
    known = std::make_shared<const SegmentIndex>(
        load_index(segment).value_or(SegmentIndex{{.next_sequence = segment.first_sequence}}));
  }
  const std::uint64_t start = known->summary.end;
  if (start != 0 && start == size) return Part{segment, known, known->damage};

  auto reader = SegmentReader::open(segment);
  if (!reader) return std::nullopt;
  reader->seek(start);
  Indexer indexer(*known);
  for (auto record = reader->next(); record.frame; record = reader->next()) {
    indexer.note_damage(record.damage);
    indexer.add(record.frame, record.offset);
  }
  const auto index = std::make_shared<const SegmentIndex>(indexer.index());
  if (start == 0 || index->summary.end / kUnsavedBytes > start / kUnsavedBytes) {
    save_index(segment, *index);
  }
  const SegmentReader::Tail tail = reader->tail();
  return Part{segment, index, index->damage.empty() && !tail.is_torn ? tail.damage : index->damage};
}

void read_streams_of(const Part& part, std::uint32_t block, Streams& streams) {
  BlockReader reader(part, block);
  while (const auto event = reader.next()) {
    if (!event->isStream()) continue;
    Stream stream = read_stream(event->getStream());
    if (stream.index >= streams.size()) streams.resize(stream.index + 1);
    auto& known = streams[stream.index];
    if (!known) known = std::make_shared<const Stream>(std::move(stream));
  }
  reader.check();
}

// Every snapshot restates the streams, so one that is lost to damage may be found in a later part.
void read_streams(Part& part, Streams& streams) {
  std::optional<std::uint32_t> tried;
  for (const auto& [key, block, first, last] : part.index->spans) {
    if (key.topic != Topic::stream || block == tried) continue;
    if (key.stream < streams.size() && streams[key.stream]) continue;
    tried = block;
    try {
      reading("a stream", [&] { read_streams_of(part, *tried, streams); });
    } catch (const Error& error) {
      if (error.code() == Code::not_found) return;
      if (error.code() != Code::corrupt) throw;
      if (part.damage.empty()) part.damage = error.what();
    }
  }
}

void note_missing_frames(Part& part, const Segment& next) {
  const std::uint64_t expected = part.index->summary.next_sequence;
  if (!part.damage.empty() || expected >= next.first_sequence) return;
  part.damage = fmt::format("frames {} to {} are missing before {}", expected,
                            next.first_sequence - 1, next.path);
}

}  // namespace

std::string RunIndex::damage() const {
  for (const Part& part : parts) {
    if (!part.damage.empty()) return part.damage;
  }
  return {};
}

const Stream* RunIndex::find_stream(std::string_view name) const {
  for (const auto& stream : streams) {
    if (stream && stream->name == name) return stream.get();
  }
  return nullptr;
}

std::optional<RunIndex::Extent> RunIndex::extent(const SegmentIndex::Key& key) const {
  std::optional<Extent> all;
  for (const Part& part : parts) {
    for (const SegmentIndex::Span& span : part.index->spans) {
      if (span.key != key) continue;
      if (!all) all = Extent{span.first, span.last};
      all = Extent{std::min(all->first, span.first), std::max(all->last, span.last)};
    }
  }
  return all;
}

RunIndexPtr index_run(const std::vector<Segment>& segments, const RunIndex* before) {
  auto run = std::make_shared<RunIndex>();
  run->id = segments.front().run;
  if (before != nullptr) run->streams = before->streams;
  const auto known_index = [&](const Segment& segment) -> std::shared_ptr<const SegmentIndex> {
    if (before == nullptr) return nullptr;
    const auto part = std::ranges::lower_bound(before->parts, segment.number, {},
                                               [](const Part& old) { return old.segment.number; });
    return part != before->parts.end() && part->segment.path == segment.path ? part->index
                                                                             : nullptr;
  };
  for (const Segment& segment : segments) {
    auto part = index_segment(segment, known_index(segment));
    if (!part) {
      run->parts.clear();  // retention takes the oldest first
      continue;
    }
    read_streams(*part, run->streams);
    if (!run->parts.empty()) note_missing_frames(run->parts.back(), segment);
    run->parts.push_back(std::move(*part));
  }
  return run;
}

}  // namespace hw
