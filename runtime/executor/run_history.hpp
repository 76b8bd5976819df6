#pragma once

#include <map>
#include <string>
#include <vector>

#include "runtime/base/words.hpp"
#include "runtime/syntax/dialect.hpp"

namespace hw::engine {

// What a run must remember, besides its operators' state, to be recorded and to have its query
// changed.
struct RunHistory {
  void save(WordWriter& writer) const;
  void load(WordReader& reader);

  sql::QueryText query;
  std::uint64_t position = 0;  // how many calls that a recording keeps it has had
  std::uint64_t changes = 0;
  bool is_change_unannounced = false;
  // By name: each output's last number at the latest change. Those of earlier queries stay too.
  std::map<std::string, std::uint64_t> last_results;
  // By name: the recorded calls that filled each lookup table, which outlast the recording's start.
  std::map<std::string, std::vector<std::string>> lookups;
};

}  // namespace hw::engine
