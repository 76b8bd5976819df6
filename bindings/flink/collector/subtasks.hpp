#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string_view>

#include "bindings/flink/collector/live_inputs.hpp"
#include "runtime/base/words.hpp"

namespace hw::flink {

struct SubtaskId {
  std::uint32_t operator_id = 0;
  std::uint32_t index = 0;

  auto operator<=>(const SubtaskId&) const = default;
};

// The subtasks of a job that report: which have finished, and what each held in a round.
class Subtasks {
 public:
  // Keeps what it knows of these operators: Flink does not start one again that had finished.
  void set_operators(const std::set<std::uint32_t>& all, const std::set<std::uint32_t>& sinks);
  void start(SubtaskId subtask, std::uint32_t parallelism);
  void finish(SubtaskId subtask, std::uint64_t round);
  // For a new run, whose end must not follow from that of an earlier one.
  void forget_finished();
  bool have_sinks_finished() const;

  // Returns all that was held in the round, once every subtask has said.
  std::optional<HeldInputs> add_held(SubtaskId subtask, std::uint64_t round,
                                     std::string_view words);

  void save(WordWriter& writer) const;
  void load(WordReader& reader);

 private:
  struct Operator {
    bool is_sink = false;
    std::uint32_t parallelism = 0;                    // 0 until a subtask has started
    std::map<std::uint32_t, std::uint64_t> finished;  // by subtask: in which round
  };
  struct Round {
    std::set<SubtaskId> reported;
    HeldInputs held;
  };

  bool is_complete(std::uint64_t number, const Round& round) const;

  std::map<std::uint32_t, Operator> operators_;
  std::map<std::uint64_t, Round> rounds_;
};

}  // namespace hw::flink
