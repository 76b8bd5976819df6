#include "forward/recording/recording.hpp"

#include <charconv>

#include "forward/journal/directory.hpp"
#include "runtime/base/format.hpp"

namespace hw {
namespace {

using Kind = RecordingBlock::Kind;

constexpr std::size_t kStatePieceBytes = std::size_t{1} << 20;

std::string_view bytes_of(WordWriter& writer) {
  return {writer.output().data(), writer.output().size()};
}

RecordingBlock next_of_kind(RecordingFileReader& file, Kind kind, const std::string& path) {
  const std::optional<RecordingBlock> block = file.next();
  if (!block || block->kind != kind) fail(Code::corrupt, "{} has been cut short", path);
  return *block;
}

RecordingPart read_part(std::string path, std::uint64_t number) {
  RecordingFileReader file(path);
  RecordingPart part{std::move(path), number};
  part.end_position = part.first_position = next_of_kind(file, Kind::start, part.path).position;
  WordReader(file.payload())(part.changes, part.latest_before);
  part.bytes = file.size();
  const auto add = [&](const RecordingBlock& block) {
    part.end_position = block.position;
    part.times = part.times.with(block.times);
  };
  try {
    if (const auto end = file.end()) {
      add(*end);
      part.is_closed = true;
    } else {
      while (const auto block = file.next()) add(*block);
    }
  } catch (const Error& error) {
    if (error.code() != Code::corrupt) throw;
    part.damage = error.what();
  }
  return part;
}

}  // namespace

std::string Recording::path_of(const std::string& directory, const RunId& run,
                               std::uint64_t number) {
  return fmt::format("{}/{}-{:010}.recording", directory, run.hex(), number);
}

std::string Recording::path_of_break(const std::string& directory, const RunId& run) {
  return fmt::format("{}/{}-rest.unrecorded", directory, run.hex());
}

Recording::Recording(const std::string& directory, const RunId& run) : directory_(directory) {
  std::vector<std::uint64_t> numbers;
  for_each_file(directory, [&](std::string_view name) {
    const std::string path = fmt::format("{}/{}", directory, name);
    is_broken_off |= path == path_of_break(directory, run);
    std::uint64_t number = 0;
    std::from_chars(name.begin() + (name.find('-') + 1), name.end(), number);
    if (path == path_of(directory, run, number)) numbers.push_back(number);
  });
  std::ranges::sort(numbers);
  for (const std::uint64_t number : numbers) {
    last_number = number;
    try {
      RecordingPart part = read_part(path_of(directory, run, number), number);
      // A resumed run records again from its checkpoint.
      for (; !parts.empty() && parts.back().first_position >= part.first_position; parts.pop_back())
        unused_files.push_back(parts.back().path);
      if (!parts.empty() && parts.back().end_position >= part.first_position) {
        parts.back().end_position = part.first_position;
        parts.back().damage.clear();
      }
      parts.push_back(std::move(part));
    } catch (const Error& error) {
      if (error.code() == Code::not_found) continue;
      if (error.code() != Code::corrupt) throw;
      damage_ = error.what();
      if (!parts.empty()) parts.back().damage = damage_;
      unused_files.push_back(path_of(directory, run, number));
    }
  }
}

void Recording::require_parts() const {
  if (!parts.empty()) return;
  if (!damage_.empty()) fail_uncovered("nothing is left of the recording");
  fail(
      Code::not_found,
      "this run in {} has no recording, and its journal keeps only the inputs that caused results; "
      "start it with the option `record` (--record '2 days')",
      directory_);
}

// The newest part first, as a writer deletes the oldest while this reads.
sql::QueryText Recording::query_of(std::size_t part) const {
  std::string damage;
  for (auto other = parts.rbegin(); other != parts.rend(); ++other) {
    try {
      if (other->changes == parts[part].changes) return PartReader(*other).query();
    } catch (const Error& error) {
      if (error.code() != Code::corrupt) throw;
      damage = error.what();
    }
  }
  fail(Code::corrupt, "{}", damage);
}

std::vector<RecordedStretch> Recording::stretches() const {
  std::vector<RecordedStretch> found;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (i == 0 || parts[i - 1].end_position < parts[i].first_position) found.push_back({i, i});
    ++found.back().end;
  }
  return found;
}

TimeRange Recording::times_of(RecordedStretch stretch) const {
  TimeRange times = TimeRange::none();
  for (std::size_t i = stretch.first; i < stretch.end; ++i) times = times.with(parts[i].times);
  return times.within({shifted(parts[stretch.first].latest_before, 1), kEndOfTime});
}

void Recording::fail_uncovered(std::string_view problem) const {
  std::string covered;
  std::string damage = damage_;
  for (const RecordedStretch stretch : stretches()) {
    if (damage.empty()) damage = parts[stretch.end - 1].damage;
    const TimeRange times = times_of(stretch);
    if (times.is_empty()) continue;
    covered += fmt::format("{}{} to {}", covered.empty() ? "" : ", and ", format_time(times.first),
                           format_time(times.last));
  }
  fail(damage.empty() ? Code::not_found : Code::corrupt, "{}. The recording covers {}{}{}", problem,
       covered.empty() ? "no time" : covered, damage.empty() ? "" : "; ", damage);
}

void write_part_start(RecordingFileWriter& file, const RecordingPart& part,
                      engine::Executor& executor) {
  WordWriter start;
  start(part.changes, part.latest_before);
  file.add({Kind::start, 0, part.first_position}, bytes_of(start));
  WordWriter query;
  query(executor.history.query.sql, executor.history.query.dialect);
  file.add({Kind::query, 0, part.first_position}, bytes_of(query));

  engine::Saver saver(executor.context().ancestry);
  saver(engine::kCheckpointVersion);
  executor.history.save(saver);
  executor.dataflow().save_operators(saver);
  saver.array<std::uint64_t>(executor.context().results);
  ArrayWriter piece;
  for (std::string_view rest = bytes_of(saver); !rest.empty();
       rest.remove_prefix(std::min(rest.size(), kStatePieceBytes))) {
    piece.clear();
    piece.put_bytes(rest.substr(0, kStatePieceBytes), true);
    file.add({Kind::state, 0, part.first_position}, piece.finish());
  }
}

PartReader::PartReader(const RecordingPart& part)
    : file_(part.path),
      position_(part.first_position),
      block_end_(position_),
      end_(part.end_position) {
  next_of_kind(file_, Kind::start, part.path);
  next_of_kind(file_, Kind::query, part.path);
  WordReader words(file_.payload());
  words(query_.sql);
  query_.dialect = static_cast<sql::Dialect>(words.count(1));
  block_ = file_.next();
}

void PartReader::load_state(engine::Executor& executor) {
  Buffer<char> state;
  for (; block_ && block_->kind == Kind::state; block_ = file_.next())
    state.append(ArrayReader(file_.payload()).get_bytes());
  engine::Context& context = executor.context();
  engine::Loader loader({state.data(), state.size()}, context.ancestry);
  loader.version = loader.word();
  if (loader.version > engine::kCheckpointVersion)
    fail(Code::unsupported, "the recording needs a later release of Headwater");
  executor.history.load(loader);
  executor.dataflow().load_operators(loader);
  std::ranges::copy(loader.array<std::uint64_t>(context.results.size()), context.results.begin());
  loader.finish();
  executor.adopt_partitions();
}

const RecordedCall* PartReader::next() {
  if (position_ == end_) return nullptr;
  while (position_ == block_end_) {
    if (calls_) block_ = file_.next();
    while (block_ && block_->kind != Kind::calls) block_ = file_.next();
    WordReader::expect(block_ && block_->position >= position_);
    calls_.emplace(file_.payload());
    block_end_ = block_->position;
  }
  call_.unpack(*calls_);
  ++position_;
  return &call_;
}

}  // namespace hw
