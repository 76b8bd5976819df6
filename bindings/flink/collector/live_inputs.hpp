#pragma once

#include <headwater/tracker.hpp>
#include <unordered_map>
#include <vector>

#include "bindings/flink/collector/nodes.hpp"
#include "runtime/base/words.hpp"

namespace hw::flink {

// The inputs that a job's state reached in one round.
class HeldInputs {
 public:
  // Takes the bytes of a Held report's `words`.
  void add(std::string_view words);
  bool contains(const InputKey& input) const;

 private:
  std::unordered_map<InputKey, std::uint64_t, InputKey::Hash> words_;  // by number / 64
};

// The inputs that results have cited, and that the job may cite again. Dropping one expires it.
class LiveInputs {
 public:
  struct Input {
    headwater::Handle handle;
    std::uint64_t cells_hash = 0;
    std::uint64_t last_round = 0;  // in or after which it was last held or cited
  };

  // Its handle is empty if it is new.
  Input& operator[](const InputKey& key) { return inputs_[key]; }

  // Notes which are held in `round`, and drops those that were last seen before `oldest_round`.
  void expire(const HeldInputs& held, std::uint64_t round, std::uint64_t oldest_round);
  // For a new submission, which may count its rounds from another number.
  void forget_rounds();
  void clear();

  // Returns the handles, which the tracker saves in that order.
  std::vector<headwater::Handle> save(WordWriter& writer) const;
  void load(WordReader& reader, std::vector<headwater::Handle> handles);

 private:
  std::unordered_map<InputKey, Input, InputKey::Hash> inputs_;
};

}  // namespace hw::flink
