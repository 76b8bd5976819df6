#pragma once

#include <headwater/tracker.hpp>
#include <map>
#include <string>
#include <vector>

#include "runtime/base/words.hpp"

namespace hw::flink {

// A table, view or output as a job declares it.
struct JobStream {
  std::string name;
  headwater_stream_kind kind = HEADWATER_VIEW;
  std::vector<std::string> column_names;
  std::vector<headwater_type> types;
};

// The streams of every job that has reported here. Those of earlier submissions stay, because a
// changed job's state still has rows of the old shape.
class JobStreams {
 public:
  void add(std::uint32_t id, JobStream stream) { streams_[id] = std::move(stream); }
  // NULL if no job has declared it.
  const JobStream* find(std::uint32_t id) const;

  // Declares it to the run's tracker if need be, under a name that no other stream has there. A
  // table gains the column `_time`, and an output `_ancestry`.
  headwater::Source source(headwater::Tracker& tracker, std::uint32_t id, std::uint32_t partition);
  void start_run();
  // The names and kinds of those that have been declared.
  std::vector<std::pair<std::string, headwater_stream_kind>> in_run() const;

  void save(WordWriter& writer) const;
  void load(WordReader& reader);

 private:
  const std::string& name_in_run(std::uint32_t id);

  std::map<std::uint32_t, JobStream> streams_;
  std::map<std::uint32_t, std::string> names_;  // in this run
  std::map<std::pair<std::uint32_t, std::uint32_t>, headwater::Source> sources_;
};

}  // namespace hw::flink
