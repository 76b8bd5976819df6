#pragma once

#include "forward/replay/replay.hpp"
#include "runtime/change/reach.hpp"

namespace hw {

// Turns a run's checkpoint into one from which it goes on with another query. It changes no file,
// so until the caller stores the new checkpoint the old run can be resumed.
class QueryChange {
 public:
  struct Settings {
    std::string journal;  // the run's, or empty
    std::string reread;   // a journal in which the new query's inputs were recorded again, or empty
    bool may_start_empty = false;
  };

  QueryChange(std::string_view checkpoint, const sql::QueryText& text,
              const UserFunctions& functions, Settings settings);

  const sql::QueryText& old_query() const { return old_query_->text; }
  const std::string& positions() const { return positions_; }
  // Whether the run has gone on since the checkpoint, or has results that were not pulled.
  bool is_behind() const { return is_behind_; }
  // Why the change cannot be made, naming an operator or a table. Empty if it can.
  const std::string& refusal() const { return refusal_; }
  // A line for each operator that has state.
  std::string report() const;
  // Null if the new query's table is a new one.
  const Stream* old_table(std::string_view name) const;

  // `positions` are the caller's.
  Buffer<char> apply(std::string_view positions);

 private:
  enum class Origin { checkpoint, recording, inputs };

  // ---- query_change.cpp
  void find_reloaded_lookups();
  void choose_origin();
  bool find_recorded_start();
  std::set<std::string> reloaded_at(std::size_t part) const;
  bool is_right(const change::Reach& reach, Time latest) const {
    return reach.is_right(latest, watermark_);
  }
  std::string obstacle_to(const plan::Plan& recorded) const;
  std::string describe(std::size_t node) const;

  // ---- changed_checkpoint.cpp
  void load_old(std::string_view checkpoint);
  void load_lookups(engine::Executor& executor, const change::Succession* succession);
  void rebuild_from_recording(engine::Executor& executor);
  void rebuild_from_inputs(engine::Executor& executor);
  void carry_history(engine::Executor& executor, const change::Succession& succession);

  const Settings settings_;
  const sql::BoundQuery query_;
  std::optional<sql::BoundQuery> old_query_;
  std::optional<engine::Executor> old_;
  std::shared_ptr<ResumableListener> feed_;
  FeedPosition feed_position_;
  std::string positions_;
  bool is_behind_ = false;
  Time watermark_ = kEndOfTime;  // the least of the old tables'

  std::optional<Recording> recording_;
  std::optional<Replay> replay_;
  std::optional<Recording> reread_;
  std::set<std::string> reloaded_;  // the lookup tables whose rows are in `reread_`

  Origin origin_ = Origin::checkpoint;
  std::size_t first_part_ = 0;
  std::vector<bool> is_incomplete_;  // by node: it lacks rows that it would have had
  std::string refusal_;
};

}  // namespace hw
