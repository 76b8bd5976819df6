#pragma once

#include <span>
#include <vector>

#include "runtime/base/words.hpp"
#include "runtime/columns/stream.hpp"

namespace hw {

// The streams as a run's feed knows them. A feed's indices never change their meaning, so once the
// query has been changed they are no longer those of the plan.
class FeedStreams {
 public:
  explicit FeedStreams(std::span<const Stream> planned)
      : declared_(planned.begin(), planned.end()) {}

  // Those of earlier queries too.
  std::span<const Stream> declared() const { return declared_; }
  // For the stream with this index in the plan.
  const Stream& of(std::uint32_t planned) const {
    return declared_[indices_.empty() ? planned : indices_[planned]];
  }
  bool are_as_planned() const { return indices_.empty(); }

  // Declares those streams of a changed query that are new, or differ from what they were.
  void change_to(std::span<const Stream> planned);

  void save(WordWriter& writer) const;
  void load(WordReader& reader, std::span<const Stream> planned);

 private:
  std::vector<Stream> declared_;
  std::vector<std::uint32_t> indices_;  // by the plan's; empty until a change
};

}  // namespace hw
