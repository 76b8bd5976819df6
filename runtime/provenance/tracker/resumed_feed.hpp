#pragma once

#include <functional>
#include <map>
#include <vector>

#include "runtime/base/words.hpp"
#include "runtime/provenance/model/resumable.hpp"

namespace hw::tracker {

// What a restored tracker's feed has sent already. The program does again what it did after the
// checkpoint, and the journal, which went further, must get none of it twice.
class ResumedFeed {
 public:
  // Without a journal the run is a new one, which has been sent nothing.
  void read(std::optional<JournalTail> tail);

  bool has_ended() const { return has_ended_; }
  bool has_result(std::uint32_t output, std::uint64_t number) const {
    const auto last = last_results_.find(output);
    return last != last_results_.end() && number <= last->second;
  }
  // Call it for each result that is made. Catching up ends with the last that the journal has.
  void note_result(std::uint32_t output, std::uint64_t number);
  bool has_caught_up() const { return last_results_.empty(); }

  // Visits, once each, the journal's live inputs in the first `streams` streams. Later ones were
  // declared after the checkpoint, and wait until they are declared again.
  void adopt_live(std::size_t streams, const std::function<void(const InputId&)>& visit);
  // The inputs that were adopted. Those that the program has not made again must expire.
  std::vector<InputId> take_adopted();

  // A checkpoint that is made while catching up lies after results that are still to be skipped.
  void save(WordWriter& writer) const;
  void load(WordReader& reader);

 private:
  std::map<std::uint32_t, std::uint64_t> last_results_;  // by output
  std::vector<InputId> live_;                            // ascending
  std::size_t adopted_ = 0;
  bool has_ended_ = false;
};

}  // namespace hw::tracker
