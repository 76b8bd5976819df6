#pragma once

#include "forward/recording/recording.hpp"
#include "runtime/change/call_translator.hpp"
#include "runtime/sql/bound_query.hpp"

namespace hw {

// Runs parts of a recording again, each with the query that was in force.
class Replay {
 public:
  Replay(const Recording& recording, UserFunctions functions, bool keeps_results = false)
      : recording_(recording), functions_(std::move(functions)), keeps_results_(keeps_results) {}

  // It lasts as long as this does.
  sql::BoundQuery& query_of(std::size_t part);

  // Counts a part among those that will be run, for Recording::on_progress.
  void expect(std::size_t part);
  // Whether `open` would keep the executor, rather than load a new one.
  bool continues_into(std::size_t part) const;
  void open(std::size_t part);
  // Gives the open part's next call, for `perform`. Null after the last.
  const RecordedCall* next();
  void perform(const RecordedCall& call) { translator_->perform(call.call, call.payload()); }
  void run_part();
  // After the last call of a stretch: whether the run came no further.
  bool is_at_end_of_run() const;

  const std::shared_ptr<engine::Executor>& executor() const { return executor_; }
  std::uint64_t position() const { return reader_->position(); }

 private:
  // Adds what the recording covers to an error about damage.
  template <class Work>
  decltype(auto) reading(std::size_t part, Work work) const;

  const Recording& recording_;
  const UserFunctions functions_;
  const bool keeps_results_;
  std::map<std::uint64_t, sql::BoundQuery> queries_;  // by RecordingPart::changes

  std::uint64_t calls_expected_ = 0;
  std::uint64_t calls_read_ = 0;

  std::size_t part_ = 0;
  std::optional<PartReader> reader_;
  std::shared_ptr<engine::Executor> executor_;
  std::optional<change::CallTranslator> translator_;
};

// Whether `from` has the recorded calls that filled its lookup table.
bool has_lookup_rows(engine::Executor& from, const Stream& table);
// Makes those calls again, and ends the translator's table if that of `from` had ended.
void replay_lookup(engine::Executor& from, const Stream& table, change::CallTranslator& translator);

}  // namespace hw
