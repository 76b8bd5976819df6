#include "runtime/provenance/tracker/stream_registry.hpp"

#include <algorithm>
#include <set>

#include "runtime/base/error.hpp"

namespace hw::tracker {
namespace {

constexpr std::size_t kMaxNameBytes = 255;

std::string_view kind_name(StreamKind kind) {
  switch (kind) {
    case StreamKind::table:
      return "a table";
    case StreamKind::view:
      return "a view";
    case StreamKind::output:
      return "an output";
  }
  return "of no known kind";
}

void check_stream(const Stream& stream) {
  check_name(stream.name, "stream");
  if (stream.name.find_first_of(".:") != std::string::npos) {
    fail(Code::invalid_argument, "the name {} has a '.' or ':', which ids use", stream.name);
  }
  if (stream.kind < StreamKind::table || stream.kind > StreamKind::output) {
    fail(Code::invalid_argument, "{} must be a table, a view or an output", stream.name);
  }
  std::set<std::string_view> names;
  for (const Field& field : stream.columns) {
    check_name(field.name, "column");
    if (names.insert(field.name).second) continue;
    fail(Code::invalid_argument, "{} has two columns named {}", stream.name, field.name);
  }
  if (stream.time_column == -1) return;
  if (stream.kind != StreamKind::table) {
    fail(Code::invalid_argument, "{} is not a table, so its time_column must be -1", stream.name);
  }
  if (stream.time_column < 0 || stream.time_column >= std::ssize(stream.columns) ||
      stream.columns[stream.time_column].type != Type::timestamp) {
    fail(Code::invalid_argument, "the time_column of {} must be a TIMESTAMP column, or -1",
         stream.name);
  }
}

std::string columns_of(const Stream& stream) {
  std::string list;
  for (std::int32_t column = 0; const Field& field : stream.columns) {
    list += fmt::format("{}{} {}{}", column == 0 ? "" : ", ", field.name, field.type_text(),
                        column == stream.time_column ? " as event time" : "");
    ++column;
  }
  return list;
}

}  // namespace

void check_name(std::string_view name, std::string_view of) {
  // Names come from untrusted exports too, and are quoted in messages.
  const auto is_control = [](unsigned char byte) { return byte < ' ' || byte == 0x7f; };
  if (name.empty() || name.size() > kMaxNameBytes ||
      std::any_of(name.begin(), name.end(), is_control)) {
    fail(Code::invalid_argument,
         "the name of a {} must have 1 to {} bytes and no control character", of, kMaxNameBytes);
  }
}

std::string input_name(const Stream& table, std::uint32_t partition, std::uint64_t number) {
  if (partition == 0) return fmt::format("{}:{}", table.name, number);
  return fmt::format("{}.{}:{}", table.name, partition, number);
}

const Stream* StreamRegistry::find_equal(const Stream& stream, bool view_may_be_output) const {
  const auto found = by_name_.find(stream.name);
  if (found == by_name_.end()) {
    check_stream(stream);
    return nullptr;
  }
  const Stream& known = *found->second;
  if (known.kind != stream.kind && !(view_may_be_output && stream.kind == StreamKind::view &&
                                     known.kind == StreamKind::output)) {
    fail(Code::invalid_argument, "{} is already {}", known.name, kind_name(known.kind));
  }
  if (known.columns != stream.columns || known.time_column != stream.time_column) {
    check_stream(stream);
    fail(Code::invalid_argument, "{} has the columns ({}), not ({})", known.name, columns_of(known),
         columns_of(stream));
  }
  return &known;
}

const Stream* StreamRegistry::match(const Stream& stream) {
  const std::lock_guard lock(mutex_);
  return find_equal(stream, true);
}

StreamPartition& StreamRegistry::declare(const Stream& stream, std::uint32_t partition) {
  const std::lock_guard lock(mutex_);
  const Stream* known = find_equal(stream, false);
  if (stream.kind != StreamKind::table && partition != 0) {
    fail(Code::invalid_argument, "{} is not a table, so its partition must be 0", stream.name);
  }
  if (known == nullptr) {
    if (streams_.size() == kMaxStreams) {
      fail(Code::limit, "a tracker has at most {} streams", kMaxStreams);
    }
    Stream& added = streams_.emplace_back(stream);
    added.index = static_cast<std::uint32_t>(streams_.size() - 1);
    try {
      known = by_name_.emplace(added.name, &added).first->second;
    } catch (...) {
      streams_.pop_back();
      throw;
    }
  }

  const std::pair key(known->index, partition);
  if (const auto found = by_partition_.find(key); found != by_partition_.end()) {
    return at(found->second);
  }
  const std::uint32_t id = last_id_ + 1;
  if (id == kMaxPartitions)
    fail(Code::limit, "a tracker has fewer than {} partitions", kMaxPartitions);
  auto& chunk = chunks_[id / kChunk];
  if (!chunk) chunk = std::make_unique<std::array<StreamPartition, kChunk>>();
  by_partition_.emplace(key, id);
  StreamPartition& added = at(id);
  added.stream = known;
  added.id = id;
  added.partition = partition;
  last_id_ = id;
  return added;
}

StreamPartition& StreamRegistry::find(std::uint32_t id) const {
  if (id == 0 || id > last_id_) fail(Code::invalid_argument, "source {} was not declared", id);
  return at(id);
}

void StreamRegistry::refuse(std::uint32_t id, StreamKind kind) const {
  const Stream& stream = *find(id).stream;
  fail(Code::invalid_argument, "{} is {}, but this call takes {}", stream.name,
       kind_name(stream.kind), kind_name(kind));
}

InputId StreamRegistry::id_of(const AncestryNode& input) const {
  const StreamPartition& table = partition_of(input);
  return {table.stream->index, table.partition, input.number};
}

const Stream* StreamRegistry::stream(std::size_t index) {
  const std::lock_guard lock(mutex_);
  return index < streams_.size() ? &streams_[index] : nullptr;
}

std::size_t StreamRegistry::size() {
  const std::lock_guard lock(mutex_);
  return streams_.size();
}

const Stream* StreamRegistry::named(std::string_view name) {
  const std::lock_guard lock(mutex_);
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : found->second;
}

std::uint64_t StreamRegistry::results_of(const Stream& output) {
  const std::lock_guard lock(mutex_);
  const auto found = by_partition_.find({output.index, 0});
  return found == by_partition_.end() ? 0 : at(found->second).last_number.load();
}

void StreamRegistry::save(WordWriter& writer) {
  const std::lock_guard lock(mutex_);
  writer(streams_.size());
  for (const Stream& stream : streams_) {
    writer(stream.name, stream.kind, stream.time_column, stream.columns.size());
    for (const Field& column : stream.columns) {
      writer(column.name, column.type);
      if (column.type == Type::decimal) writer(column.digits.precision, column.digits.scale);
    }
  }
  writer(last_id_.load());
  for (std::uint32_t id = 1; id <= last_id_; ++id) {
    const StreamPartition& one = at(id);
    writer(one.stream->index, one.partition, one.last_number.load(), one.has_used_zero.load(),
           one.origin.load());
  }
}

void StreamRegistry::load(WordReader& reader) {
  std::vector<Stream> streams(reader.count(kMaxStreams));
  for (Stream& stream : streams) {
    reader(stream.name, stream.kind, stream.time_column);
    stream.columns.resize(reader.count(kMaxColumns));
    for (Field& column : stream.columns) {
      reader(column.name, column.type);
      if (column.type == Type::decimal) reader(column.digits.precision, column.digits.scale);
      WordReader::expect(column.digits.is_valid() ||
                         (column.type > Type::null && column.type <= Type::timestamp));
    }
  }
  for (std::size_t id = 1, count = reader.entries(); id <= count; ++id) {
    const std::size_t index = reader.count(streams.size());
    WordReader::expect(index < streams.size());
    StreamPartition& one = declare(streams[index], static_cast<std::uint32_t>(reader.word()));
    WordReader::expect(one.id == id && one.stream->index == index);
    one.last_number = reader.word();
    one.has_used_zero = reader.count(1) != 0;
    one.origin = static_cast<StreamPartition::Origin>(reader.count(2));
  }
}

StreamPartition& StreamRegistry::find_saved(WordReader& reader) const {
  const auto id = static_cast<std::uint32_t>(reader.count(last_id_));
  WordReader::expect(id != 0);
  return at(id);
}

}  // namespace hw::tracker
