#pragma once

#include <deque>
#include <map>
#include <optional>

#include "runtime/columns/columns.hpp"
#include "runtime/executor/call_log.hpp"

namespace hw::engine {

// The calls that a program makes while its pipeline replays an earlier run. They wait here, as the
// pipeline must take their rows in that run's order and batches.
class Backlog {
 public:
  struct Item {
    Payload payload() const {
      return {rows.views(), numbers.empty() ? nullptr : numbers.data(), message};
    }

    Call call;
    Columns rows;
    Buffer<std::uint64_t> numbers;  // empty to count on
    std::string message;
    std::uint64_t arrival = 0;
    std::size_t used = 0;  // rows that have been taken
  };

  void add(const Call& call, const Payload& payload);

  // The rows that `wanted`, a push or a malformed row, was made with; nothing if they have not all
  // come yet. Throws Code::corrupt if something else has come in their place.
  std::optional<Item> take(const Call& wanted, const Stream& table, std::uint64_t last_number);
  // What is left, in order of arrival.
  std::vector<Item> take_rest();

 private:
  static Item take_rows(std::deque<Item>& items, const Call& wanted, std::uint64_t last_number);

  std::map<std::pair<std::uint32_t, std::uint32_t>, std::deque<Item>> by_source_;
  std::uint64_t arrivals_ = 0;
  bool is_finished_ = false;
};

[[noreturn]] void fail_as_changed(const Stream& table, std::uint32_t partition);

}  // namespace hw::engine
