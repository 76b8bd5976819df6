#include "bindings/flink/collector/live_inputs.hpp"

#include <cstring>

namespace hw::flink {

void HeldInputs::add(std::string_view words) {
  struct {
    InputKey key;
    std::uint64_t bits;
  } word{};
  for (; words.size() >= sizeof word; words.remove_prefix(sizeof word)) {
    std::memcpy(static_cast<void*>(&word), words.data(), sizeof word);
    words_[word.key] |= word.bits;
  }
}

bool HeldInputs::contains(const InputKey& input) const {
  const auto word = words_.find({input.stream, input.partition, input.number / 64});
  return word != words_.end() && (word->second >> input.number % 64 & 1) != 0;
}

void LiveInputs::expire(const HeldInputs& held, std::uint64_t round, std::uint64_t oldest_round) {
  // Released at once, so that their expiries share frames.
  std::vector<headwater_handle> expired;
  for (auto entry = inputs_.begin(); entry != inputs_.end();) {
    Input& input = entry->second;
    if (input.last_round < round && held.contains(entry->first)) input.last_round = round;
    if (input.last_round >= oldest_round) {
      ++entry;
      continue;
    }
    expired.push_back(input.handle.detach());
    entry = inputs_.erase(entry);
  }
  headwater_handle_release_batch(expired.data(), expired.size());
}

void LiveInputs::forget_rounds() {
  for (auto& [key, input] : inputs_) input.last_round = 0;
}

void LiveInputs::clear() { expire({}, 0, UINT64_MAX); }

std::vector<headwater::Handle> LiveInputs::save(WordWriter& writer) const {
  std::vector<headwater::Handle> handles;
  handles.reserve(inputs_.size());
  for (const auto& [key, input] : inputs_) {
    writer(key.stream, key.partition, key.number, input.cells_hash);
    handles.push_back(input.handle);
  }
  return handles;
}

// Rounds are not saved: one that was under way is lost with its reports, so the next to be complete
// is later than any citation from before the restart.
void LiveInputs::load(WordReader& reader, std::vector<headwater::Handle> handles) {
  for (headwater::Handle& handle : handles) {
    InputKey key;
    reader(key.stream, key.partition, key.number);
    Input& input = inputs_[key];
    reader(input.cells_hash);
    input.handle = std::move(handle);
  }
}

}  // namespace hw::flink
