#include "forward/recording/query_files.hpp"

#include <unistd.h>

#include "forward/journal/directory.hpp"
#include "forward/recording/recording_file.hpp"

namespace hw {

void keep_query(const std::string& directory, const RunId& run, engine::Executor& executor) {
  const engine::RunHistory& history = executor.history;
  const std::string path = fmt::format("{}/{}-{:010}.query", directory, run.hex(), history.changes);
  if (access(path.c_str(), F_OK) == 0) return;
  WordWriter words;
  words(history.query.sql, history.query.dialect,
        history.changes == 0 ? kNoTime : executor.dataflow().watermark());
  for (const auto& [output, number] : history.last_results) words(output, number);
  RecordingFileWriter file(path + ".partial");
  file.add({RecordingBlock::Kind::query, 0, history.position},
           {words.output().data(), words.output().size()});
  sync_path(file.path());
  file.move_to(path);
}

std::vector<QueryInForce> read_queries(const std::string& directory, const RunId& run) {
  std::vector<std::string> paths;
  for_each_file(directory, [&](std::string_view name) {
    if (name.starts_with(run.hex()) && name.ends_with(".query"))
      paths.push_back(fmt::format("{}/{}", directory, name));
  });
  std::ranges::sort(paths);
  std::vector<QueryInForce> queries;
  for (const std::string& path : paths) {
    RecordingFileReader file(path);
    if (!file.next()) fail(Code::corrupt, "{} has been cut short", path);
    WordReader words(file.payload());
    QueryInForce& query = queries.emplace_back();
    words(query.text.sql);
    query.text.dialect = static_cast<sql::Dialect>(words.count(1));
    words(query.since);
    while (!words.is_at_end()) words(query.last_results[std::string(words.bytes())]);
  }
  return queries;
}

const QueryInForce* query_of(std::span<const QueryInForce> queries, const std::string& output,
                             std::uint64_t number) {
  const QueryInForce* found = nullptr;
  for (const QueryInForce& query : queries) {
    const auto last = query.last_results.find(output);
    if (found == nullptr || last == query.last_results.end() || last->second < number)
      found = &query;
  }
  return found;
}

}  // namespace hw
