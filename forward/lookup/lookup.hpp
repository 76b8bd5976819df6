#pragma once

#include <map>

#include "forward/lookup/result_cursor.hpp"

namespace hw {

// Answers questions about a journal, as it stands at each call.
class Lookup {
 public:
  // `run` is a run's id or the start of one, or else empty.
  Lookup(const std::string& directory, const std::string& run);

  const std::string& directory() const { return directory_; }
  // Oldest first, and never empty.
  std::vector<RunIndexPtr> runs();
  RunIndexPtr latest_run();
  bool is_being_written(const RunIndex& run) const;

  // A cursor that stands at the result.
  ResultCursorPtr find(std::string_view result);
  ResultCursorPtr results(std::string_view view, Time from, Time to);

  struct Impact {
    InputId id;
    InputFinder::Found input;  // the latest with that id
    bool is_live;
    bool is_partial;
    ResultCursorPtr results;
  };
  Impact impact(std::string_view input);

 private:
  std::vector<std::vector<Segment>> list();
  RunIndexPtr refresh(const std::vector<Segment>& segments);

  std::string directory_;
  std::optional<RunId> only_;
  std::map<RunId, RunIndexPtr> known_;
  std::map<RunId, std::uint64_t> sync_marks_;  // as they were before the last listing
};

}  // namespace hw
