#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hw {

// Numbered as in the C ABI and in a journal.
enum class Stat : std::uint32_t {
  rows_in = 1,
  rows_out,
  rows_rejected,
  bytes_held,
  watermark,
  lagging_partition,
  replaying,
  rejected_late,
  rejected_future,
  rejected_malformed,
  rejected_error,
  results,
  live_inputs,
  journal_bytes,
  subscribers,
  noted_at,
};
inline constexpr Stat kLastStat = Stat::noted_at;

// The figures of a run. Any thread may ask, and none waits for the run's work.
class FigureSource {
 public:
  virtual ~FigureSource() = default;

  virtual std::vector<std::string> streams() const = 0;
  // An empty name stands for the run as a whole.
  virtual std::optional<std::int64_t> find(std::string_view stream, Stat stat) const = 0;
};

// A copy of a run's figures at one moment.
class Figures final : public FigureSource {
 public:
  Figures() = default;
  static Figures of(const FigureSource& source);

  std::vector<std::string> streams() const override;
  std::optional<std::int64_t> find(std::string_view stream, Stat stat) const override;

  std::map<std::string, std::map<Stat, std::int64_t>, std::less<>> by_stream;
};

}  // namespace hw
