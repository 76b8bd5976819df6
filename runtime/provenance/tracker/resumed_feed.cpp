#include "runtime/provenance/tracker/resumed_feed.hpp"

#include <utility>

namespace hw::tracker {

void ResumedFeed::read(std::optional<JournalTail> tail) {
  if (!tail) return last_results_.clear();
  for (const auto& [output, number] : tail->results) last_results_[output] = number;
  live_ = std::move(tail->live);
  has_ended_ = tail->has_ended;
}

void ResumedFeed::note_result(std::uint32_t output, std::uint64_t number) {
  if (!has_result(output, number + 1)) last_results_.erase(output);
}

void ResumedFeed::adopt_live(std::size_t streams,
                             const std::function<void(const InputId&)>& visit) {
  for (; adopted_ < live_.size() && live_[adopted_].stream < streams; ++adopted_) {
    visit(live_[adopted_]);
  }
}

std::vector<InputId> ResumedFeed::take_adopted() {
  const auto end = live_.begin() + static_cast<std::ptrdiff_t>(std::exchange(adopted_, 0));
  std::vector<InputId> adopted(live_.begin(), end);
  live_ = {end, live_.end()};
  return adopted;
}

void ResumedFeed::save(WordWriter& writer) const {
  writer(last_results_.size());
  for (const auto& [output, number] : last_results_) writer(output, number);
}

void ResumedFeed::load(WordReader& reader) {
  for (std::size_t count = reader.entries(); count > 0; --count) {
    reader(last_results_[static_cast<std::uint32_t>(reader.count(kMaxStreams))]);
  }
}

}  // namespace hw::tracker
