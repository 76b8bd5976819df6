#pragma once

#include <headwater/journal.hpp>
#include <map>
#include <mutex>
#include <string>

namespace hw::cli {

// Keeps a directory's journal open for the runs that were asked about last, so that a request
// indexes only what is new. Any thread may use it.
class Journals {
 public:
  explicit Journals(std::string directory) : directory_(std::move(directory)) {}

  // Calls `use` with the journal of one run, or of all if `run` is empty. Others wait meanwhile.
  template <class Use>
  auto with(const std::string& run, Use use) {
    const std::scoped_lock lock(mutex_);
    auto found = open_.find(run);
    if (found == open_.end()) {
      headwater::Journal opened(directory_, {{"run", run}});
      if (open_.size() == kMostOpen) open_.clear();
      found = open_.emplace(run, std::move(opened)).first;
    }
    return use(found->second);
  }

  // The whole id of the run that starts so, or of the latest.
  std::string resolve(const std::string& run) {
    return with(run, [](headwater::Journal& journal) {
      return std::string(headwater::view(journal.runs().back().id));
    });
  }

 private:
  static constexpr std::size_t kMostOpen = 4;

  std::string directory_;
  std::mutex mutex_;
  std::map<std::string, headwater::Journal> open_;
};

}  // namespace hw::cli
