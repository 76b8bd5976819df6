#pragma once

#include <deque>

#include "forward/replay/replay.hpp"
#include "runtime/change/succession.hpp"

namespace hw {

// Runs a recording through its own query and another, and gives the results that only one has.
class WhatIf {
 public:
  struct Difference {
    bool is_added;
    std::shared_ptr<engine::Executor> maker;  // which owns the streams
    Columns cells;
    std::uint64_t number;
    Time time;
    engine::Ref ref;  // pinned, until it has been explained
    Explanations explained{};
  };

  // Compares the results with times in `wanted`.
  WhatIf(Recording recording, const sql::QueryText& text, const UserFunctions& functions,
         TimeRange wanted);

  // In order of time, and good until the next call. Null after the last.
  const Difference* next();
  // Says so if the comparison starts later than the run did. Otherwise empty.
  const std::string& note() const { return note_; }

 private:
  // Results are the same if their times, their views and their cells are.
  using Key = std::tuple<Time, std::string, std::string>;

  std::size_t choose_start();
  void start_at(std::size_t part);
  change::Succession open(std::size_t part);
  bool step();
  void collect(const std::shared_ptr<engine::Executor>& executor, bool is_new);
  void explain_fresh();
  void release_before(Time time);
  void release_the_rest();

  const Recording recording_;
  Replay replay_;
  const sql::BoundQuery query_;
  TimeRange wanted_;
  std::string note_;
  RecordedStretch stretch_;
  std::size_t part_ = 0;
  bool has_ended_ = false;
  bool is_beyond_recording_ = false;  // unless the last windows reach into the times wanted

  std::shared_ptr<engine::Executor> executor_;
  std::optional<change::CallTranslator> translator_;
  // The new query's output for each of the open part's, by that one's index.
  std::map<std::uint32_t, const Stream*> successors_;

  // Those with one key are all of one query, as the other's cancel them.
  std::multimap<Key, std::shared_ptr<Difference>> unmatched_;
  std::vector<std::weak_ptr<Difference>> fresh_;
  std::deque<std::shared_ptr<Difference>> ready_;
  std::shared_ptr<Difference> given_;
};

}  // namespace hw
