#pragma once

#include <headwater.h>

#include <deque>
#include <span>
#include <string>
#include <vector>

#include "capi/src/explanation.hpp"
#include "forward/live/follower.hpp"

namespace hw::capi {

// Events of one frame as C sees them, with all that they point to.
class EventBatch {
 public:
  void clear();
  // `event` is the one that the follower has just given.
  void add(const Event& event, Follower& follower);

  // A small frame can stand for a great many rows, so it may take several batches.
  bool is_full() const;
  std::span<const headwater_event> events() const { return events_; }

 private:
  struct Rows {
    std::vector<headwater_row> rows;
    std::vector<headwater_value> values;
    std::string text;
  };

  void add_rows(const Event& event, Follower& follower, headwater_event& to);

  std::optional<RunId> run_;
  std::string run_text_;
  StreamCatalog catalog_;

  std::vector<headwater_event> events_;
  std::deque<Rows> rows_;
  std::deque<Explanation> explanations_;
  std::deque<std::string> messages_;
  std::size_t bytes_ = 0;
};

}  // namespace hw::capi
