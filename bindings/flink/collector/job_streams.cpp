#include "bindings/flink/collector/job_streams.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace hw::flink {

const JobStream* JobStreams::find(std::uint32_t id) const {
  const auto found = streams_.find(id);
  return found == streams_.end() ? nullptr : &found->second;
}

headwater::Source JobStreams::source(headwater::Tracker& tracker, std::uint32_t id,
                                     std::uint32_t partition) {
  headwater::Source& source = sources_[{id, partition}];
  if (source != 0) return source;
  const JobStream& stream = streams_.at(id);
  const std::string& name = name_in_run(id);
  std::vector<headwater::Field> columns;
  columns.reserve(stream.types.size() + 1);
  for (std::size_t i = 0; i < stream.types.size(); ++i) {
    columns.push_back({stream.column_names[i], stream.types[i]});
  }
  if (stream.kind == HEADWATER_TABLE) {
    columns.push_back({"_time", HEADWATER_TIMESTAMP});
    source = tracker.table(name, columns, "_time", partition);
  } else if (stream.kind == HEADWATER_OUTPUT) {
    columns.push_back({"_ancestry", HEADWATER_TEXT});
    source = tracker.output(name, columns);
  } else {
    source = tracker.view(name, columns);
  }
  return source;
}

const std::string& JobStreams::name_in_run(std::uint32_t id) {
  if (const auto found = names_.find(id); found != names_.end()) return found->second;
  const std::string& wanted = streams_.at(id).name;
  std::string name = wanted;
  const auto has_name = [&](const auto& other) { return other.second == name; };
  for (int suffix = 2; std::ranges::any_of(names_, has_name); ++suffix) {
    name = fmt::format("{}_{}", wanted, suffix);
  }
  return names_[id] = name;
}

void JobStreams::start_run() {
  names_.clear();
  sources_.clear();
}

std::vector<std::pair<std::string, headwater_stream_kind>> JobStreams::in_run() const {
  std::vector<std::pair<std::string, headwater_stream_kind>> declared;
  declared.reserve(names_.size());
  for (const auto& [id, name] : names_) declared.emplace_back(name, streams_.at(id).kind);
  return declared;
}

void JobStreams::save(WordWriter& writer) const {
  writer(streams_.size());
  for (const auto& [id, stream] : streams_) {
    writer(id, stream.name, stream.kind, stream.types.size());
    for (std::size_t i = 0; i < stream.types.size(); ++i) {
      writer(stream.column_names[i], stream.types[i]);
    }
  }
  writer(names_.size());
  for (const auto& [id, name] : names_) writer(id, name);
}

void JobStreams::load(WordReader& reader) {
  for (std::size_t count = reader.entries(); count > 0; --count) {
    JobStream& stream = streams_[static_cast<std::uint32_t>(reader.word())];
    reader(stream.name, stream.kind);
    for (std::size_t columns = reader.entries(); columns > 0; --columns) {
      reader(stream.column_names.emplace_back(), stream.types.emplace_back());
    }
  }
  for (std::size_t count = reader.entries(); count > 0; --count) {
    reader(names_[static_cast<std::uint32_t>(reader.word())]);
  }
}

}  // namespace hw::flink
