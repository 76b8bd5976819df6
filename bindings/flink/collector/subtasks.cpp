#include "bindings/flink/collector/subtasks.hpp"

#include <algorithm>

namespace hw::flink {
namespace {

// An operator with much state skips rounds, which then never complete.
constexpr std::size_t kMostRounds = 16;

}  // namespace

void Subtasks::set_operators(const std::set<std::uint32_t>& all,
                             const std::set<std::uint32_t>& sinks) {
  std::erase_if(operators_, [&](const auto& entry) { return !all.contains(entry.first); });
  for (const std::uint32_t id : all) operators_[id].is_sink = sinks.contains(id);
  rounds_.clear();
}

void Subtasks::start(SubtaskId subtask, std::uint32_t parallelism) {
  Operator& state = operators_[subtask.operator_id];
  if (std::exchange(state.parallelism, parallelism) != parallelism) state.finished.clear();
  state.finished.erase(subtask.index);
}

void Subtasks::finish(SubtaskId subtask, std::uint64_t round) {
  operators_[subtask.operator_id].finished.emplace(subtask.index, round);
}

void Subtasks::forget_finished() {
  for (auto& [id, state] : operators_) state.finished.clear();
}

bool Subtasks::have_sinks_finished() const {
  return std::ranges::all_of(operators_, [](const auto& entry) {
    const Operator& state = entry.second;
    return !state.is_sink || (state.parallelism > 0 && state.finished.size() >= state.parallelism);
  });
}

std::optional<HeldInputs> Subtasks::add_held(SubtaskId subtask, std::uint64_t round,
                                             std::string_view words) {
  const auto entry = rounds_.try_emplace(round).first;
  entry->second.reported.insert(subtask);
  entry->second.held.add(words);
  if (!is_complete(round, entry->second)) {
    if (rounds_.size() > kMostRounds) rounds_.erase(rounds_.begin());
    return std::nullopt;
  }
  HeldInputs held = std::move(entry->second.held);
  rounds_.erase(rounds_.begin(), std::next(entry));
  return held;
}

bool Subtasks::is_complete(std::uint64_t number, const Round& round) const {
  for (const auto& [id, state] : operators_) {
    if (state.parallelism == 0) return false;
    for (std::uint32_t index = 0; index < state.parallelism; ++index) {
      const auto finished = state.finished.find(index);
      if (finished != state.finished.end() && finished->second <= number) continue;
      if (!round.reported.contains({id, index})) return false;
    }
  }
  return true;
}

void Subtasks::save(WordWriter& writer) const {
  writer(operators_.size());
  for (const auto& [id, state] : operators_) {
    writer(id, state.is_sink, state.parallelism, state.finished.size());
    for (const auto& [index, round] : state.finished) writer(index, round);
  }
}

void Subtasks::load(WordReader& reader) {
  for (std::size_t count = reader.entries(); count > 0; --count) {
    Operator& state = operators_[static_cast<std::uint32_t>(reader.word())];
    reader(state.is_sink, state.parallelism);
    for (std::size_t finished = reader.entries(); finished > 0; --finished) {
      reader(state.finished[static_cast<std::uint32_t>(reader.word())]);
    }
  }
}

}  // namespace hw::flink
