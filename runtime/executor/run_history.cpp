#include "runtime/executor/run_history.hpp"

namespace hw::engine {

void RunHistory::save(WordWriter& writer) const {
  writer(query.sql, query.dialect, position, changes, is_change_unannounced, last_results.size());
  for (const auto& [output, number] : last_results) writer(output, number);
  writer(lookups.size());
  for (const auto& [table, calls] : lookups) {
    writer(table, calls.size());
    for (const std::string& call : calls) writer(call);
  }
}

void RunHistory::load(WordReader& reader) {
  reader(query.sql);
  query.dialect = static_cast<sql::Dialect>(reader.count(1));
  reader(position, changes, is_change_unannounced);
  for (std::size_t count = reader.entries(); count > 0; --count)
    reader(last_results[std::string(reader.bytes())]);
  for (std::size_t count = reader.entries(); count > 0; --count) {
    std::vector<std::string>& calls = lookups[std::string(reader.bytes())];
    calls.resize(reader.entries());
    for (std::string& call : calls) reader(call);
  }
}

}  // namespace hw::engine
