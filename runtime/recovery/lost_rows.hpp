#pragma once

#include "runtime/executor/executor.hpp"

namespace hw::engine {

// The sources that could not give their rows again after a restart. It tells the feed at once from
// when rows may be missing, and until when once a source has rows again.
class LostRows {
 public:
  explicit LostRows(Executor& executor) : executor_(executor) {}

  void add(const Source& source);
  bool contains(const Source& source) const;

 private:
  struct Loss {
    const Source* source;
    Time from;
    bool is_reported = false;
  };

  void report(const Source* pushed, const Payload& rows);
  void send(const Loss& loss, Time to);

  Executor& executor_;
  std::vector<Loss> losses_;
};

}  // namespace hw::engine
